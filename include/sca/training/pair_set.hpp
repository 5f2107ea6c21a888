#pragma once

#include <numeric>
#include <vector>

#include "sca/data/items.hpp"
#include "sca/data/pairs.hpp"

namespace sca::detail {

/// Pairs laid out for the kernel: sorted by first item, over only the items that they name.
template <class Scalar>
struct PairSet {
  Items<Scalar> items;
  std::vector<Edge> edges;
  /// Negative for dissimilar pairs, with a mean size of 1, and padded with zeros to whole lanes.
  Vector<Scalar> weights;

  PairSet(const ItemView& all_items, const Coordinates& coordinates, const Pairs& pairs)
      : edges(pairs.size()),
        weights(Vector<Scalar>::Zero(divide_up(pairs.size(), lane_count) * lane_count)) {
    std::vector<std::int32_t> position(all_items.rows(), -1);
    for (const Pair& pair : pairs) position[pair.first] = position[pair.second] = 0;
    std::vector<Index> used;
    for (Index row = 0; row < all_items.rows(); ++row) {
      if (position[row] < 0) continue;
      position[row] = static_cast<std::int32_t>(used.size());
      used.push_back(row);
    }
    items = Items<Scalar>(all_items.select(used), coordinates);

    // A counting sort, which takes linear time and keeps the order within a run.
    std::vector<Index> next(used.size() + 1, 0);
    for (const Pair& pair : pairs) ++next[position[pair.first] + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    const double unit =
        static_cast<double>(pairs.size()) / (pairs.weight(true) + pairs.weight(false));
    for (const Pair& pair : pairs) {
      const Index at = next[position[pair.first]]++;
      edges[at] = {position[pair.first], position[pair.second]};
      weights[at] = static_cast<Scalar>(pair.weight * (pair.similar ? unit : -unit));
    }
  }

  Index size() const { return std::ssize(edges); }

  Strips<Scalar> project(const Eigen::MatrixXd& directions, int threads) const {
    Strips<Scalar> projected;
    items.project(Strips<Scalar>(directions.cast<Scalar>(), directions.rows()), projected, threads);
    return projected;
  }

  /// See Likelihood::agreement.
  Eigen::MatrixXd agreement(const Eigen::MatrixXd& directions, int threads) const {
    const Index count = directions.rows();
    const Strips<Scalar> projected = project(directions, threads);
    const Scalar similar = 1 / weights.cwiseMax(0).sum();
    const Scalar dissimilar = -1 / weights.cwiseMin(0).sum();
    Strips<Scalar> collected(projected.strips(), items.rows());
    parallel_for(projected.strips(), threads, [&](Index strip) SCA_FLATTEN {
      for (Index at = 0; at < size(); ++at) {
        const Scalar weight = weights[at] * (weights[at] > 0 ? similar : dissimilar);
        collected[strip][edges[at].first] += projected[strip][edges[at].second] * weight;
        collected[strip][edges[at].second] += projected[strip][edges[at].first] * weight;
      }
    });
    return items.back(collected, threads).matrix(count, count).template cast<double>();
  }
};

}  // namespace sca::detail
