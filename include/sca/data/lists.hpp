#pragma once

#include <vector>

#include "sca/data/pairs.hpp"

namespace sca {

/// Pairs in groups. Within a list, each similar pair (a friend) should score above all of the
/// dissimilar pairs (its rivals) together. A rival of weight w stands for w such pairs.
class Lists {
 public:
  /// Adds a pair to the list that is open.
  void add(Index first, Index second, bool is_friend, double weight = 1) {
    pairs_.add(first, second, is_friend, weight);
  }

  /// Closes the open list.
  void end_list() { starts_.push_back(pairs_.size()); }

  Index size() const { return std::ssize(starts_) - 1; }
  const Pairs& pairs() const { return pairs_; }

  /// A list holds the pairs from start(list) up to start(list + 1).
  Index start(Index list) const { return starts_[list]; }

  /// The lists for which keep(list) is true.
  template <std::predicate<Index> Keep>
  Lists select(const Keep& keep) const {
    Lists kept;
    for (Index list = 0; list < size(); ++list) {
      if (!keep(list)) continue;
      for (Index at = start(list); at < start(list + 1); ++at) kept.pairs_.add(pairs_[at]);
      kept.end_list();
    }
    return kept;
  }

 private:
  Pairs pairs_;
  std::vector<Index> starts_{0};
};

}  // namespace sca
