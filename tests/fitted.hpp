#pragma once

#include "similarity/models.hpp"

namespace inputs {

/// The oracle's copy of a model with no encoder.
template <class Metric>
oracle::Model oracle_of(const sca::NoisyOr<Metric>& model) {
  const Index count = std::ssize(model.components());
  const Index gates = model.gated() ? count : 0;
  Index rank = 0;
  for (const auto& part : model.components()) rank = std::max(rank, part.projection().rows());
  sca::Parameters parameters{Eigen::MatrixXd::Zero(count * rank, model.features()),
                             Eigen::VectorXd(count),
                             Eigen::VectorXd(count),
                             Eigen::MatrixXd(gates, model.features()),
                             Eigen::VectorXd(gates),
                             model.calibration()};
  for (Index k = 0; k < count; ++k) {
    const auto& component = model.component(k);
    const Eigen::MatrixXd rows = component.projection().template cast<double>();
    parameters.factor(k).topRows(rows.rows()) = rows;
    parameters.biases[k] = component.bias();
    parameters.reliabilities[k] = component.reliability();
    if (!model.gated()) continue;
    parameters.gate_weights.row(k) = component.gate()->weights;
    parameters.gate_offsets[k] = component.gate()->offset;
  }
  return {parameters, !Metric::has_rank};
}

}  // namespace inputs
