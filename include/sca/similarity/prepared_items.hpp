#pragma once

#include <span>

#include "sca/similarity/metric.hpp"
#include "sca/similarity/parameters.hpp"

namespace sca::detail {

/// All the work that a model does once for each item: the metric's, and the gates.
template <Metric MetricType, class Local>
class PreparedItems {
 public:
  using Scalar = typename MetricType::Scalar;
  using Block = Inference<Scalar, Local>;

  void prepare(const Items<Scalar>& items, const Parameters& parameters, int threads) {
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

  /// Runs `block` on the 16 edges from `begin`, whose distances are those rows of `distances`.
  /// Lanes past the last edge hold finite values of no meaning.
  SCA_FLATTEN void infer(const PreparedItems& seconds, std::span<const Edge> edges,
                         const Matrix<Scalar>& distances, Index begin, Block& block) const {
    for (Index strip = 0; strip < gates_.strips(); ++strip) {
      std::array<Lanes<Scalar>, lane_count> both;
      for (Index i = 0; i < lane_count; ++i) {
        const Edge& edge = edges[std::min(begin + i, std::ssize(edges) - 1)];
        both[i] = gates_[strip][edge.first] * seconds.gates_[strip][edge.second];
      }
      const Index width = std::min<Index>(lane_count, components_ - strip * lane_count);
      for (Index lane = 0; lane < width; ++lane) {
        for (Index i = 0; i < lane_count; ++i)
          block[strip * lane_count + lane].gates[i] = both[i][lane];
      }
    }
    for (Index k = 0; k < components_; ++k) {
      block[k].distance = distances.col(k).template segment<lane_count>(begin);
    }
    block.run();
  }

  /// Calls visit(begin, count) with `block` run on each 16 edges in turn.
  template <class Visit>
  void for_each_block(const PreparedItems& seconds, std::span<const Edge> edges, Block& block,
                      const Visit& visit) const {
    const Index count = std::ssize(edges);
    Matrix<Scalar> distances = Matrix<Scalar>::Zero(padded_size(count), components_);
    kernel_.distances(seconds.kernel_, edges, distances.topRows(count));
    for (Index begin = 0; begin < count; begin += lane_count) {
      infer(seconds, edges, distances, begin, block);
      visit(begin, std::min<Index>(lane_count, count - begin));
    }
  }

  static Index padded_size(Index edges) { return divide_up(edges, lane_count) * lane_count; }

 private:
  typename MetricType::Kernel kernel_;
  Strips<Scalar> gates_;
  Index components_ = 0;
};

}  // namespace sca::detail
