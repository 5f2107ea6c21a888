#pragma once

#include <vector>

#include "sca/training/defaults.hpp"
#include "sca/training/em.hpp"
#include "sca/training/recalibration.hpp"
#include "sca/training/start.hpp"

namespace sca::detail {

/// A model in training.
struct Trial {
  Parameters parameters;
  Penalties penalties;
  std::vector<Step> history{};
  int iterations = 0;  ///< Of L-BFGS, to reach these parameters.
  Verdict verdict{};   ///< Without validation, its loss is the training objective.
  double overfit = 0;  ///< How far the validation loss was above the training loss at the end.
  StopReason stop = StopReason::converged;
};

/// `options` with the shape and ridge of `trial` filled in.
inline ModelOptions describe(ModelOptions options, const Trial& trial) {
  options.components = trial.parameters.components();
  options.rank = trial.parameters.rank();
  options.gates = trial.parameters.gated();
  options.ridge = trial.penalties.ridge;
  return options;
}

/// Where the standard recipe starts L-BFGS: after two rounds of EM. Those are left out with gates,
/// which EM cannot train, and with outliers, which would rule its exact loss.
inline Trial start_trial(const ModelOptions& shape, const Problem& problem, Likelihood& training,
                         Monitor& monitor, Random random) {
  const Index rank = shape.rank.value_or(default_rank(problem, *shape.components));
  Trial trial{start(training, *shape.components, problem.has_rank ? rank : 0, shape.noisy, random),
              penalties_of(shape)};
  if (*shape.gates) {
    add_gates(training, trial.parameters, random);
  } else if (training.mean_distances(trial.parameters, 1e30).maxCoeff() < 1.2 * start_distance) {
    run_em({training, trial.penalties, monitor}, LbfgsStep{.iterations = 2}, 2, 0, trial.parameters,
           trial.history);
  }
  centre_log_odds(training, trial.parameters);
  return trial;
}

}  // namespace sca::detail
