#pragma once

#include <algorithm>
#include <concepts>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sca/data/spreads.hpp"
#include "sca/similarity/noisy_or.hpp"
#include "sca/tasks/tags.hpp"
#include "sca/training/mining.hpp"

namespace sca {
namespace detail {

inline std::string label_text(std::string_view label) { return std::string(label); }
std::string label_text(std::integral auto label) { return std::to_string(label); }

template <class Label>
std::string label_text(const std::optional<Label>& label) {
  return label ? label_text(*label) : "";
}

}  // namespace detail

/// One class an item. Fitting ranks each item's nearest friends against its nearest rivals.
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
  template <std::same_as<float> Scalar = float>  // So that it is compiled only if used.
  Pairs mine(const ItemView& items, int threads = 0) const {
    check(items.rows());
    const auto coordinates =
        detail::training_coordinates(items, Scaling::common, std::numeric_limits<double>::max());
    return detail::mine_pairs(classes_, neighbors_.value_or(Neighbors()),
                              detail::plain_ranking<Scalar>(items, coordinates), threads);
  }

  /// The same under a learned model, to fit it further on the pairs that it now finds hardest.
  template <class MetricType, class Local>
  Pairs mine(const ItemView& items, const NoisyOr<MetricType, Local>& model,
             int threads = 0) const {
    check(items.rows());
    const auto ranking = [&](const detail::Rows& anchors, const detail::Rows& pool) {
      return detail::model_scan(
          detail::Scorer<MetricType, Local>(model, items.select(pool), threads),
          items.select(anchors));
    };
    return detail::mine_pairs(classes_, neighbors_.value_or(Neighbors()), ranking, threads);
  }

  void check(Index items) const {
    detail::require(size() == items, "there are ", size(), " labels for ", items, " items");
  }

  friend Evidence evidence_of(const Labels& labels, Index items, const FitOptions&) {
    const Index count = std::ssize(labels.names_);
    labels.check(items);
    detail::require(count >= 2, "the labels must name at least two classes, not ", count);
    detail::require(items - std::ranges::count(labels.classes_, -1) > count,
                    "every class has just one item, so no pair is similar");
    return ClassEvidence{labels.classes_, labels.neighbors_};
  }

 private:
  std::vector<int> classes_;
  std::vector<std::string> names_;
  std::optional<Neighbors> neighbors_;
};

}  // namespace sca
