#pragma once

#include <algorithm>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "sca/match/blocks.hpp"
#include "sca/match/finder.hpp"

namespace sca::detail::matching {

/// Finds the partners of a table's records: Blocks proposes, and the model decides. In a large
/// table it learns from the first rows which patterns of agreement are not worth scoring.
class RecordFinder {
 public:
  RecordFinder(Index items, Index rows, const TokenReader& read, ScoreEdges score, int threads)
      : blocks_(items, rows, read, threads),
        score_(std::move(score)),
        threads_(threads),
        seekers_(rows > items ? rows - items : rows) {}

  /// A small table has time for more partners a row, or for all.
  Index usual_top() const {
    constexpr Index effort = 400'000, least = 16, most = 1024;
    return is_small() ? blocks_.items() : std::clamp(effort / seekers_, least, most);
  }

  ScoredEdges check(std::span<const Edge> edges, double cut) const {
    ScoredEdges matches = above(cut, edges, score_, threads_);
    std::erase_if(matches, [&](const ScoredEdge& pair) {
      return blocks_.is_blank(pair.edge.first) || blocks_.is_blank(pair.edge.second);
    });
    return matches;
  }

  ScoredEdges find(std::span<const Index> rows, Index top, double cut) {
    if (is_small() || top >= blocks_.items()) return scan(rows, top, cut);
    // Far more is asked for only where the usual search fell short.
    const std::vector<Blocks::Found> found =
        blocks_.search(rows, top, top <= growth * usual_top() ? hopeless_ : Hopeless());
    std::vector<Edge> edges = edges_of(found);
    ScoredEdges matches = above(cut, edges, score_, threads_);
    if (top == usual_top() && seekers_ > few_seekers && 2 * std::ssize(rows) < seekers_) {
      learn(found, matches, std::ssize(rows));
    }
    return matches;
  }

 private:
  /// With fewer, there is time to score every pattern.
  static constexpr Index few_seekers = 25'000;

  /// So many pairs are all scored in about a second.
  bool is_small() const { return blocks_.items() * seekers_ <= 1'000'000; }

  ScoredEdges scan(std::span<const Index> rows, Index top, double cut) const {
    std::vector<ScoredEdges> each(rows.size());
    parallel_for(std::ssize(rows), threads_, [&](Index at) {
      std::vector<Edge> edges;
      for (Index item = 0; item < blocks_.items() && !blocks_.is_blank(rows[at]); ++item) {
        if (item != rows[at] && !blocks_.is_blank(item))
          edges.push_back(descending(rows[at], item));
      }
      each[at] = above(cut, edges, score_, 1);
      if (std::ssize(each[at]) <= top) return;
      sort_by_score(each[at]);
      each[at].resize(top);
    });
    ScoredEdges all;
    for (ScoredEdges& pairs : each) all.append_range(std::exchange(pairs, {}));
    sort_and_unite(all);
    return all;
  }

  /// Sorted and distinct.
  std::vector<Edge> edges_of(const std::vector<Blocks::Found>& found) const {
    constexpr Index parts = 64;
    std::vector<std::vector<Edge>> by_part(parts);
    for (const Blocks::Found& some : found) {
      for (const Blocks::Near& near : some) {
        const Edge edge = descending(near.row, near.item);
        by_part[parts * edge.first / blocks_.rows()].push_back(edge);
      }
    }
    parallel_for(parts, threads_, [&](Index part) {
      std::vector<Edge>& edges = by_part[part];
      std::ranges::sort(edges, {}, [](Edge edge) { return order_of(edge); });
      edges.erase(std::ranges::unique(edges).begin(), edges.end());
    });
    std::vector<Edge> all;
    for (std::vector<Edge>& edges : by_part) all.append_range(std::exchange(edges, {}));
    return all;
  }

  void learn(const std::vector<Blocks::Found>& found, const ScoredEdges& matches, Index rows) {
    const auto is_match = [&](const Blocks::Near& near) {
      return std::ranges::binary_search(matches, order_of(descending(near.row, near.item)), {},
                                        [](const ScoredEdge& pair) { return order_of(pair.edge); });
    };
    const auto same_row = [](const Blocks::Near& a, const Blocks::Near& b) {
      return a.row == b.row;
    };
    PatternTally rough, fine;
    Blocks::Found matched;
    for (const Blocks::Found& some : found) {
      for (const auto of_row : std::views::chunk_by(some, same_row)) {
        matched.clear();
        for (const Blocks::Near& near : of_row) {
          if (is_match(near)) {
            matched.push_back(near);
          } else {
            rough.add_failure(near.pattern);
            fine.add_failure(refined(near.pattern, near.likeness));
          }
        }
        for (const Blocks::Near& near : matched) {
          const double weight = 1 / static_cast<double>(matched.size());
          rough.add_match(near.pattern, weight);
          fine.add_match(refined(near.pattern, near.likeness), weight);
        }
      }
    }
    rough.mark_hopeless(rows, hopeless_.rough);
    fine.mark_hopeless(rows, hopeless_.refined);
  }

  Blocks blocks_;
  ScoreEdges score_;
  int threads_;
  Index seekers_;
  Hopeless hopeless_;
};

}  // namespace sca::detail::matching
