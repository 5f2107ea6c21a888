#pragma once

#include <cassert>  // LBFGSpp 0.1 uses assert without including it.
#include <cmath>
#include <exception>
#include <functional>
#include <limits>

#include "sca/support/eigen.hpp"

#include <LBFGS.h>

namespace sca::detail {

/// Returns the value at x and writes the gradient.
using Function = std::function<double(const Eigen::VectorXd& x, Eigen::VectorXd& gradient)>;

/// Sees the best point after each iteration, and returns whether to go on.
using Observer = std::function<bool(const Eigen::VectorXd& x, double value)>;

/// Stands between LBFGSpp and the function. LBFGSpp leaves x at its last trial and reports a
/// failed line search by throwing, so the best point and the caller's exceptions are kept here.
struct Descent {
  struct Stop {};

  const Function& function;
  const Observer& observer;
  double unit;
  Eigen::VectorXd& best;
  double best_value = std::numeric_limits<double>::infinity();
  std::exception_ptr failure = nullptr;

  double operator()(const Eigen::VectorXd& scaled, Eigen::VectorXd& gradient) {
    const Eigen::VectorXd x = scaled * unit;
    const double value = guarded([&] { return function(x, gradient); });
    if (!std::isfinite(value) || !std::isfinite(gradient.squaredNorm())) {
      gradient.setZero();
      return std::numeric_limits<double>::infinity();
    }
    if (value < best_value) {
      best_value = value;
      best = x;
    }
    gradient *= unit;
    return value;
  }

  void end_iteration() {
    if (!guarded([&] { return observer(best, best_value); })) throw Stop{};
  }

  template <class Call>
  std::invoke_result_t<Call> guarded(const Call& call) {
    try {
      return call();
    } catch (...) {
      failure = std::current_exception();
      throw Stop{};
    }
  }
};

/// LBFGSpp calls its line search once an iteration, with arguments that differ between versions.
template <class Scalar>
struct ObservedLineSearch {
  template <class... Arguments>
  static void LineSearch(Descent& descent, Arguments&&... arguments) {
    LBFGSpp::LineSearchBracketing<Scalar>::LineSearch(descent, arguments...);
    descent.end_iteration();
  }
};

/// Moves x to the best point that L-BFGS finds, and returns its value. It runs until `observer`
/// says stop or no step helps. The first step has length `first_step`, a power of two.
template <std::same_as<double> Scalar = double>  // So that it is compiled only if used.
double minimize(const Function& function, Eigen::VectorXd& x, const Observer& observer,
                double first_step = 1) {
  LBFGSpp::LBFGSParam<Scalar> settings;
  settings.m = 8;
  settings.epsilon = 1e-12;
  settings.epsilon_rel = 0;
  settings.max_linesearch = 12;
  // The Wolfe condition keeps the curvature positive, which LBFGSpp 0.1 does not check.
  settings.linesearch = LBFGSpp::LBFGS_LINESEARCH_BACKTRACKING_WOLFE;

  Eigen::VectorXd scaled = x / first_step;
  Descent descent{function, observer, first_step, x};
  try {
    double value = 0;
    LBFGSpp::LBFGSSolver<Scalar, ObservedLineSearch>(settings).minimize(descent, scaled, value);
  } catch (const Descent::Stop&) {
    if (descent.failure) std::rethrow_exception(descent.failure);
  } catch (const std::runtime_error&) {  // No step helps: rounding has been reached.
    return descent.best_value;
  } catch (const std::logic_error&) {  // Rounding has spoilt the direction.
    return descent.best_value;
  }
  return descent.best_value;
}

}  // namespace sca::detail
