#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <unordered_set>
#include <utility>
#include <vector>

#include "sca/match/finder.hpp"
#include "sca/support/random.hpp"

// Chooses the pairs whose labels would teach a model most.
namespace sca::detail::matching {

/// The likeliest partners of a sample of the rows. They are few, so that a fair share are matches.
inline ScoredEdges likely_pairs(const Finder& finder, Index least, std::uint64_t seed) {
  constexpr Index most_rows = 20'000;
  std::vector<Index> rows = Random(seed).permutation(finder.seekers());
  rows.resize(std::min(std::ssize(rows), most_rows));
  for (Index& row : rows) row += finder.first_seeker();
  std::ranges::sort(rows);
  const Index top = std::max<Index>(6, 2 * least / std::max<Index>(std::ssize(rows), 1) + 1);
  return finder.find(rows, top, no_cut);
}

/// Takes questions from a pool of pairs. It asks of no row twice while it has the choice.
class Questions {
 public:
  Questions(ScoredEdges pool, const Pairs& labelled, std::uint64_t seed)
      : pool_(std::move(pool)), random_(seed + labelled.size()) {
    std::unordered_set<std::uint64_t> known;
    for (const Pair& pair : labelled) known.insert(order_of(descending(pair.first, pair.second)));
    sort_by_score(pool_);
    std::erase_if(pool_,
                  [&](const ScoredEdge& pair) { return known.contains(order_of(pair.edge)); });
    taken_.resize(pool_.size());
  }

  /// Nothing is known of where the matches end, so the ranks are spread from the first to the
  /// last, and crowd towards the first: with one match in a thousand pairs, a tenth are matches.
  ScoredEdges spread(Index count) && {
    count = std::min(count, std::ssize(pool_));
    for (Index k = 0; k < count; ++k) {
      const double share =
          (static_cast<double>(k) + random_.uniform()) / static_cast<double>(count);
      take(static_cast<Index>(std::pow(share, 3) * static_cast<double>(pool_.size())));
    }
    return std::move(chosen_);
  }

  /// The pairs that rank just above and just below `cut`, in turn.
  ScoredEdges around(double cut, Index count) && {
    const auto is_above = [&](const ScoredEdge& pair) { return pair.log_odds > cut; };
    const Index border = std::ranges::partition_point(pool_, is_above) - pool_.begin();
    for (Index k = 0; k < std::min(count, std::ssize(pool_)); ++k)
      take(border + (k % 2 == 0 ? k / 2 : -1 - k / 2));
    return std::move(chosen_);
  }

 private:
  /// Takes the free pair that is nearest to this rank.
  void take(Index rank) {
    for (const bool fresh : {true, false}) {
      for (Index step = 0; step <= 2 * std::ssize(pool_); ++step) {
        const Index at = std::clamp<Index>(rank, 0, std::ssize(pool_)) +
                         (step % 2 == 0 ? step / 2 : -1 - step / 2);
        if (at < 0 || at >= std::ssize(pool_) || taken_[at]) continue;
        const Edge edge = pool_[at].edge;
        if (fresh && (asked_.contains(edge.first) || asked_.contains(edge.second))) continue;
        asked_.insert({edge.first, edge.second});
        taken_[at] = true;
        return chosen_.push_back(pool_[at]);
      }
    }
  }

  ScoredEdges pool_, chosen_;
  Random random_;
  std::vector<bool> taken_;
  std::unordered_set<Index> asked_;
};

}  // namespace sca::detail::matching
