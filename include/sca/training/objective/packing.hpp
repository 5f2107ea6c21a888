#pragma once

#include <cmath>

#include "sca/similarity/parameters.hpp"

// Maps parameters to the unconstrained vector that L-BFGS moves.
namespace sca::detail {

enum class Moving {
  metrics,     ///< Factors, weights of views and biases: the M-step.
  everything,  ///< Also reliabilities, gates and calibration.
};

/// Calls visit(position, values, count) for the runs of numbers that move, and returns their total.
template <class ParametersType, class Visit>
Index for_each_run(ParametersType& parameters, Moving moving, const Visit& visit) {
  Index position = 0;
  const auto run = [&](auto* values, Index count) {
    visit(position, values, count);
    position += count;
  };
  run(parameters.factors.data(), parameters.factors.size());
  run(parameters.view_weights.data(), parameters.view_weights.size());
  run(parameters.biases.data(), parameters.biases.size());
  if (moving == Moving::everything) {
    run(parameters.reliabilities.data(), parameters.reliabilities.size());
    run(parameters.gate_weights.data(), parameters.gate_weights.size());
    run(parameters.gate_offsets.data(), parameters.gate_offsets.size());
    run(&parameters.calibration.slope, 1);
    run(&parameters.calibration.offset, 1);
    if (parameters.calibration.floor) run(&*parameters.calibration.floor, 1);
  }
  return position;
}

inline Eigen::VectorXd flatten(const Parameters& parameters, Moving moving) {
  Eigen::VectorXd x(for_each_run(parameters, moving, [](Index, const double*, Index) {}));
  for_each_run(parameters, moving, [&](Index position, const double* values, Index count) {
    std::copy_n(values, count, x.data() + position);
  });
  return x;
}

inline void unflatten(const Eigen::VectorXd& x, Moving moving, Parameters& parameters) {
  for_each_run(parameters, moving, [&](Index position, double* values, Index count) {
    std::copy_n(x.data() + position, count, values);
  });
}

/// Limits are pulled in by rounding's width, as they map to infinity.
inline Eigen::VectorXd pack(Parameters parameters, Moving moving) {
  for (double& bias : cells_of(parameters.biases)) {
    bias = bias_limit * std::atanh(std::clamp(bias / bias_limit, -1 + 1e-15, 1 - 1e-15));
  }
  for (double& tau : cells_of(parameters.reliabilities))
    tau = logit(std::clamp(tau, 1e-12, 1 - 1e-12));
  parameters.calibration.slope = std::log(parameters.calibration.slope);
  return flatten(parameters, moving);
}

inline void unpack(const Eigen::VectorXd& x, Moving moving, Parameters& parameters) {
  unflatten(x, moving, parameters);
  for (double& bias : cells_of(parameters.biases)) bias = bias_limit * std::tanh(bias / bias_limit);
  if (moving == Moving::everything) {
    for (double& tau : cells_of(parameters.reliabilities)) tau = sigmoid(tau);
    parameters.calibration.slope = std::exp(parameters.calibration.slope);
  }
}

/// The chain rule through unpack, which is applied to `gradient` itself too.
inline Eigen::VectorXd pack_gradient(Parameters& gradient, const Parameters& at, Moving moving) {
  for (Index k = 0; k < at.components(); ++k) {
    gradient.biases[k] *= 1 - at.biases[k] * at.biases[k] / (bias_limit * bias_limit);
    gradient.reliabilities[k] *= at.reliabilities[k] * (1 - at.reliabilities[k]);
  }
  gradient.calibration.slope *= at.calibration.slope;
  return flatten(gradient, moving);
}

}  // namespace sca::detail
