#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "sca/data/pairs.hpp"
#include "sca/support/parallel.hpp"

namespace sca::detail::matching {

/// Here the queries are numbered after the items, and a pair's greater row comes first.
struct ScoredEdge {
  Edge edge;
  double log_odds = 0;
};

using ScoredEdges = std::vector<ScoredEdge>;

inline constexpr double no_cut = -std::numeric_limits<double>::infinity();

inline Edge descending(Index one, Index other) {
  return edge_of(std::max(one, other), std::min(one, other));
}

/// Orders edges as operator< does, in one comparison.
inline std::uint64_t order_of(Edge edge) {
  return static_cast<std::uint64_t>(edge.first) << 32U | static_cast<std::uint64_t>(edge.second);
}

inline void sort_and_unite(ScoredEdges& pairs) {
  const auto order = [](const ScoredEdge& pair) { return order_of(pair.edge); };
  if (!std::ranges::is_sorted(pairs, {}, order)) std::ranges::sort(pairs, {}, order);
  pairs.erase(std::ranges::unique(pairs, {}, order).begin(), pairs.end());
}

/// Writes the log-odds of a few pairs. It is called from any thread.
using ScoreEdges = std::function<void(std::span<const Edge> edges, std::span<double> log_odds)>;

/// Scores the edges, and keeps those above `cut`.
inline ScoredEdges above(double cut, std::span<const Edge> edges, const ScoreEdges& score,
                         int threads) {
  constexpr Index batch = 1024;
  std::vector<double> log_odds(edges.size());
  parallel_ranges(std::ssize(edges), batch, threads, [&](Index begin, Index count) {
    score(edges.subspan(begin, count), std::span(log_odds).subspan(begin, count));
  });
  ScoredEdges pairs;
  for (std::size_t k = 0; k < edges.size(); ++k) {
    if (log_odds[k] > cut) pairs.push_back({edges[k], log_odds[k]});
  }
  return pairs;
}

/// The best first. Ties keep their order.
inline void sort_by_score(ScoredEdges& pairs) {
  std::ranges::stable_sort(pairs, std::greater(), &ScoredEdge::log_odds);
}

/// A row tries so many times more partners once that share of them have matched.
inline constexpr Index growth = 4;

/// All that matching needs of a model and its items, whatever their types.
struct Finder {
  Index items = 0;
  Index rows = 0;        ///< With the queries, if there are any.
  bool linking = false;  ///< Whether pairs join a query to an item, rather than two items.
  Index usual_top = 0;   ///< How many partners to try for each row at first.

  /// The pairs above `cut` among the `top` likeliest of each of these rows, sorted and distinct.
  std::function<ScoredEdges(std::span<const Index> rows, Index top, double cut)> find{};

  /// Those of the edges that are above `cut`. It is empty if find() tests itself.
  std::function<ScoredEdges(std::span<const Edge> edges, double cut)> check{};

  Index seekers() const { return rows - first_seeker(); }

  /// The first of the rows that look for partners.
  Index first_seeker() const { return linking ? items : 0; }
};

}  // namespace sca::detail::matching
