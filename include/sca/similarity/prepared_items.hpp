#pragma once

#include <span>
#include <vector>

#include "sca/similarity/metric.hpp"
#include "sca/similarity/parameters.hpp"
#include "sca/support/across_lanes.hpp"

namespace sca::detail {

/// All the work that a model does once for each item: the metric's, and the gates.
template <Metric MetricType, class Local>
class PreparedItems {
 public:
  using Scalar = typename MetricType::Scalar;
  using Block = Inference<Scalar, Local>;

  SCA_ONCE void prepare(const Items<Scalar>& items, const Parameters& parameters, int threads) {
    components_ = parameters.components();
    kernel_.prepare(items, parameters.factors.cast<Scalar>(), components_, threads);
    if (!parameters.gated()) {
      gates_ = {};
      return;
    }
    items.project(Strips<Scalar>(parameters.gate_weights.cast<Scalar>(), components_), gates_,
                  threads);
    const Strips<Scalar> offsets(parameters.gate_offsets.cast<Scalar>(), components_);
    parallel_ranges(items.rows(), 1024, threads, [&](Index begin, Index count) {
      for (Index strip = 0; strip < gates_.strips(); ++strip) {
        for (Lanes<Scalar>& gate : std::span(gates_[strip] + begin, count)) {
          gate = gate_opening<Scalar>(gate + *offsets[strip]);
        }
      }
    });
  }

  const typename MetricType::Kernel& kernel() const { return kernel_; }

  /// gates()(component, item). It has no strips if the model has no gates.
  const Strips<Scalar>& gates() const { return gates_; }

  /// Runs `block` on the first 16 of `edges`, whose distances start at that `row`. Lanes past the
  /// last edge hold finite values of no meaning.
  SCA_KERNEL void infer(const PreparedItems& seconds, std::span<const Edge> edges,
                        const Matrix<Scalar>& distances, Index row, Block& block) const {
    for (Index strip = 0; strip < gates_.strips(); ++strip) {
      const auto both = [&](Index i) {
        const Edge& edge = edges[std::min(i, std::ssize(edges) - 1)];
        return gates_[strip][edge.first] * seconds.gates_[strip][edge.second];
      };
      transpose<Scalar>(both, [&](int lane, const Lanes<Scalar>& gates) {
        block[strip * lane_count + lane].gates = gates;
      });
    }
    for (Index k = 0; k < components_; ++k) {
      block[k].distance = distances.col(k).template segment<lane_count>(row);
    }
    block.run();
  }

  /// Writes the distances of each of `firsts` to `count` consecutive items, `stride` rows apart.
  SCA_ONCE void grid(const PreparedItems& seconds, std::span<const Index> firsts, Index begin,
                     Index count, Index stride, Matrix<Scalar>& out) const {
    if constexpr (requires { kernel_.grid(kernel_, firsts, begin, count, stride, out); }) {
      kernel_.grid(seconds.kernel_, firsts, begin, count, stride, out);
    } else {
      std::vector<Edge> edges;
      for (const Index first : firsts) {
        for (Index i = 0; i < stride; ++i)
          edges.push_back(edge_of(first, begin + std::min(i, count - 1)));
      }
      kernel_.distances(seconds.kernel_, edges, out.topRows(std::ssize(edges)));
    }
  }

 private:
  typename MetricType::Kernel kernel_;
  Strips<Scalar> gates_;
  Index components_ = 0;
};

}  // namespace sca::detail
