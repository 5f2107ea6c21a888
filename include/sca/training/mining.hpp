#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

#include "sca/data/lists.hpp"
#include "sca/support/random.hpp"
#include "sca/support/smallest.hpp"
#include "sca/training/evidence.hpp"
#include "sca/training/scan.hpp"

// Turns class labels into lists of each item's nearest friends and rivals.
namespace sca::detail {

/// Neighbours are exact within a pool of up to this many items. Larger sets are cut into pools,
/// so that time grows in step with the items.
inline constexpr Index pool_size = 12000;

inline Rows labelled_rows(const std::vector<int>& classes) {
  Rows rows;
  for (Index row = 0; row < std::ssize(classes); ++row) {
    if (classes[row] >= 0) rows.push_back(row);
  }
  return rows;
}

/// `rows` in the order of their `classes`, and as they were within each.
inline Rows grouped(const Rows& rows, const std::vector<int>& classes) {
  std::vector<Rows> members;
  for (const Index row : rows) {
    if (classes[row] >= std::ssize(members)) members.resize(classes[row] + 1);
    members[classes[row]].push_back(row);
  }
  Rows result;
  for (const Rows& some : members) result.insert(result.end(), some.begin(), some.end());
  return result;
}

/// Cuts `rows` into pools. Runs of one class stay together, so that rare classes keep their pairs.
inline std::vector<Rows> make_pools(Rows rows, const std::vector<int>& classes,
                                    Index size = pool_size) {
  const Index count = divide_up(std::ssize(rows), size);
  if (count <= 1) return {std::move(rows)};
  Random(0).shuffle(rows);
  rows = grouped(rows, classes);
  std::vector<Rows> pools(count);
  const Index run = divide_up(size, 48);
  for (Index i = 0; i < std::ssize(rows); ++i) pools[i / run % count].push_back(rows[i]);
  return pools;
}

/// Makes a list for each anchor from its neighbours in a pool.
struct Miner {
  const std::vector<int>& classes;
  const std::vector<float>& weights;  ///< How many items each row stands for.
  Neighbors neighbors;
  int random_rivals;  ///< Drawn from the rest of the pool, and weighted to stand for all of it.
  int threads;

  void add_lists(const Rows& anchors, const Rows& pool, const Scan& scan, Lists& lists) const {
    std::vector<int> kinds;
    kinds.reserve(pool.size());
    for (const Index row : pool) kinds.push_back(classes[row]);
    std::vector<std::vector<Pair>> found(anchors.size());
    for_each_anchor(scan, std::ssize(anchors), std::ssize(pool), threads,
                    [&](Index at, std::span<const float> scores) {
                      found[at] = list_of(anchors[at], pool, kinds, scores);
                    });
    for (const std::vector<Pair>& list : found) {
      for (const Pair& pair : list) lists.add(pair.first, pair.second, pair.similar, pair.weight);
      lists.end_list();
    }
  }

 private:
  /// Keepers for the best friends and rivals that turn nearly everything away from the start. The
  /// pool is dealt into hands, and the k-th best of their best is no better than the k-th best.
  std::pair<Smallest<float>, Smallest<float>> bounded_keepers(int own,
                                                              const std::vector<int>& kinds,
                                                              std::span<const float> scores) const {
    constexpr int hands = 48;
    constexpr float none = std::numeric_limits<float>::infinity();
    std::array<float, hands> friends;
    std::array<float, hands> rivals;
    friends.fill(none);
    rivals.fill(none);
    for (std::size_t begin = 0; begin + hands <= scores.size(); begin += hands) {
      for (int hand = 0; hand < hands; ++hand) {
        const float key = -scores[begin + hand];
        const bool is_friend = kinds[begin + hand] == own;
        const float as_friend = is_friend ? key : none;
        const float as_rival = is_friend ? none : key;
        friends[hand] = as_friend < friends[hand] ? as_friend : friends[hand];
        rivals[hand] = as_rival < rivals[hand] ? as_rival : rivals[hand];
      }
    }
    // One more than `count` stay in, as the anchor may be among them.
    const auto keeper = [](std::array<float, hands>& bests, int count) {
      if (count >= hands) return Smallest<float>(count);
      std::ranges::nth_element(bests, bests.begin() + count);
      return Smallest<float>(count, std::nextafter(bests[count], none));
    };
    return {keeper(friends, neighbors.similar), keeper(rivals, neighbors.dissimilar)};
  }

  std::vector<Pair> list_of(Index anchor, const Rows& pool, const std::vector<int>& kinds,
                            std::span<const float> scores) const {
    const int own = classes[anchor];
    const Index size = std::ssize(pool);
    auto [friends, rivals] = bounded_keepers(own, kinds, scores);
    Index others = 0;
    for (Index begin = 0; begin < size; begin += lane_count) {
      // Nearly every run of items is turned away whole, by a loop that has no branches.
      const Index end = std::min(begin + lane_count, size);
      const float friend_bound = friends.bound();
      const float rival_bound = rivals.bound();
      int near = 0;
      int foreign = 0;
#ifdef _OPENMP
#pragma omp simd reduction(+ : near, foreign)
#endif
      for (Index at = begin; at < end; ++at) {
        near += -scores[at] < (kinds[at] == own ? friend_bound : rival_bound);
        foreign += kinds[at] != own;
      }
      others += foreign;
      for (Index at = begin; near > 0 && at < end; ++at) {
        if (pool[at] != anchor) (kinds[at] == own ? friends : rivals).offer(-scores[at], at);
      }
    }

    std::vector<Pair> list;
    const auto add = [&](Index at, bool is_friend, float weight) {
      const Edge edge = edge_of(anchor, pool[at]);
      list.push_back({edge.first, edge.second, is_friend, weight});
    };
    for (const auto& [score, at] : friends.sorted()) add(at, true, weights[anchor]);
    const auto& nearest = rivals.sorted();
    for (const auto& [score, at] : nearest) add(at, false, weights[pool[at]]);

    constexpr Index most_tries = 64;
    const Index rest = others - std::ssize(nearest);
    const Index wanted = std::min<Index>(random_rivals, rest);
    const auto is_rest = [&](Index at) {
      return kinds[at] != own && std::pair(-scores[at], std::int32_t(at)) > nearest.back();
    };
    for (Index drawn = 0; drawn < wanted; ++drawn) {
      Index at = 0;
      for (Index tries = 0; tries == 0 || (!is_rest(at) && tries < most_tries); ++tries) {
        at = static_cast<Index>(scramble((anchor * random_rivals + drawn) * most_tries + tries) %
                                size);
      }
      if (is_rest(at)) add(at, false, weights[pool[at]] * float(rest) / float(wanted));
    }
    return list;
  }
};

/// Gives the scores between some anchors and a pool.
using Ranking = std::function<Scan(const Rows& anchors, const Rows& pool)>;

/// The paper's pairs: each labelled item with its nearest neighbours.
inline Pairs mine_pairs(const std::vector<int>& classes, const Neighbors& neighbors,
                        const Ranking& ranking, int threads) {
  const std::vector<float> ones(classes.size(), 1);
  Lists lists;
  for (const Rows& pool : make_pools(labelled_rows(classes), classes)) {
    Miner{classes, ones, neighbors, 0, threads}.add_lists(pool, pool, ranking(pool, pool), lists);
  }
  return lists.pairs();
}

/// Ranks by plain distance in `coordinates`. It refers to both of its arguments.
template <std::same_as<float> Scalar = float>
Ranking plain_ranking(const ItemView& items, const Coordinates& coordinates) {
  return [&](const Rows& anchors, const Rows& pool) {
    return distance_scan<Scalar>(items.select(anchors), items.select(pool), coordinates, {},
                                 std::vector<Scalar>(coordinates.size(), 1));
  };
}

}  // namespace sca::detail
