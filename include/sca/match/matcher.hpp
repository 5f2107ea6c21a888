#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <span>
#include <unordered_map>
#include <vector>

#include "sca/data/disjoint_sets.hpp"
#include "sca/match/finder.hpp"
#include "sca/support/random.hpp"

namespace sca::detail::matching {

/// Asks a Finder for every row's partners. A row with many matches among them asks again for more,
/// so the time follows the rows plus the matches. Matches among pairs drawn at random then show
/// whether many were missed, as when a model needs only two common values to agree. If so, every
/// row asks for more, and in the end for all.
class Matcher {
 public:
  /// They would take about 3 GB.
  static constexpr Index most_pairs = 30'000'000;

  Matcher(const Finder& finder, double cut)
      : finder_(finder), cut_(cut), top_(finder.usual_top), found_(finder.rows) {
    if (!finder.check || top_ >= finder.items) return;
    Random random(0);
    std::vector<Edge> edges;
    while (std::ssize(edges) < drawn_pairs) {
      const Index row = finder.first_seeker() + random.below(finder.seekers());
      const Index item = random.below(finder.items);
      if (item != row) edges.push_back(descending(row, item));
    }
    probes_ = finder.check(edges, cut);
  }

  ScoredEdges pairs() {
    if (std::ssize(probes_) > 10 * telling_misses)
      check_ends(static_cast<double>(probes_.size() * finder_.items) / drawn_pairs, 1);
    ScoredEdges all;
    const auto is_found = [&](Edge edge) {
      return std::ranges::binary_search(all, edge, {}, &ScoredEdge::edge);
    };
    do {
      all.clear();
      Index done = 0, ends = 0;
      for_each_stage([&](std::vector<Index> rows) {
        done += std::ssize(rows);
        for (Index top = top_; !rows.empty(); top *= growth) {
          all.append_range(widen(rows, top, ends));
          const Index at_least = ends + std::ssize(rows) * top / growth;
          check_ends(static_cast<double>(at_least), done);
        }
      });
      sort_and_unite(all);
    } while (looks_further(is_found));
    return all;
  }

  /// A cluster needs few of its pairs, so ever fewer of its rows ask for more.
  std::vector<Index> clusters() {
    DisjointSets groups(finder_.rows);
    do {
      for_each_stage([&](std::vector<Index> rows) {
        for (Index top = top_, ends = 0; !rows.empty(); top *= growth) {
          for (const ScoredEdge& pair : widen(rows, top, ends)) groups.join(pair.edge);
          std::unordered_map<Index, Index> seen;
          std::erase_if(rows,
                        [&](Index row) { return seen[groups.root(row)]++ % (2 * growth) != 0; });
        }
      });
    } while (looks_further(
        [&](Edge edge) { return groups.root(edge.first) == groups.root(edge.second); }));
    return groups.numbers();
  }

 private:
  /// Stages grow eightfold from about so many rows, until they try so many pairs.
  static constexpr Index first_stage = 32, pairs_a_stage = 1 << 25;

  /// A search falls short if it misses this many of the matches among those drawn, and this share.
  static constexpr Index drawn_pairs = 100'000, telling_misses = 2;
  static constexpr double share_missed = 0.005;

  /// Scoring them would take about an hour of one core.
  static constexpr Index most_scored = 5'000'000'000;

  /// A fair sample of `rows` has so many matches, so too many are refused before they are sought.
  void check_ends(double matches, Index rows) const {
    const double all = matches * static_cast<double>(finder_.seekers()) / static_cast<double>(rows);
    require(all / (finder_.linking ? 1 : 2) <= most_pairs, "more than ", most_pairs,
            " pairs match, which is past the limit; ask for clusters, or raise the threshold");
  }

  /// Raises the number of partners to try, if too many of the probes were missed.
  bool looks_further(const std::function<bool(Edge)>& is_found) {
    const Index missed =
        std::ssize(probes_) - std::ranges::count_if(probes_, is_found, &ScoredEdge::edge);
    if (top_ >= finder_.items || missed < telling_misses ||
        static_cast<double>(missed) <= share_missed * static_cast<double>(probes_.size()))
      return false;
    top_ *= 2 * growth;
    if (2 * growth * top_ > finder_.items) top_ = finder_.items;
    require(top_ * finder_.seekers() <= most_scored,
            "the model matches records that have too little in common to be found among so many; "
            "raise the threshold, or match parts of the table");
    return true;
  }

  void for_each_stage(const std::function<void(std::vector<Index>)>& run) const {
    // Each row draws a lot, and each stage takes a range of the lots.
    const Index seekers = finder_.seekers();
    const Index largest = pairs_a_stage / (top_ + 1) + 1;
    std::vector<Index> ends{seekers};
    while (ends.back() > std::min(8 * first_stage, largest))
      ends.push_back(std::max(ends.back() / 8, ends.back() - largest));
    const std::vector<Index> lots = Random(0).permutation(seekers);
    for (Index begin = 0; !ends.empty(); begin = ends.back(), ends.pop_back()) {
      std::vector<Index> rows;
      for (Index at = 0; at < seekers; ++at) {
        if (lots[at] >= begin && lots[at] < ends.back())
          rows.push_back(finder_.first_seeker() + at);
      }
      run(std::move(rows));
    }
  }

  /// Leaves in `rows` those that may have more matches, and adds those of the others to `ends`.
  ScoredEdges widen(std::vector<Index>& rows, Index top, Index& ends) {
    ScoredEdges pairs = finder_.find(rows, top, cut_);
    for (const Index row : rows) found_[row] = 0;
    for (const ScoredEdge& pair : pairs) {
      ++found_[pair.edge.first];
      ++found_[pair.edge.second];
    }
    std::erase_if(rows, [&](Index row) {
      const bool complete = growth * found_[row] < top || top >= finder_.items;
      ends += complete ? found_[row] : 0;
      return complete;
    });
    return pairs;
  }

  const Finder& finder_;
  double cut_;
  Index top_;
  std::vector<Index> found_;
  ScoredEdges probes_;
};

/// Takes pairs from the best down, and drops each that has a row of one already taken.
inline void keep_one_to_one(ScoredEdges& pairs, Index rows) {
  sort_by_score(pairs);
  std::vector<bool> taken(rows);
  std::erase_if(pairs, [&](const ScoredEdge& pair) {
    if (taken[pair.edge.first] || taken[pair.edge.second]) return true;
    taken[pair.edge.first] = taken[pair.edge.second] = true;
    return false;
  });
  sort_and_unite(pairs);
}

}  // namespace sca::detail::matching
