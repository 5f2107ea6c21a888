#pragma once

#include <initializer_list>

#include "sca/data/lists.hpp"

namespace sca {

/// Judgements that one pair of rows is more alike than others. Each is a list with one friend, and
/// its weight is the number of votes for it.
class Comparisons {
 public:
  Index size() const { return lists_.size(); }
  const Lists& lists() const { return lists_; }

 protected:
  struct Rows {
    Index first;
    Index second;
  };

  /// If this throws, nothing is added.
  void compare(Rows closer, std::initializer_list<Rows> farther, double weight) {
    const Edge edge = detail::checked_edge(closer.first, closer.second, size());
    for (const auto& [first, second] : farther) {
      const Edge rival = detail::checked_edge(first, second, size());
      detail::require(detail::unordered(edge.first, edge.second) !=
                          detail::unordered(rival.first, rival.second),
                      "comparison ", size(), " sets rows ", first, " and ", second,
                      " against themselves");
    }
    lists_.add(closer.first, closer.second, true, weight);
    for (const auto& [first, second] : farther) lists_.add(first, second, false);
    lists_.end_list();
  }

 private:
  Lists lists_;
};

struct Triplets : Comparisons {
  /// `anchor` is more like `closer` than like `farther`.
  void add(Index anchor, Index closer, Index farther, double weight = 1) {
    compare({anchor, closer}, {{anchor, farther}}, weight);
  }
};

struct OddOneOut : Comparisons {
  /// Of the three rows, `first` and `second` are the most alike.
  void add(Index first, Index second, Index odd, double weight = 1) {
    compare({first, second}, {{first, odd}, {second, odd}}, weight);
  }
};

struct Quadruplets : Comparisons {
  /// `first` and `second` are more alike than `third` and `fourth` are.
  void add(Index first, Index second, Index third, Index fourth, double weight = 1) {
    compare({first, second}, {{third, fourth}}, weight);
  }
};

}  // namespace sca
