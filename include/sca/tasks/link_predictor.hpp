#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "sca/tasks/links.hpp"
#include "sca/tasks/search.hpp"

namespace sca {

/// Proposes the links that a network lacks. It keeps what it needs of the model and the items.
template <Metric MetricType, class Local = LogisticSimilarity<typename MetricType::Scalar>>
class LinkPredictor {
 public:
  LinkPredictor(const NoisyOr<MetricType, Local>& model, const ItemView& items, Links known,
                int threads = 0)
      : index_(model, items, threads), known_(std::move(known)) {
    known_.check(items.rows());
  }

  /// The probability of each listed link.
  template <PairList List>
  Eigen::VectorXd probability(const List& pairs) const {
    return index_.similarity(pairs);
  }

  /// The most probable links from `item` that are not yet known.
  std::vector<Hit> suggest(Index item, Index top = 10) const {
    const auto is_known = [&](Index, Index other) {
      const Edge edge =
          detail::unordered(static_cast<std::int32_t>(item), static_cast<std::int32_t>(other));
      return std::binary_search(known_.edges().begin(), known_.edges().end(), edge);
    };
    return std::move(index_.neighbors({item}, {.top = top}, is_known)[0]);
  }

 private:
  SearchIndex<MetricType, Local> index_;
  Links known_;
};

}  // namespace sca
