#pragma once

#include <algorithm>
#include <vector>

namespace sca::relational {

/// How high true links come among all entities that could take one of their places.
struct Ranks {
  std::vector<double> ranks;  ///< From 1. Ties share the mean of their places.

  double mean_reciprocal() const {
    double sum = 0;
    for (const double rank : ranks) sum += 1 / rank;
    return sum / static_cast<double>(ranks.size());
  }

  /// The share of ranks that are `count` or better.
  double hits(int count) const {
    const auto found = std::ranges::count_if(ranks, [&](double rank) { return rank <= count; });
    return static_cast<double>(found) / static_cast<double>(ranks.size());
  }
};

}  // namespace sca::relational
