#pragma once

#include <span>
#include <vector>

#include "sca/similarity/metric.hpp"
#include "sca/support/across_lanes.hpp"

namespace sca::detail {

/// The kernel of FullMetric. Items are projected once, Z = L X', so a pair costs O(K r) rather
/// than O(K r D). On the way back each pair's weight is collected on its two items,
/// H[i] += w (z_i - z_j), and one product finishes the gradient: dL = 2 H X.
template <class Scalar>
class ProjectedKernel {
 public:
  void prepare(const Items<Scalar>& items, const Matrix<Scalar>& factors, Index components,
               int threads) {
    items_ = items;
    components_ = components;
    rank_ = factors.rows() / components;
    items.project(Strips<Scalar>(factors, rank_), projected_, threads);
  }

  SCA_KERNEL void distances(const ProjectedKernel& seconds, std::span<const Edge> edges,
                            Eigen::Ref<Matrix<Scalar>> out) const {
    const Index count = std::ssize(edges);
    const Index whole = count - count % lane_count;
    std::array<Edge, lane_count> last{};
    std::copy(edges.begin() + whole, edges.end(), last.begin());
    // One strip at a time stays in the cache.
    for (Index strip = 0; strip < projected_.strips(); ++strip) {
      const Lanes<Scalar>* us = projected_[strip];
      const Lanes<Scalar>* vs = seconds.projected_[strip];
      const auto sums = [&](const Edge* some) {
        return sum_each<Scalar>(
            [&](int i) { return (us[some[i].first] - vs[some[i].second]).square(); });
      };
      const bool is_first = strip % strips_each() == 0;
      Scalar* distances = out.col(strip / strips_each()).data();
      for (Index at = 0; at < whole; at += lane_count) {
        Eigen::Map<Lanes<Scalar>> total(distances + at);
        const Lanes<Scalar> part = sums(&edges[at]);
        total = is_first ? part : Lanes<Scalar>(total + part);
      }
      if (whole == count) continue;
      const Lanes<Scalar> part = sums(last.data());
      for (Index at = whole; at < count; ++at)
        distances[at] = part[at - whole] + (is_first ? 0 : distances[at]);
    }
  }

  /// The distances of each of `firsts` in turn to `count` consecutive items, `stride` rows apart.
  /// With 16 of those items turned into lanes once, no pair needs a sum across lanes.
  SCA_KERNEL void grid(const ProjectedKernel& seconds, std::span<const Index> firsts, Index begin,
                       Index count, Index stride, Matrix<Scalar>& out) const {
    for (Index strip = 0; strip < projected_.strips(); ++strip) {
      const Lanes<Scalar>* others = seconds.projected_[strip] + begin;
      const bool is_first = strip % strips_each() == 0;
      for (Index at = 0; at < count; at += lane_count) {
        std::array<Lanes<Scalar>, lane_count> turned;
        transpose<Scalar>([&](int i) { return others[std::min(at + i, count - 1)]; },
                          [&](int row, const Lanes<Scalar>& values) { turned[row] = values; });
        Scalar* distances = &out(at, strip / strips_each());
        for (const Index first : firsts) {
          const Lanes<Scalar>& u = projected_[strip][first];
          Eigen::Map<Lanes<Scalar>> total(distances);
          std::array<Lanes<Scalar>, 2> sums{Lanes<Scalar>::Zero(), Lanes<Scalar>::Zero()};
          if (!is_first) sums[0] = total;
          unrolled<lane_count>([&](int row) { sums[row % 2] += (turned[row] - u[row]).square(); });
          total = sums[0] + sums[1];
          distances += stride;
        }
      }
    }
  }

  SCA_ONCE Matrix<Scalar> gradient(std::span<const Edge> edges, const Matrix<Scalar>& weights,
                                   int threads) const {
    // A task sums one strip over one fixed part of the pairs. Each part repeats the final product,
    // so the pairs are split only when the strips are too few to share among threads.
    const Index strips = projected_.strips();
    const Index count = std::ssize(edges);
    const Index parts = std::clamp<Index>(count / (items_.cells() + 1), 1, divide_up(8, strips));
    std::vector<Strips<Scalar>> sums(parts, Strips<Scalar>(strips, items_.cols()));
    parallel_for(strips * parts, threads, [&](Index task) {
      const Index strip = task / parts;
      const Index part = task % parts;
      const Index begin = count * part / parts;
      const Index end = count * (part + 1) / parts;
      Strips<Scalar> collected(1, items_.rows());
      collect(edges.subspan(begin, end - begin), weights.col(strip / strips_each()).data() + begin,
              projected_[strip], collected[0]);
      items_.add_back(collected[0], sums[part][strip]);
    });
    return 2 * ordered_sum(std::move(sums)).matrix(components_ * rank_, rank_);
  }

 private:
  Index strips_each() const { return divide_up(rank_, lane_count); }

  /// Training sorts pairs by their first item, whose row and sum then stay in registers. Four pairs
  /// at a time hide the latency of that sum.
  SCA_KERNEL static void collect(std::span<const Edge> edges, const Scalar* weights,
                                 const Lanes<Scalar>* projected, Lanes<Scalar>* collected) {
    for (std::size_t at = 0; at < edges.size();) {
      const std::int32_t first = edges[at].first;
      const Lanes<Scalar> u = projected[first];
      Lanes<Scalar> sum = Lanes<Scalar>::Zero();
      const auto pull = [&](std::size_t edge) {
        const std::int32_t second = edges[edge].second;
        Lanes<Scalar> force = (u - projected[second]) * weights[edge];
        collected[second] -= force;
        return force;
      };
      for (; at + 3 < edges.size() && edges[at + 3].first == first; at += 4) {
        const Lanes<Scalar> a = pull(at);
        const Lanes<Scalar> b = pull(at + 1);
        const Lanes<Scalar> c = pull(at + 2);
        sum += (a + b) + (c + pull(at + 3));
      }
      for (; at < edges.size() && edges[at].first == first; ++at) sum += pull(at);
      collected[first] += sum;
    }
  }

  Items<Scalar> items_;
  Strips<Scalar> projected_;
  Index components_ = 0;
  Index rank_ = 0;
};

}  // namespace sca::detail
