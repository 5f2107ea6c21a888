#pragma once

#include <algorithm>
#include <iterator>
#include <vector>

#include "sca/data/pairs.hpp"
#include "sca/support/random.hpp"

namespace sca::detail {

/// The distinct unordered pairs in a list, sorted, without pairs of a row with itself.
template <class List>
std::vector<Edge> distinct_edges(const List& pairs) {
  std::vector<Edge> edges;
  for (const auto& pair : pairs) {
    if (pair.first != pair.second) edges.push_back(unordered(pair.first, pair.second));
  }
  std::sort(edges.begin(), edges.end());
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  return edges;
}

/// Draws `count` distinct pairs of rows uniformly, or all that there are, in random order.
/// `excluded` comes from distinct_edges. Time and memory follow `count`, not the items squared.
inline std::vector<Edge> sample_edges(Index items, Index count, const std::vector<Edge>& excluded,
                                      Random& random) {
  const Index possible = items * (items - 1) / 2;
  const auto allowed = [&](Edge edge) {
    return edge.first != edge.second && !std::binary_search(excluded.begin(), excluded.end(), edge);
  };
  std::vector<Edge> edges;
  if (2 * (count + std::ssize(excluded)) >= possible) {
    for (std::int32_t first = 0; first < items; ++first) {
      for (std::int32_t second = first + 1; second < items; ++second) {
        if (allowed({first, second})) edges.push_back({first, second});
      }
    }
  } else {
    while (std::ssize(edges) < count) {
      for (Index missing = count - std::ssize(edges) + count / 64; missing >= 0; --missing) {
        const auto first = static_cast<std::int32_t>(random.below(items));
        const Edge edge = unordered(first, static_cast<std::int32_t>(random.below(items)));
        if (allowed(edge)) edges.push_back(edge);
      }
      edges = distinct_edges(edges);
    }
  }
  random.shuffle(edges);
  edges.resize(std::min(count, std::ssize(edges)));
  return edges;
}

}  // namespace sca::detail
