#pragma once

#include <concepts>

#include "sca/support/lbfgs.hpp"
#include "sca/training/objective.hpp"
#include "sca/training/objective/packing.hpp"
#include "sca/training/objective/penalties.hpp"

namespace sca {

/// Moves the factors and the biases, and never raises the expected loss plus the penalties.
template <class Type>
concept MStep = std::invocable<const Type&, ExpectedLoss&, const Penalties&, Parameters&>;

/// The M-step by L-BFGS on the factors L and the biases.
struct LbfgsStep {
  int iterations = 4;

  template <class = void>  // So that it is compiled only if used.
  void operator()(ExpectedLoss& loss, const Penalties& penalties, Parameters& parameters) const {
    using detail::Moving;
    constexpr double first_step = 0.25;  // The last round's optimum is near.
    Parameters gradient = parameters;
    const auto function = [&](const Eigen::VectorXd& x, Eigen::VectorXd& by_x) {
      unpack(x, Moving::metrics, parameters);
      double value = loss(parameters, gradient);
      value += detail::metric_penalty(penalties, parameters, gradient);
      by_x = pack_gradient(gradient, parameters, Moving::metrics);
      return value;
    };
    Eigen::VectorXd x = pack(parameters, Moving::metrics);
    int done = 0;
    const auto observer = [&](const Eigen::VectorXd&, double) { return ++done < iterations; };
    detail::minimize(function, x, observer, first_step);
    unpack(x, Moving::metrics, parameters);
  }
};

}  // namespace sca
