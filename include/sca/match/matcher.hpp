#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <unordered_map>
#include <vector>

#include "sca/match/finder.hpp"
#include "sca/support/random.hpp"

namespace sca::detail::matching {

/// Sets of rows, each known by its lowest.
class Groups {
 public:
  explicit Groups(Index rows) : parents_(rows) { std::iota(parents_.begin(), parents_.end(), 0); }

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

/// Asks a Finder for every row's partners. A row with many matches among them asks again for more,
/// so the time follows the rows plus the matches.
class Matcher {
 public:
  /// They would take about 3 GB.
  static constexpr Index most_pairs = 30'000'000;

  Matcher(const Finder& finder, double cut) : finder_(finder), cut_(cut), found_(finder.rows) {}

  ScoredEdges pairs() {
    ScoredEdges all;
    const Index seekers = finder_.rows - finder_.first_seeker();
    Index done = 0, ends = 0;
    for_each_stage([&](std::vector<Index> rows) {
      done += std::ssize(rows);
      for (Index top = finder_.usual_top; !rows.empty(); top *= growth) {
        all.append_range(widen(rows, top, ends));
        // Each stage is a fair sample, so too many pairs are refused before they are sought.
        const double sure = static_cast<double>(ends + std::ssize(rows) * top / 4);
        const double share = static_cast<double>(done) / static_cast<double>(seekers);
        require(sure / share / (finder_.linking ? 1 : 2) <= most_pairs, "more than ", most_pairs,
                " pairs match, which is past the limit; ask for clusters, or raise the threshold");
      }
    });
    sort_and_unite(all);
    return all;
  }

  /// A cluster needs few of its pairs, so ever fewer of its rows ask for more.
  std::vector<Index> clusters() {
    Groups groups(finder_.rows);
    for_each_stage([&](std::vector<Index> rows) {
      for (Index top = finder_.usual_top, ends = 0; !rows.empty(); top *= growth) {
        for (const ScoredEdge& pair : widen(rows, top, ends)) groups.join(pair.edge);
        std::unordered_map<Index, Index> seen;
        std::erase_if(rows,
                      [&](Index row) { return seen[groups.root(row)]++ % (2 * growth) != 0; });
      }
    });
    return groups.numbers();
  }

 private:
  static constexpr Index growth = 4;

  /// Stages grow eightfold, from about `first_stage` rows to at most `largest_stage`.
  static constexpr Index first_stage = 32, largest_stage = 1 << 21;

  void for_each_stage(const std::function<void(std::vector<Index>)>& run) const {
    // Each row draws a lot, and each stage takes a range of the lots.
    const Index seekers = finder_.rows - finder_.first_seeker();
    std::vector<Index> ends{seekers};
    while (ends.back() > 8 * first_stage) {
      ends.push_back(std::max(ends.back() / 8, ends.back() - largest_stage));
    }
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
      const bool complete = 4 * found_[row] < top || top >= finder_.items;
      ends += complete ? found_[row] : 0;
      return complete;
    });
    return pairs;
  }

  const Finder& finder_;
  double cut_;
  std::vector<Index> found_;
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
