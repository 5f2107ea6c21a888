#pragma once

#include <span>
#include <utility>
#include <vector>

#include "sca/similarity/metric.hpp"
#include "sca/support/across_lanes.hpp"

namespace sca::detail {

/// The sum over features j of (scales[j] (u[j] - v[j]))^2, for one pair.
template <class Scalar, class Difference>
Scalar scaled_distance(const Scalar* scales, const Difference& difference) {
  double total = 0;
  difference.for_each([&](Index feature, double delta) {
    const double scaled = scales[feature] * delta;
    total += scaled * scaled;
  });
  return static_cast<Scalar>(total);
}

/// The kernel of DiagonalMetric, with a component in each lane. On dense items the distances are
/// a block of (u - v)^2 times the weights W. On sparse items they are W u^2 + W v (v - 2 u): the
/// first term is found once for each u, and the second walks only the non-zeros of v. The few
/// pairs for which those terms cancel badly walk both rows. One component alone would leave
/// the other lanes idle, so on dense items it puts features in the lanes instead.
template <class Scalar>
class DiagonalKernel {
 public:
  void prepare(const Items<Scalar>& items, const Matrix<Scalar>& factors, Index components,
               int /*threads*/) {
    items_ = items;
    factors_ = factors;
    weights_ = Strips<Scalar>(factors.cwiseAbs2(), components);
  }

  SCA_ONCE void distances(const DiagonalKernel& seconds, std::span<const Edge> edges,
                          Eigen::Ref<Matrix<Scalar>> out) const {
    if (alone() && seconds.items_.dense()) return weigh_alone(seconds.items_, edges, out.data());
    std::array<Lanes<Scalar>, block> sums;
    Matrix<Scalar> scratch = make_scratch(seconds.items_);
    for (Index strip = 0; strip < weights_.strips(); ++strip) {
      const Index width = std::min<Index>(lane_count, factors_.rows() - strip * lane_count);
      for (Index begin = 0; begin < std::ssize(edges); begin += block) {
        const auto some = edges.subspan(begin, std::min(block, std::ssize(edges) - begin));
        weigh(seconds.items_, some, weights_[strip], scratch, sums.data());
        for (Index lane = 0; lane < width; ++lane) {
          Scalar* distance = &out(begin, strip * lane_count + lane);
          for (Index i = 0; i < std::ssize(some); ++i) distance[i] = sums[i][lane];
        }
      }
    }
  }

  SCA_ONCE Matrix<Scalar> gradient(std::span<const Edge> edges, const Matrix<Scalar>& weights,
                                   int threads) const {
    // Each fixed part of the pairs has a sum as wide as the items, so wide items get few parts.
    const Index count = std::ssize(edges);
    const Index work = count * (items_.cells() / items_.rows() + 1);
    const Index parts = std::clamp<Index>(work / (256 * items_.cols()), 1, 16);
    std::vector<Strips<Scalar>> sums(parts);
    parallel_for(parts, threads, [&](Index part) {
      sums[part].zero(weights_.strips(), items_.cols());
      const Index first = count * part / parts;
      const Index end = count * (part + 1) / parts;
      if (alone()) {
        return collect_alone(edges.subspan(first, end - first), weights.data() + first, sums[part]);
      }
      std::array<Lanes<Scalar>, block> by_pair;
      Matrix<Scalar> scratch = make_scratch(items_);
      for (Index strip = 0; strip < weights_.strips(); ++strip) {
        const Index width = std::min<Index>(lane_count, factors_.rows() - strip * lane_count);
        by_pair.fill(Lanes<Scalar>::Zero());
        for (Index begin = first; begin < end; begin += block) {
          const auto some = edges.subspan(begin, std::min(block, end - begin));
          for (Index lane = 0; lane < width; ++lane) {
            const Scalar* weight = &weights(begin, strip * lane_count + lane);
            for (Index i = 0; i < std::ssize(some); ++i) by_pair[i][lane] = weight[i];
          }
          collect(some, by_pair.data(), scratch, sums[part][strip]);
        }
      }
    });
    const Index components = factors_.rows();
    return 2 * ordered_sum(std::move(sums)).matrix(components, components).cwiseProduct(factors_);
  }

 private:
  static constexpr Index block = 64;
  static constexpr Scalar cancellation_limit = 256;  ///< How far rounding may be magnified.

  using Row = Eigen::Map<const Eigen::Array<Scalar, Eigen::Dynamic, 1>>;

  bool alone() const { return factors_.rows() == 1 && items_.dense(); }

  static Row row_of(const Items<Scalar>& items, Index row) {
    return {items.dense()->data() + row * items.cols(), items.cols()};
  }

  SCA_KERNEL void weigh_alone(const Items<Scalar>& seconds, std::span<const Edge> edges,
                              Scalar* distances) const {
    const Row scales(factors_.data(), factors_.size());
    for (const auto [first, second] : edges) {
      *distances++ = ((row_of(items_, first) - row_of(seconds, second)) * scales).square().sum();
    }
  }

  SCA_KERNEL void collect_alone(std::span<const Edge> edges, const Scalar* weights,
                                Strips<Scalar>& sums) const {
    Eigen::Array<Scalar, Eigen::Dynamic, 1> sum;
    sum.setZero(items_.cols());
    for (const auto [first, second] : edges) {
      sum += (row_of(items_, first) - row_of(items_, second)).square() * *weights++;
    }
    for (Index column = 0; column < sum.size(); ++column) sums(0, column) = sum[column];
  }

  /// Room for a block of squared differences, or for one sparse row spread out.
  Matrix<Scalar> make_scratch(const Items<Scalar>& seconds) const {
    return Matrix<Scalar>::Zero(items_.cols(), items_.dense() && seconds.dense() ? block : 1);
  }

  void square_differences(const Items<Scalar>& seconds, std::span<const Edge> edges,
                          Matrix<Scalar>& squares) const {
    for (Index i = 0; i < std::ssize(edges); ++i) {
      squares.col(i) =
          (items_.dense()->row(edges[i].first) - seconds.dense()->row(edges[i].second)).cwiseAbs2();
    }
  }

  /// Calls visit(first, begin, end) for each run of edges that share their first item, with that
  /// item spread out in `u`.
  template <class Visit>
  void for_each_run(std::span<const Edge> edges, Scalar* u, const Visit& visit) const {
    for (Index begin = 0, end = 0; begin < std::ssize(edges); begin = end) {
      const Index first = edges[begin].first;
      while (end < std::ssize(edges) && edges[end].first == first) ++end;
      items_.for_each(first, [&](Index column, Scalar value) { u[column] = value; });
      visit(first, begin, end);
      items_.for_each(first, [&](Index column, Scalar) { u[column] = 0; });
    }
  }

  /// Calls visit(column, square) with terms that sum to each column's (u - v)^2.
  template <class Visit>
  void for_each_square(const Items<Scalar>& seconds, const Edge& edge, Scalar* u,
                       const Visit& visit) const {
    seconds.for_each(edge.second, [&](Index column, Scalar v) {
      const Scalar difference = std::exchange(u[column], 0) - v;
      visit(column, difference * difference);
    });
    items_.for_each(edge.first, [&](Index column, Scalar value) {
      const Scalar unmatched = std::exchange(u[column], value);
      visit(column, unmatched * unmatched);
    });
  }

  SCA_KERNEL void weigh(const Items<Scalar>& seconds, std::span<const Edge> edges,
                        const Lanes<Scalar>* weights, Matrix<Scalar>& scratch,
                        Lanes<Scalar>* sums) const {
    if (scratch.cols() == block) {
      square_differences(seconds, edges, scratch);
      std::fill_n(sums, edges.size(), Lanes<Scalar>::Zero());
      add_product(scratch.data(), scratch.rows(), 1, std::ssize(edges), scratch.rows(), weights,
                  sums);
      return;
    }
    Scalar* u = scratch.data();
    const auto cross_term = [&](const Items<Scalar>& items, Index row) {
      // Sums that take turns hide the latency of an addition.
      Lanes<Scalar> sum = Lanes<Scalar>::Zero();
      Lanes<Scalar> waiting = sum;
      items.for_each(row, [&](Index column, Scalar v) {
        const Lanes<Scalar> next = sum + weights[column] * (v * (v - 2 * u[column]));
        sum = waiting;
        waiting = next;
      });
      return Lanes<Scalar>(sum + waiting);
    };
    for_each_run(edges, u, [&](Index first, Index begin, Index end) {
      const Lanes<Scalar> own = cross_term(items_, first);  // This is -W u^2.
      for (Index i = begin; i < end; ++i) {
        sums[i] = cross_term(seconds, edges[i].second) - own;
        if (least_lane<Scalar>(sums[i] * cancellation_limit + own) >= 0) continue;
        sums[i].setZero();
        for_each_square(seconds, edges[i], u,
                        [&](Index column, Scalar square) { sums[i] += weights[column] * square; });
      }
    });
  }

  SCA_KERNEL void collect(std::span<const Edge> edges, const Lanes<Scalar>* by_pair,
                          Matrix<Scalar>& scratch, Lanes<Scalar>* sums) const {
    if (scratch.cols() == block) {
      square_differences(items_, edges, scratch);
      add_product(scratch.data(), 1, scratch.rows(), scratch.rows(), std::ssize(edges), by_pair,
                  sums);
      return;
    }
    Scalar* u = scratch.data();
    const auto add_cross_term = [&](Index row, const Lanes<Scalar> weight) {
      items_.for_each(
          row, [&](Index column, Scalar v) { sums[column] += weight * (v * (v - 2 * u[column])); });
    };
    for_each_run(edges, u, [&](Index first, Index begin, Index end) {
      Lanes<Scalar> total = Lanes<Scalar>::Zero();
      for (Index i = begin; i < end; ++i) {
        // The mean weight is about 1, but equal rows labelled dissimilar weigh a million.
        if (least_lane<Scalar>(-by_pair[i].abs()) < -cancellation_limit) {
          for_each_square(items_, edges[i], u, [&](Index column, Scalar square) {
            sums[column] += by_pair[i] * square;
          });
          continue;
        }
        add_cross_term(edges[i].second, by_pair[i]);
        total += by_pair[i];
      }
      add_cross_term(first, -total);
    });
  }

  Items<Scalar> items_;
  Matrix<Scalar> factors_;
  Strips<Scalar> weights_;
};

}  // namespace sca::detail
