#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "sca/data/pairs.hpp"

namespace sca::detail {

/// Sets of rows, each known by its lowest.
class DisjointSets {
 public:
  explicit DisjointSets(Index rows) : parents_(rows) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  Index root(Index row) {
    while (parents_[row] != row) row = parents_[row] = parents_[parents_[row]];
    return row;
  }

  void join(Edge edge) {
    const Index one = root(edge.first), other = root(edge.second);
    parents_[std::max(one, other)] = std::min(one, other);
  }

  /// Numbers the sets from 0, in the order of their first rows.
  std::vector<Index> numbers() {
    std::vector<Index> result(parents_.size());
    Index count = 0;
    for (Index row = 0; row < std::ssize(result); ++row) {
      result[row] = root(row) == row ? count++ : result[root(row)];
    }
    return result;
  }

 private:
  std::vector<Index> parents_;
};

}  // namespace sca::detail
