#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "sca/data/items.hpp"
#include "sca/data/pairs.hpp"

namespace sca::detail {

/// Pairs laid out for the kernel: over only the items that they name, sorted, with the lower row
/// first, and with the copies of a pair merged.
template <class Scalar>
struct PairSet {
  Items<Scalar> items;
  std::vector<Edge> edges;
  /// Negative for dissimilar pairs, with a mean size of 1, and padded with zeros to whole lanes.
  Vector<Scalar> weights;

  PairSet(const ItemView& all_items, const Coordinates& coordinates, const Pairs& pairs) {
    std::vector<std::int32_t> position(all_items.rows(), -1);
    for (const Pair& pair : pairs) position[pair.first] = position[pair.second] = 0;
    std::vector<Index> used;
    for (Index row = 0; row < all_items.rows(); ++row) {
      if (position[row] < 0) continue;
      position[row] = static_cast<std::int32_t>(used.size());
      used.push_back(row);
    }
    items = Items<Scalar>(all_items.select(used), coordinates);

    const std::vector<Pair> sorted = sort(pairs, position, items.rows());
    const auto is_new = [&](std::size_t i) {
      return i == 0 || sorted[i].first != sorted[i - 1].first ||
             key(sorted[i]) != key(sorted[i - 1]);
    };
    Index count = 0;
    for (std::size_t i = 0; i < sorted.size(); ++i) count += is_new(i);

    edges.reserve(count);
    weights.setZero(padded(count));
    const double unit = static_cast<double>(count) / (pairs.weight(true) + pairs.weight(false));
    double weight = 0;
    for (std::size_t i = 0; i < sorted.size(); ++i) {
      const Pair& pair = sorted[i];
      if (is_new(i)) edges.push_back({pair.first, pair.second});
      weight = (is_new(i) ? 0 : weight) + pair.weight;
      weights[size() - 1] = static_cast<Scalar>(weight * (pair.similar ? unit : -unit));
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

 private:
  static Index key(const Pair& pair) { return 2 * Index{pair.second} + pair.similar; }

  /// Renumbers the items by `position`. A counting sort makes the runs, which are then short.
  static std::vector<Pair> sort(const Pairs& pairs, const std::vector<std::int32_t>& position,
                                Index items) {
    const auto edge_in = [&](const Pair& pair) {
      return unordered(position[pair.first], position[pair.second]);
    };
    std::vector<Index> next(items + 1, 0);
    for (const Pair& pair : pairs) ++next[edge_in(pair).first + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    std::vector<Pair> sorted(pairs.size());
    for (const Pair& pair : pairs) {
      const Edge edge = edge_in(pair);
      sorted[next[edge.first]++] = {edge.first, edge.second, pair.similar, pair.weight};
    }
    for (Index item = 0, begin = 0; item < items; begin = next[item++]) {
      std::sort(sorted.begin() + begin, sorted.begin() + next[item],
                [](const Pair& a, const Pair& b) { return key(a) < key(b); });
    }
    return sorted;
  }
};

}  // namespace sca::detail
