#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "sca/match/blocks.hpp"
#include "sca/match/finder.hpp"

namespace sca::detail::matching {

/// Finds the partners of a table's records: Blocks proposes, and the model decides. From its first
/// rows it learns how unlike a match can look, and then spares the model the pairs below that.
class RecordFinder {
 public:
  RecordFinder(Index items, Index rows, const TokenReader& read, ScoreEdges score, int threads)
      : blocks_(items, rows, read, threads), score_(std::move(score)), threads_(threads) {}

  /// A small table has time for more partners a row.
  static Index usual_top(Index seekers) {
    constexpr Index effort = 400'000, least = 16, most = 1024;
    return std::clamp(effort / std::max<Index>(seekers, 1), least, most);
  }

  ScoredEdges operator()(std::span<const Index> rows, Index top, double cut) {
    const bool learning = std::ssize(weakest_matches_) < telling_matches;
    std::vector<std::vector<Blocks::Near>> nearest(rows.size());
    blocks_.search(rows, top, floor_, [&](Index at, std::span<const Blocks::Near> found) {
      nearest[at].assign(found.begin(), found.end());
    });
    std::vector<Edge> edges;
    for (std::size_t at = 0; at < rows.size(); ++at) {
      for (const Blocks::Near& near : nearest[at]) edges.push_back(descending(rows[at], near.item));
    }
    std::ranges::sort(edges, {}, order_of);
    edges.erase(std::ranges::unique(edges).begin(), edges.end());

    ScoredEdges matches = above(cut, edges, score_, threads_);
    if (learning) learn(rows, nearest, matches);
    return matches;
  }

 private:
  /// The floor is set once this many rows have had a match. It then loses the weakest match of one
  /// such row in `one_lost_in`.
  static constexpr Index telling_matches = 2000, one_lost_in = 400;

  void learn(std::span<const Index> rows, const std::vector<std::vector<Blocks::Near>>& nearest,
             const ScoredEdges& matches) {
    for (std::size_t at = 0; at < rows.size(); ++at) {
      float weakest = 2;
      for (const Blocks::Near& near : nearest[at]) {
        const Edge edge = descending(rows[at], near.item);
        if (std::ranges::binary_search(matches, edge, {}, &ScoredEdge::edge)) {
          weakest = std::min(weakest, near.likeness);
        } else {
          failures_.push_back(near.likeness);
        }
      }
      if (weakest < 2) weakest_matches_.push_back(weakest);
    }
    rows_seen_ += std::ssize(rows);
    if (std::ssize(weakest_matches_) < telling_matches) return;
    // Many exact copies must not hide a few poor ones, so each row still gets one vain try.
    if (std::ssize(failures_) <= rows_seen_) return;
    const auto lost = weakest_matches_.begin() + std::ssize(weakest_matches_) / one_lost_in;
    std::ranges::nth_element(weakest_matches_, lost);
    std::ranges::nth_element(failures_, failures_.begin() + rows_seen_, std::greater());
    floor_ = std::min(*lost, failures_[rows_seen_]);
  }

  Blocks blocks_;
  ScoreEdges score_;
  int threads_;

  // In the likeness of sketches.
  float floor_ = -1;
  std::vector<float> weakest_matches_, failures_;
  Index rows_seen_ = 0;
};

}  // namespace sca::detail::matching
