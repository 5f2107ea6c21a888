#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "sca/data/encoder.hpp"
#include "sca/support/random.hpp"

// People label the pairs that look alike. If those with the same date of birth also share a name,
// a model learns that the date is enough, and then joins every stranger born on that day.
namespace sca::detail {

/// For each field, up to `each` pairs of rows that have the same cell.
inline std::vector<Edge> sharing_a_cell(const ItemView& table, const Schema& schema,
                                        const std::vector<Index>& rows, Index each) {
  std::vector<Edge> edges;
  for (const Field& field : schema.fields) {
    const Index column = table.table()->find(field);
    const Index end = std::ssize(edges) + each;
    std::unordered_map<std::string, Index> last;
    for (auto row = rows.begin(); row != rows.end() && std::ssize(edges) < end; ++row) {
      std::string cell = table.table()->folded(table.source_row(*row), column);
      if (cell.empty()) continue;
      const auto [found, fresh] = last.emplace(std::move(cell), *row);
      if (!fresh) edges.push_back(edge_of(std::exchange(found->second, *row), *row));
    }
  }
  return edges;
}

/// The quarter of them that have the most empty cells, and so the least to tell them apart.
inline std::vector<Index> with_most_gaps(const ItemView& table, const Schema& schema,
                                         std::vector<Index> rows) {
  std::vector<std::pair<Index, Index>> filled(rows.size());
  for (const Field& field : schema.fields) {
    const Index column = table.table()->find(field);
    for (std::size_t k = 0; k < rows.size(); ++k) {
      filled[k].first += !table.table()->folded(table.source_row(rows[k]), column).empty();
      filled[k].second = rows[k];
    }
  }
  std::ranges::stable_sort(filled, {}, &std::pair<Index, Index>::first);
  rows.resize(rows.size() / 4);
  for (std::size_t k = 0; k < rows.size(); ++k) rows[k] = filled[k].second;
  Random(0).shuffle(rows);
  return rows;
}

inline std::vector<double> plain_distances(const ItemView& table, const Encoder& encoder,
                                           const std::vector<Edge>& edges, int threads) {
  const std::vector<double> weights = encoder.schema()->plain_weights();
  std::vector<bool> needed(weights.size());
  for (std::size_t view = 0; view < weights.size(); ++view) needed[view] = weights[view] > 0;
  std::vector<Index> rows;
  for (const Edge edge : edges) rows.insert(rows.end(), {edge.first, edge.second});
  const RecordList records = encoder(table.select(std::move(rows)), needed, threads).records();
  std::vector<float> views(weights.size());
  std::vector<double> distances(edges.size());
  for (Index k = 0; k < std::ssize(edges); ++k) {
    records.compare(records, edge_of(2 * k, 2 * k + 1), views.data());
    distances[k] = std::inner_product(views.begin(), views.end(), weights.begin(), 0.0);
  }
  return distances;
}

/// How far apart, by plain distance, the similar pairs are, and two rows drawn at random.
class PairDistances {
 public:
  PairDistances(const ItemView& table, const Encoder& encoder, const Pairs& labelled, int threads) {
    constexpr Index most_similar = 2000, random_pairs = 200;
    Random random(0);
    std::vector<Edge> similar, any;
    for (const Pair& pair : labelled) {
      if (pair.similar && pair.weight > 0) similar.push_back({pair.first, pair.second});
    }
    random.shuffle(similar);
    similar.resize(std::min(std::ssize(similar), most_similar));
    while (std::ssize(any) < random_pairs) {
      const Index first = random.below(table.rows());
      any.push_back(edge_of(first, random.below(table.rows())));
    }
    similar_ = plain_distances(table, encoder, similar, threads);
    std::vector<double> far = plain_distances(table, encoder, any, threads);
    std::ranges::sort(similar_);
    std::ranges::sort(far);
    chance = far[far.size() / 2];
  }

  double chance = 0;

  /// The distance within which that share of the similar pairs lie.
  double similar(double share) const {
    return similar_.empty()
               ? chance
               : similar_[static_cast<std::size_t>(share * static_cast<double>(similar_.size()))];
  }

  /// Whether they are so near that they look like duplicates.
  bool are_copies() const {
    constexpr double near = 0.6;
    return similar(0.5) < near * chance;
  }

 private:
  std::vector<double> similar_;
};

/// A list of links may leave out many duplicates. Where the listed ones are plainly copies, an
/// unlisted pair that is nearer than half of them is no evidence either way.
inline Pairs without_doubtful(const ItemView& table, const Encoder& encoder, const Pairs& pairs,
                              int threads) {
  const PairDistances spread(table, encoder, pairs, threads);
  if (!spread.are_copies()) return pairs;
  std::vector<Edge> edges;
  for (const Pair& pair : pairs) edges.push_back({pair.first, pair.second});
  const std::vector<double> distances = plain_distances(table, encoder, edges, threads);
  Pairs kept;
  for (Index k = 0; k < pairs.size(); ++k) {
    if (pairs[k].similar || distances[k] > spread.similar(0.5)) kept.add(pairs[k]);
  }
  return kept.has_both_labels() ? kept : pairs;
}

/// Pairs that share a cell, but are further apart than the similar pairs ever are, and nearly as
/// far as two rows drawn at random. There are none unless the similar pairs look like duplicates.
inline Pairs strangers(const ItemView& table, const Encoder& encoder, const Pairs& labelled,
                       int threads) {
  constexpr Index most_rows = 20000, fewest_drawn = 400, most_drawn = 2400;
  // They are drawn from far more such pairs, but one that is wrongly presumed must do little harm.
  constexpr double stands_for = 4;
  constexpr double nearly_all = 0.995;
  constexpr double strangers_beyond =
      0.75;  // Of the way from a usual similar pair to a random one.
  const PairDistances spread(table, encoder, labelled, threads);
  if (!spread.are_copies()) return {};
  const double least = std::max(spread.similar(nearly_all),
                                std::lerp(spread.similar(0.5), spread.chance, strangers_beyond));
  std::vector<Index> rows = Random(0).permutation(table.rows());
  rows.resize(std::min(table.rows(), most_rows));

  const Schema& schema = *encoder.schema();
  const Index drawn = std::clamp(labelled.size(), fewest_drawn, most_drawn);
  const Index each = drawn / (2 * std::ssize(schema.fields));
  std::vector<Edge> edges = sharing_a_cell(table, schema, rows, each);
  edges.append_range(sharing_a_cell(table, schema, with_most_gaps(table, schema, rows), each));
  const std::vector<double> distances = plain_distances(table, encoder, edges, threads);
  const double weight =
      (labelled.weight(true) + labelled.weight(false)) / static_cast<double>(labelled.size());
  Pairs result;
  for (std::size_t k = 0; k < edges.size(); ++k) {
    if (distances[k] > least)
      result.add(edges[k].first, edges[k].second, false,
                 std::max(std::min(stands_for * weight, 1 / least_weight), least_weight));
  }
  return result;
}

}  // namespace sca::detail
