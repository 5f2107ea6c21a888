#pragma once

#include <span>
#include <vector>

#include "sca/similarity/metric.hpp"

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

  SCA_FLATTEN void distances(const ProjectedKernel& seconds, std::span<const Edge> edges,
                             Eigen::Ref<Matrix<Scalar>> out) const {
    const Index first_step = projected_.columns();
    const Index second_step = seconds.projected_.columns();
    const Index depth = strips_each();
    for (Index component = 0; component < components_; ++component) {
      const Lanes<Scalar>* firsts = projected_[component * depth];
      const Lanes<Scalar>* others = seconds.projected_[component * depth];
      Scalar* distance = out.col(component).data();
      for (const Edge& edge : edges) {
        const Lanes<Scalar>* u = firsts + edge.first;
        const Lanes<Scalar>* v = others + edge.second;
        Lanes<Scalar> squares = (*u - *v).square();
        for (Index strip = 1; strip < depth; ++strip) {
          squares += (u[strip * first_step] - v[strip * second_step]).square();
        }
        *distance++ = squares.sum();
      }
    }
  }

  Matrix<Scalar> gradient(std::span<const Edge> edges, const Matrix<Scalar>& weights,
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

  /// Training sorts pairs by their first item, whose row and sum then stay in registers.
  SCA_FLATTEN static void collect(std::span<const Edge> edges, const Scalar* weights,
                                  const Lanes<Scalar>* projected, Lanes<Scalar>* collected) {
    for (std::size_t at = 0; at < edges.size();) {
      const std::int32_t first = edges[at].first;
      const Lanes<Scalar> u = projected[first];
      Lanes<Scalar> sum = Lanes<Scalar>::Zero();
      for (; at < edges.size() && edges[at].first == first; ++at) {
        const std::int32_t second = edges[at].second;
        const Lanes<Scalar> pull = (u - projected[second]) * weights[at];
        sum += pull;
        collected[second] -= pull;
      }
      collected[first] += sum;
    }
  }

  Items<Scalar> items_;
  Strips<Scalar> projected_;
  Index components_ = 0;
  Index rank_ = 0;
};

}  // namespace sca::detail
