#pragma once

#include "similarity/models.hpp"

namespace inputs {

/// The oracle's copy of a model whose components have one rank.
template <class Metric>
oracle::Model oracle_of(const sca::NoisyOr<Metric>& model) {
  const Index count = std::ssize(model.components());
  const Index gates = model.gated() ? count : 0;
  sca::detail::Parameters parameters{
      Eigen::MatrixXd(count * model.component(0).projection().rows(), model.features()),
      Eigen::VectorXd(count),
      Eigen::VectorXd(count),
      Eigen::MatrixXd(gates, model.features()),
      Eigen::VectorXd(gates),
      model.calibration()};
  for (Index k = 0; k < count; ++k) {
    const auto& component = model.component(k);
    parameters.factor(k) = component.projection().template cast<double>();
    parameters.biases[k] = component.bias();
    parameters.reliabilities[k] = component.reliability();
    if (!model.gated()) continue;
    parameters.gate_weights.row(k) = component.gate()->weights;
    parameters.gate_offsets[k] = component.gate()->offset;
  }
  return {parameters, !Metric::has_rank};
}

}  // namespace inputs
