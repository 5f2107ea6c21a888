#pragma once

#include <concepts>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sca/similarity/noisy_or.hpp"
#include "sca/tasks/mining.hpp"
#include "sca/tasks/tags.hpp"

namespace sca {
namespace detail {

inline std::string label_text(std::string_view label) { return std::string(label); }
std::string label_text(std::integral auto label) { return std::to_string(label); }

template <class Label>
std::string label_text(const std::optional<Label>& label) {
  return label ? label_text(*label) : "";
}

}  // namespace detail

/// One class an item. Fitting pairs each item with its nearest neighbours, as the paper does.
class Labels {
 public:
  /// A range of text or whole numbers. Empty text or an empty std::optional is an unlabelled row.
  /// Unless `neighbors` is given, the paper's recipe takes paper_neighbors.
  template <class Range>
    requires requires(const Range& range) { detail::label_text(*range.begin()); }
  explicit Labels(const Range& labels, std::optional<Neighbors> neighbors = {})
      : neighbors_(neighbors) {
    detail::require(!neighbors || std::min(neighbors->similar, neighbors->dissimilar) >= 1,
                    "each item needs at least one similar and one dissimilar neighbour");
    std::map<std::string, int> numbers;
    for (const auto& label : labels) {
      std::string name = detail::label_text(label);
      if (!name.empty() && numbers.emplace(name, names_.size()).second) names_.push_back(name);
      classes_.push_back(name.empty() ? -1 : numbers[name]);
    }
  }

  Index size() const { return std::ssize(classes_); }

  /// The classes, in order of first appearance.
  const std::vector<std::string>& names() const { return names_; }

  /// Each row's position in names(), or -1 if it has no label.
  const std::vector<int>& classes() const { return classes_; }

  /// The same classes, for fitting from sampled pairs rather than neighbours.
  Tags tags() const {
    std::vector<std::vector<int>> tags(size());
    for (Index row = 0; row < size(); ++row) {
      if (classes_[row] >= 0) tags[row] = {classes_[row]};
    }
    return Tags(tags);
  }

  /// Each item's nearest neighbours by Euclidean distance, capped by the size of each class.
  Pairs mine(const ItemView& items, int threads = 0) const {
    check(items.rows());
    return mine(items, detail::training_coordinates<double>(items, Scaling::common),
                Recipe::standard, threads);
  }

  /// The same under a learned model, to fit it further on the pairs that it now finds hardest.
  template <class MetricType, class Local>
  Pairs mine(const ItemView& items, const NoisyOr<MetricType, Local>& model,
             int threads = 0) const {
    check(items.rows());
    const auto distances_in = [&](const ItemView& pool) -> detail::PoolDistances {
      const auto scorer = std::make_shared<detail::Scorer<MetricType, Local>>(model, pool, threads);
      return [scorer](Index first, Lanes<float>* distances) {
        std::vector<Index> rows(std::min<Index>(lane_count, scorer->size() - first));
        std::iota(rows.begin(), rows.end(), first);
        const auto visit = [&](const auto& block, Index lane, Index at, Index count) {
          for (Index i = 0; i < count; ++i) distances[at + i][lane] = -block.raw_log_odds[i];
        };
        scorer->scan(scorer->items(), rows, 0, scorer->size(), visit);
      };
    };
    return detail::mine(items, classes_, neighbors_.value_or(Neighbors()), distances_in, threads);
  }

  void check(Index items) const {
    detail::require(size() == items, "there are ", size(), " labels for ", items, " items");
  }

  detail::Evidence evidence(Index items, const FitOptions& options) const {
    check(items);
    detail::require(names_.size() >= 2, "the labels must name at least two classes, not ",
                    names_.size());
    auto [pairs, rate] = tags().sample(20000, options.seed);
    detail::require(rate > 0, "every class has just one item, so no pair is similar");
    const auto miner = [this, threads = options.threads](
                           const ItemView& scaled, const detail::Coordinates& coordinates,
                           Recipe recipe) { return mine(scaled, coordinates, recipe, threads); };
    return {std::move(pairs), {miner, rate, Holdout::items, static_cast<int>(names_.size())}};
  }

 private:
  Pairs mine(const ItemView& items, const detail::Coordinates& coordinates, Recipe recipe,
             int threads) const {
    const auto distances_in = [&](const ItemView& pool) {
      return detail::plain_distances(pool, coordinates);
    };
    const Neighbors usual = recipe == Recipe::paper ? paper_neighbors : Neighbors();
    return detail::mine(items, classes_, neighbors_.value_or(usual), distances_in, threads);
  }

  std::vector<int> classes_;
  std::vector<std::string> names_;
  std::optional<Neighbors> neighbors_;
};

}  // namespace sca
