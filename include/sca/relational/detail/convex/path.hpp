#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "sca/relational/detail/convex/admm.hpp"
#include "sca/relational/detail/convex/scope.hpp"
#include "sca/relational/detail/tuning/held_cells.hpp"
#include "sca/relational/detail/tuning/ridge_run.hpp"

namespace sca::relational::detail {

/// One convex fit. A small ridge means a high rank and a slow solve, so the search comes down from
/// the ridge that leaves rank 0, in short steps that each start from the last solution.
class ConvexPath {
 public:
  /// This writes the candidates and the certificate into `report`.
  ConvexPath(const Schema& schema, const ModelOptions& chosen, const FitOptions& options,
             Monitor& monitor, FitReport& report)
      : chosen_(chosen), options_(options), monitor_(monitor), report_(report) {
    if (schema.relations()[0].arity() > 2) {
      solver_ = std::make_unique<Admm>(schema, options.threads);
    } else {
      solver_ = std::make_unique<Growth>(schema, *chosen.rank, options);
    }
  }

  /// Ends on `cells`, at `ridge` unless there is a holdout to choose one on.
  RidgeRun run(const std::vector<Cells>& cells, const std::optional<HeldCells>& holdout,
               double ridge) {
    std::optional<RidgeRun> best;
    if (holdout && !chosen_.ridge) {
      best = search(*holdout);
      if (monitor_.cancelled()) return std::move(*best);
      ridge = best->ridge;
    }
    begin_last_run(monitor_);
    solver_->use(cells);
    RidgeRun last = solve(ridge, Certificate::tolerance, report_.certificate.emplace());
    if (holdout) {
      last.validation_loss = best ? best->validation_loss : holdout->loss(last.factors);
    }
    return last;
  }

 private:
  RidgeRun search(const HeldCells& holdout) {
    constexpr double factor = 1.5;
    // Much further down, residuals are too near the rounding of float factors to prove anything.
    constexpr int longest_walk = 18;
    // The gap falls as the error does, but the objective as its square, so this is close enough.
    constexpr double tolerance = 2e-2;
    std::optional<RidgeRun> best;
    Certificate certificate;
    const auto attempt = [&](double ridge) {
      begin_run(monitor_, ridge, report_);
      RidgeRun result = solve(ridge, tolerance, certificate);
      result.validation_loss = holdout.loss(result.factors);
      const double loss = report_.candidates.emplace_back(result).validation_loss;
      if (!best || loss < best->validation_loss) best = std::move(result);
      return loss;
    };
    solver_->use(holdout.training());
    const double critical = solver_->critical_ridge();
    // Values that the mean explains leave no ridge to prefer.
    double ridge = critical > 1e-20 ? std::min(critical, 1e18) : 1;
    double behind = std::numeric_limits<double>::infinity(), here = attempt(ridge);
    for (int steps = 0; steps < longest_walk && !monitor_.cancelled(); ++steps) {
      const double ahead = attempt(ridge / factor);
      // Until the first columns have grown, the loss is all but level.
      const bool level = certificate.ranks[0] <= 1 && ahead < here * (1 + 1e-3);
      if (ahead >= here * (1 - 1e-4) && !level) {
        if (!monitor_.cancelled()) attempt(ridge * std::pow(factor, ahead < behind ? -0.5 : 0.5));
        break;
      }
      behind = std::exchange(here, ahead);
      ridge /= factor;
      report_.ridge_at_limit = steps + 1 == longest_walk;
    }
    return std::move(*best);
  }

  RidgeRun solve(double ridge, double tolerance, Certificate& certificate) {
    const int limit = options_.max_iterations.value_or(2000);
    RidgeRun result{{ridge}};
    auto solution = solver_->solve(ridge, tolerance, [&](double value) {
      result.history.push_back(value);
      monitor_.count_evaluation();
      ++result.iterations;
      return monitor_.proceed(value) && result.iterations < limit;
    });
    certificate = std::move(solution.certificate);
    result.history.back() = certificate.objective;
    result.factors = std::move(solution.factors);
    if (!certificate.closed(tolerance)) result.stop = StopReason::iteration_limit;
    return result;
  }

  const ModelOptions& chosen_;
  const FitOptions& options_;
  Monitor& monitor_;
  FitReport& report_;
  std::unique_ptr<ConvexSolver> solver_;
};

}  // namespace sca::relational::detail
