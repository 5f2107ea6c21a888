#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <vector>

#include "sca/data/items.hpp"
#include "sca/data/pairs.hpp"
#include "sca/support/across_lanes.hpp"
#include "sca/support/smallest.hpp"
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

/// For each lane, the `count` items at the least of distance(item), if that is below `far`.
/// The least values of separate groups of items bound that count-th least from above, and so
/// nearly every item is turned away in all lanes at once.
template <class Distance>
SCA_FLATTEN std::vector<Smallest<float>> nearest_in_lanes(Index items, Index count, float far,
                                                       const Distance& distance) {
  const Index groups = std::min(items, 2 * count + 8);
  std::vector<Lanes<float>> least(groups, Lanes<float>::Constant(far));
  for (Index begin = 0; begin < items; begin += groups) {
    for (Index i = 0; i < std::min(groups, items - begin); ++i)
      least[i] = least[i].min(distance(begin + i));
  }
  Lanes<float> bounds = Lanes<float>::Constant(far);
  std::vector<Smallest<float>> nearest;
  std::vector<float> values(groups);
  for (Index lane = 0; lane < lane_count; ++lane) {
    if (count < groups) {
      for (Index i = 0; i < groups; ++i) values[i] = least[i][lane];
      std::nth_element(values.begin(), values.begin() + count - 1, values.end());
      bounds[lane] = std::nextafter(values[count - 1], far);
    }
    nearest.emplace_back(count, bounds[lane]);
  }
  for (Index item = 0; item < items; ++item) {
    const Lanes<float> distances = distance(item);
    if (least_lane<float>(distances - bounds) > 0) continue;
    for (Index lane = 0; lane < lane_count; ++lane) nearest[lane].offer(distances[lane], item);
  }
  return nearest;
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
    // Classes are numbered afresh, so that a float holds them exactly.
    std::map<int, float> numbers;
    std::vector<float> kinds(size + lane_count);
    for (Index i = 0; i < size; ++i)
      kinds[i] = numbers.emplace(classes[pool[i]], numbers.size()).first->second;

    std::vector<std::vector<Pair>> found(size);
    parallel_ranges(size, lane_count, threads, [&](Index first, Index count) {
      constexpr float far = 1e30F;
      std::vector<Lanes<float>> distances(size, Lanes<float>::Zero());
      measure(first, distances.data());
      for (Index lane = 0; lane < count; ++lane) distances[first + lane][lane] = 2 * far;
      const Lanes<float> own = Eigen::Map<const Lanes<float>>(&kinds[first]);
      for (const bool similar : {true, false}) {
        const auto distance = [&, wanted_gap = similar ? 0.F : 1.F](Index item) -> Lanes<float> {
          return distances[item] +
                 ((own - kinds[item]).abs().min(1.F) - wanted_gap).abs() * (2 * far);
        };
        auto nearest = nearest_in_lanes(size, similar ? neighbors.similar : neighbors.dissimilar,
                                        far, distance);
        for (Index lane = 0; lane < count; ++lane) {
          for (const auto& neighbor : nearest[lane].sorted()) {
            const Edge edge = edge_of(pool[first + lane], pool[neighbor.second]);
            found[first + lane].push_back({edge.first, edge.second, similar});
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
