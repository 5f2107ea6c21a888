#pragma once

#include <algorithm>
#include <limits>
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
  std::vector<std::int32_t> slots;  ///< Where each of the given pairs went among the edges.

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

    require(pairs.size() <= std::numeric_limits<std::int32_t>::max(), "there are ", pairs.size(),
            " pairs, past the limit of 2^31: train on them as a stream");
    const std::vector<Entry> sorted = sort(pairs, position, items.rows());
    const auto is_new = [&](std::size_t i) {
      return i == 0 || sorted[i].first != sorted[i - 1].first || sorted[i].key != sorted[i - 1].key;
    };
    Index count = 0;
    for (std::size_t i = 0; i < sorted.size(); ++i) count += is_new(i);

    edges.reserve(count);
    weights.setZero(padded(count));
    slots.resize(sorted.size());
    const double unit = static_cast<double>(count) / (pairs.weight(true) + pairs.weight(false));
    double weight = 0;
    for (std::size_t i = 0; i < sorted.size(); ++i) {
      const Pair& pair = pairs[sorted[i].source];
      if (is_new(i)) edges.push_back(edge_of(sorted[i].first, sorted[i].key / 2));
      slots[sorted[i].source] = static_cast<std::int32_t>(size() - 1);
      weight = (is_new(i) ? 0 : weight) + pair.weight;
      weights[size() - 1] = static_cast<Scalar>(weight * (pair.similar ? unit : -unit));
    }
  }

  Index size() const { return std::ssize(edges); }

  /// The weights of 16 pairs, and their signs: 1 if similar, -1 if not, and 0 for padding.
  Lanes<Scalar> weights_at(Index begin) const { return Lanes<Scalar>::Map(weights.data() + begin); }
  Lanes<Scalar> signs_at(Index begin) const {
    return (weights_at(begin) * std::numeric_limits<Scalar>::max()).min(Scalar(1)).max(Scalar(-1));
  }

  Strips<Scalar> project(const Eigen::MatrixXd& directions, int threads) const {
    Strips<Scalar> projected;
    items.project(Strips<Scalar>(directions.cast<Scalar>(), directions.rows()), projected, threads);
    return projected;
  }

  /// See Likelihood::agreement.
  Eigen::MatrixXd agreement(const Eigen::MatrixXd& directions, int threads) const {
    const Index count = directions.rows();
    const Strips<Scalar> projected = project(directions, threads);
    double totals[] = {0, 0};
    for (const Scalar weight : cells_of(weights)) totals[weight > 0] += std::abs(weight);
    const auto similar = static_cast<Scalar>(1 / totals[1]);
    const auto dissimilar = static_cast<Scalar>(1 / totals[0]);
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
  struct Entry {
    std::int32_t first;
    std::uint32_t key;  ///< Twice the second item, plus the label.
    std::int32_t source;
  };

  /// Renumbers the items by `position`. A counting sort makes the runs, which are then short.
  static std::vector<Entry> sort(const Pairs& pairs, const std::vector<std::int32_t>& position,
                                 Index items) {
    const auto edge_in = [&](const Pair& pair) {
      return unordered(position[pair.first], position[pair.second]);
    };
    std::vector<Index> next(items + 1, 0);
    for (const Pair& pair : pairs) ++next[edge_in(pair).first + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    std::vector<Entry> sorted(pairs.size());
    for (std::int32_t source = 0; source < pairs.size(); ++source) {
      const Edge edge = edge_in(pairs[source]);
      sorted[next[edge.first]++] = {edge.first, 2U * edge.second + pairs[source].similar, source};
    }
    for (Index item = 0, begin = 0; item < items; begin = next[item++]) {
      std::sort(sorted.begin() + begin, sorted.begin() + next[item],
                [](const Entry& a, const Entry& b) { return a.key < b.key; });
    }
    return sorted;
  }
};

}  // namespace sca::detail
