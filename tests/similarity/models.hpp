#pragma once

#include <optional>
#include <vector>

#include "random_inputs.hpp"
#include "sca/similarity/diagonal_metric.hpp"
#include "sca/similarity/full_metric.hpp"
#include "sca/similarity/noisy_or.hpp"

namespace inputs {

/// The library's model with the oracle's parameters.
template <class Metric>
sca::NoisyOr<Metric> noisy_or(const oracle::Model& model, const sca::Encoder& encoder = {}) {
  using Scalar = typename Metric::Scalar;
  const sca::Parameters& parameters = model.parameters;
  std::vector<sca::Component<Metric>> components;
  for (Index k = 0; k < parameters.components(); ++k) {
    std::optional<sca::Gate> gate;
    if (parameters.gated()) gate = {parameters.gate_weights.row(k), parameters.gate_offsets[k]};
    const Eigen::MatrixXd factor = parameters.factor(k);
    Metric metric(factor.cast<Scalar>());
    if constexpr (sca::ScaledMetric<Metric>) {
      if (parameters.views.rows() == 1) {
        const Eigen::VectorXd scales = parameters.view_weights(k, 0) * parameters.views.row(0);
        metric = Metric(metric.factor(), scales.cast<Scalar>());
      }
    }
    components.emplace_back(metric, parameters.biases[k], parameters.reliabilities[k], gate);
  }
  return sca::NoisyOr<Metric>(components, parameters.calibration, encoder);
}

/// Every row against every row, in the order of a row-major matrix.
inline std::vector<sca::Edge> all_edges(Index items) {
  std::vector<sca::Edge> edges;
  for (int first = 0; first < items; ++first) {
    for (int second = 0; second < items; ++second) edges.push_back({first, second});
  }
  return edges;
}

}  // namespace inputs
