#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "sca/data/split.hpp"
#include "sca/evaluation/ranking.hpp"
#include "sca/model.hpp"
#include "sca/tasks/labels.hpp"
#include "sca/tasks/links.hpp"
#include "sca/training/voting.hpp"

// How well a model does on evidence that was kept from it, and how well plain distance does.
namespace sca {

namespace detail {

inline SCAModel<DiagonalMetric<float>> plain_model_of(Matrix<float> scales, const Encoder& encoder,
                                                      std::vector<double> view_weights = {}) {
  const Component component(DiagonalMetric<float>(std::move(scales)), 0, 1, {},
                            std::move(view_weights));
  return SCAModel<DiagonalMetric<float>>::from_parameters(
      NoisyOr<DiagonalMetric<float>>({component}, {}, encoder));
}

/// Plain distance between the rows of a table.
inline SCAModel<DiagonalMetric<float>> plain_model_of(const Encoder& encoder) {
  return plain_model_of(Matrix<float>::Zero(1, encoder.features()), encoder,
                        encoder.schema()->plain_weights());
}

inline SCAModel<DiagonalMetric<float>> plain_model_of(const ItemView& items, const Encoder& encoder,
                                                      Scaling scaling) {
  const Coordinates coordinates =
      training_coordinates(encoder(items), scaling, std::numeric_limits<float>::max());
  Matrix<float> scales = Matrix<float>::Zero(1, items.cols());
  for (const Index column : coordinates.columns) {
    scales(column) = float(1 / (coordinates.unit[column] * std::sqrt(coordinates.size())));
  }
  return plain_model_of(std::move(scales), encoder);
}

}  // namespace detail

/// A model for when there are no labels yet. It orders pairs, but its probabilities mean nothing.
inline SCAModel<DiagonalMetric<float>> plain_model(const ItemView& items) {
  if (has_fields(items)) return detail::plain_model_of(Encoder(items.table()->describe(items)));
  return detail::plain_model_of(items, {}, Scaling::standardize);
}

/// The untrained distance that `model` must beat: the same scaling, and one weight for all
/// features.
template <class MetricType, class Local>
SCAModel<DiagonalMetric<float>> plain_model(const SCAModel<MetricType, Local>& model,
                                            const ItemView& items) {
  const Encoder& encoder = model.encoder();
  encoder.check(items, model.features());
  if (encoder.schema()) return detail::plain_model_of(encoder);
  return detail::plain_model_of(
      items, encoder,
      encoder ? Scaling::common : model.chosen().scaling.value_or(Scaling::standardize));
}

/// Each labelled item is a query among the others. Those with no other item of their class are
/// left out.
struct Retrieval {
  static constexpr std::array<int, 3> ks{1, 5, 10};

  double class_accuracy = 0;  ///< By the paper's rule: see Classifier.
  /// The share of queries with an item of their class among their k nearest, for each of `ks`. The
  /// first is the precision at 1.
  std::array<double, ks.size()> recall_at{};
  /// The mean average precision over a query's R nearest, where R items share its class.
  double map_at_r = 0;
};

/// These measure a share to within about a point.
inline constexpr Index usual_queries = 5000;

/// It takes a sample of the queries if there are over `most_queries`. Ties count against the model.
template <class MetricType, class Local>
Retrieval measure_retrieval(const NoisyOr<MetricType, Local>& model, const ItemView& items,
                            const Labels& labels, Index most_queries = usual_queries,
                            int threads = 0) {
  using namespace detail;
  labels.check(items.rows());
  const std::vector<int>& classes = labels.classes();
  const Rows pool = labelled_rows(classes);
  Rows sizes(labels.names().size());
  for (const Index row : pool) ++sizes[classes[row]];
  Rows queries = pool;
  std::erase_if(queries, [&](Index row) { return sizes[classes[row]] < 2; });
  Random(0).shuffle(queries);
  queries.resize(std::clamp<Index>(most_queries, 0, std::ssize(queries)));
  require(!queries.empty(), "retrieval needs a query, and two items of one class");

  const Scan scan = model_scan(Scorer<MetricType, Local>(model, items.select(pool), threads),
                               items.select(queries));
  std::vector<Retrieval> each(queries.size());
  const auto measure = [&](Index at, std::span<const float> scores) {
    const int own = classes[queries[at]];
    std::vector<std::pair<float, bool>> ranked;
    for (std::size_t i = 0; i < pool.size(); ++i) {
      if (pool[i] != queries[at]) ranked.emplace_back(-scores[i], classes[pool[i]] == own);
    }
    const Index friends = sizes[own] - 1;
    const Index depth =
        std::min(std::max<Index>(friends, Retrieval::ks.back()), std::ssize(ranked));
    std::nth_element(ranked.begin(), ranked.begin() + depth - 1, ranked.end());
    std::sort(ranked.begin(), ranked.begin() + depth);
    double found = 0;
    for (Index rank = 0; rank < depth; ++rank) {
      if (!ranked[rank].second) continue;
      if (rank < friends) each[at].map_at_r += ++found / static_cast<double>((rank + 1) * friends);
      for (std::size_t k = 0; k < Retrieval::ks.size(); ++k) {
        if (rank < Retrieval::ks[k]) each[at].recall_at[k] = 1;
      }
    }
  };
  for_each_anchor(scan, std::ssize(queries), std::ssize(pool), threads, measure);
  const Voting voting =
      best_voting(scan, queries, pool, classes, plausible_matches(classes, pool), threads);

  const auto mean = [&](const auto& of) {
    double sum = 0;
    for (std::size_t at = 0; at < each.size(); ++at) sum += of(at);
    return sum / static_cast<double>(each.size());
  };
  Retrieval result{.class_accuracy = mean([&](auto at) { return double(voting.right[at]); }),
                   .map_at_r = mean([&](auto at) { return each[at].map_at_r; })};
  for (std::size_t k = 0; k < Retrieval::ks.size(); ++k) {
    result.recall_at[k] = mean([&](auto at) { return each[at].recall_at[k]; });
  }
  return result;
}

/// About this many pairs stand for all the pairs of some items.
inline constexpr Index representative_count = 200000;

/// Labelled pairs to evaluate on. A sample is weighted to stand for all pairs of the `items`.
inline Pairs representative_pairs(const Tags& tags, Index /*items*/, std::uint64_t seed = 0) {
  const Tags::Sample sample = tags.sample(representative_count, seed);
  detail::require(sample.pairs.has_both_labels(),
                  "there must be both similar and dissimilar pairs of items");
  return detail::at_base_rate(sample.pairs, sample.base_rate);
}

inline Pairs representative_pairs(const Pairs& pairs, Index, std::uint64_t = 0) { return pairs; }

inline Pairs representative_pairs(const GradedPairs& pairs, Index, std::uint64_t = 0) {
  return pairs.labelled();
}

/// Only the closer pairs, as none is known to be dissimilar.
inline Pairs representative_pairs(const Comparisons& comparisons, Index, std::uint64_t = 0) {
  Pairs closer;
  for (const Pair& pair : comparisons.lists().pairs()) {
    if (pair.similar) closer.add(pair);
  }
  return closer;
}

inline Pairs representative_pairs(const Labels& labels, Index items, std::uint64_t seed = 0) {
  return representative_pairs(labels.tags(), items, seed);
}

inline Pairs representative_pairs(const Links& links, Index items, std::uint64_t seed = 0) {
  const Index count = std::ssize(links.edges());
  detail::require(count > 0, "there are no links between different items");
  const Pairs sample = links.sample(items, std::max<Index>(representative_count / count, 1), seed);
  detail::require(sample.has_both_labels(), "every pair is linked, so none is dissimilar");
  return detail::at_base_rate(sample, 2.0 * double(count) / (double(items) * double(items - 1)));
}

}  // namespace sca
