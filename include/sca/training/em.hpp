#pragma once

#include <concepts>
#include <vector>

#include "sca/support/lbfgs.hpp"
#include "sca/training/likelihood.hpp"
#include "sca/training/packing.hpp"
#include "sca/training/report.hpp"

namespace sca {
namespace detail {

/// What an M-step lowers: the expected loss under the last E-step, plus the penalties.
struct ExpectedObjective {
  Likelihood& likelihood;
  const Penalties& penalties;
  Monitor& monitor;

  double operator()(const Parameters& parameters, Parameters& gradient) const {
    monitor.count_evaluation();
    const double loss = likelihood.expected_loss(parameters, gradient);
    return loss + metric_penalty(penalties, parameters, &gradient);
  }
};

}  // namespace detail

/// Moves the factors and the biases, and never raises the objective.
template <class Type>
concept MStep = std::invocable<const Type&, const detail::ExpectedObjective&, detail::Parameters&>;

/// The M-step by L-BFGS on the factors L and the biases.
struct LbfgsStep {
  int iterations = 4;

  void operator()(const detail::ExpectedObjective& objective,
                  detail::Parameters& parameters) const {
    using detail::Moving;
    detail::Parameters gradient = parameters;
    const auto function = [&](const Eigen::VectorXd& x, Eigen::VectorXd& by_x) {
      unpack(x, Moving::metrics, parameters);
      const double value = objective(parameters, gradient);
      by_x = pack_gradient(gradient, parameters, Moving::metrics);
      return value;
    };
    Eigen::VectorXd x = pack(parameters, Moving::metrics);
    int done = 0;
    const auto observer = [&](const Eigen::VectorXd&, double) { return ++done < iterations; };
    detail::minimize(function, x, observer, 0.25);
    unpack(x, Moving::metrics, parameters);
  }
};

namespace detail {

/// Runs EM until a round gains less than `tolerance` of the objective. It adds a step to `history`
/// before each round and after the last. A reliability of 1 is the plain OR, and stays 1.
template <MStep Maximize>
StopReason run_em(const ExpectedObjective& objective, const Maximize& maximize, int rounds,
                  double tolerance, Parameters& parameters, std::vector<Step>& history) {
  double previous = std::numeric_limits<double>::infinity();
  for (int round = 0;; ++round) {
    objective.monitor.count_evaluation();
    const Expectation expectation = objective.likelihood.expect(parameters);
    history.push_back({expectation.loss, metric_penalty(objective.penalties, parameters, nullptr)});
    const double value = history.back().loss + history.back().penalty;
    if (round > 0 && !objective.monitor.proceed(expectation.loss)) return StopReason::cancelled;
    if (previous - value < tolerance * value) return StopReason::converged;
    if (round == rounds) return StopReason::iteration_limit;
    previous = value;

    maximize(objective, parameters);
    for (Index k = 0; k < parameters.components(); ++k) {
      double& reliability = parameters.reliabilities[k];
      if (reliability < 1) reliability = std::min(expectation.reliabilities[k], 1 - 1e-12);
    }
  }
}

}  // namespace detail
}  // namespace sca
