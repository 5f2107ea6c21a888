#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "sca/data/items.hpp"
#include "sca/data/pairs.hpp"
#include "sca/support/least.hpp"
#include "sca/support/random.hpp"

namespace sca {

/// How many of its nearest neighbours each item is paired with.
struct Neighbors {
  int similar = 10;     ///< From its own class.
  int dissimilar = 30;  ///< From the other classes.
};

/// The paper's choice. On its digits the default is as accurate, with under half of the pairs.
inline constexpr Neighbors paper_neighbors{15, 80};

namespace detail {

/// Writes distances[item][lane] from the 16 items that start at `first` to every item of a pool.
using PoolDistances = std::function<void(Index first, Lanes<float>* distances)>;

/// Plain distance in `coordinates`, as |u|^2 + |v|^2 - 2 u.v less the term that a lane shares.
inline PoolDistances plain_distances(const ItemView& pool, const Coordinates& coordinates) {
  const Items<float> items(pool, coordinates);
  std::vector<float> squares(items.rows());
  for (Index row = 0; row < items.rows(); ++row) {
    items.for_each(row, [&](Index, float value) { squares[row] += value * value; });
  }
  return [items, squares](Index first, Lanes<float>* distances) {
    Strips<float> anchors(1, items.cols());
    for (Index lane = 0; lane < std::min<Index>(lane_count, items.rows() - first); ++lane) {
      items.for_each(first + lane, [&](Index at, float value) { anchors(lane, at) = -2 * value; });
    }
    Strips<float> products;
    items.project(anchors, products, 1);
    for (Index row = 0; row < items.rows(); ++row) distances[row] = products[0][row] + squares[row];
  };
}

/// Neighbours are exact within a pool of up to this many items. Larger sets are cut into pools,
/// so that time grows in step with the items.
inline constexpr Index pool_size = 12000;

/// Pools of labelled rows. Runs of one class stay together, so that rare classes keep their pairs.
inline std::vector<std::vector<Index>> make_pools(const std::vector<int>& classes, Random& random) {
  std::vector<Index> rows;
  for (Index row = 0; row < std::ssize(classes); ++row) {
    if (classes[row] >= 0) rows.push_back(row);
  }
  const Index count = divide_up(std::ssize(rows), pool_size);
  if (count <= 1) return {rows};
  random.shuffle(rows);
  std::stable_sort(rows.begin(), rows.end(),
                   [&](Index a, Index b) { return classes[a] < classes[b]; });
  std::vector<std::vector<Index>> pools(count);
  constexpr Index run = 256;
  for (Index i = 0; i < std::ssize(rows); ++i) pools[i / run % count].push_back(rows[i]);
  return pools;
}

/// Pairs each item with its nearest neighbours. `classes` is negative for an unlabelled row.
inline Pairs mine(const ItemView& items, const std::vector<int>& classes,
                  const Neighbors& neighbors,
                  const std::function<PoolDistances(const ItemView&)>& distances_in, int threads) {
  Random random(0);
  Pairs pairs;
  for (const std::vector<Index>& pool : make_pools(classes, random)) {
    const PoolDistances measure = distances_in(items.select(pool));
    const Index size = std::ssize(pool);
    std::vector<int> pool_classes(size);
    for (Index i = 0; i < size; ++i) pool_classes[i] = classes[pool[i]];

    std::vector<std::vector<Pair>> found(size);
    parallel_ranges(size, lane_count, threads, [&](Index first, Index count) {
      std::vector<Lanes<float>> distances(size);
      measure(first, distances.data());
      for (Index lane = 0; lane < count; ++lane) {
        const Index anchor = first + lane;
        Least<float> nearest[] = {Least<float>(neighbors.dissimilar),
                                  Least<float>(neighbors.similar)};
        for (Index i = 0; i < size; ++i) {
          if (i != anchor)
            nearest[pool_classes[i] == pool_classes[anchor]].offer(distances[i][lane], i);
        }
        for (const bool similar : {true, false}) {
          for (const auto& [distance, i] : nearest[similar].sorted()) {
            found[anchor].push_back({static_cast<std::int32_t>(pool[anchor]),
                                     static_cast<std::int32_t>(pool[i]), similar});
          }
        }
      }
    });
    for (const std::vector<Pair>& some : found) {
      for (const Pair& pair : some) pairs.add(pair);
    }
  }
  return pairs;
}

}  // namespace detail
}  // namespace sca
