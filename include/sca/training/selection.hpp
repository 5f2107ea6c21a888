#pragma once

#include <string>
#include <utility>
#include <vector>

#include "sca/training/defaults.hpp"
#include "sca/training/em.hpp"
#include "sca/training/refinement.hpp"
#include "sca/training/start.hpp"
#include "sca/training/surgery.hpp"

namespace sca::detail {

/// Where the standard recipe starts L-BFGS: after two rounds of EM, which cannot train gates.
inline Trial start_trial(const ModelOptions& shape, const Problem& problem,
                         const Refinement& refine, Random random) {
  Likelihood& training = refine.training;
  const Index rank = shape.rank.value_or(default_rank(problem, *shape.components));
  Trial trial{start(training, *shape.components, problem.has_rank ? rank : 0, shape.noisy, random),
              penalties_of(shape)};
  if (*shape.gates) {
    add_gates(training, trial.parameters, random);
  } else {
    run_em({training, trial.penalties, refine.monitor}, LbfgsStep{.iterations = 2}, 2, 0,
           trial.parameters, trial.history);
  }
  centre_log_odds(training, trial.parameters);
  return trial;
}

/// A short search for the options that the user left unset. Each step changes one thing, and is
/// taken only where the best model so far suggests that it could help.
class Selection {
 public:
  Selection(const ModelOptions& options, const Problem& problem, const Refinement& refine,
            const FitOptions& fit)
      : options_(options),
        problem_(problem),
        refine_(refine),
        iterations_(fit.max_iterations),
        random_(fit.seed) {}

  Trial run() {
    const bool validated = refine_.validation != nullptr;
    // With nothing to check against, a component for each 25 items is what is safe.
    const Index most = validated ? max_components : std::max<Index>(problem_.items / 25, 1);
    const int components =
        options_.components.value_or(std::min<Index>(default_components(problem_), most));
    const bool gates = options_.gates.value_or(problem_.groups > 0 && components > 1 && most > 1);
    const double ridge =
        validated && problem_.groups == 0 ? weakest_ridge : default_ridge(problem_);
    best_ = fresh(components, gates, options_.ridge.value_or(ridge), validated ? 0.4 : 0.9);
    if (validated && !options_.ridge) choose_ridge();
    if (validated && !options_.gates) choose_gates();
    if (options_.components || !validated) {
      revive();
    } else {
      choose_components();
    }
    return std::move(best_);
  }

  const std::vector<Candidate>& candidates() const { return candidates_; }

  /// `options` with the shape and ridge of `trial` filled in.
  static ModelOptions describe(ModelOptions options, const Trial& trial) {
    options.components = trial.parameters.components();
    options.rank = trial.parameters.rank();
    options.gates = trial.parameters.gated();
    options.ridge = trial.penalties.ridge;
    return options;
  }

 private:
  int components() const { return static_cast<int>(best_.parameters.components()); }
  bool gated() const { return best_.parameters.gated(); }
  double ridge() const { return best_.penalties.ridge; }
  bool cancelled() const { return refine_.monitor.cancelled(); }

  Trial fresh(int components, bool gates, double ridge, double fraction, bool raced = true) {
    refine_.monitor.begin(std::to_string(components) +
                              (components > 1 ? " components" : " component") +
                              (gates ? " with gates" : ""),
                          fraction);
    ModelOptions shape = options_;
    shape.components = components;
    shape.gates = gates;
    shape.ridge = ridge;
    // Candidates start from the same random numbers, so that they differ less by chance.
    return train(start_trial(shape, problem_, refine_, random_), raced);
  }

  Trial train(Trial trial, bool raced = true) {
    refine_(trial, iterations_, raced ? best_.verdict.loss : Verdict().loss);
    if (refine_.validation) candidates_.push_back({describe(options_, trial), trial.verdict.loss});
    return trial;
  }

  /// Goes on from the best trial, with other parameters.
  Trial train_from(Parameters parameters, bool raced = true) {
    return train(
        {std::move(parameters), best_.penalties, best_.history, best_.iterations, best_.verdict},
        raced);
  }

  bool adopt_if_better(Trial trial, double by = 0) {
    const bool better = trial.verdict.loss < (1 - by) * best_.verdict.loss;
    if (better) best_ = std::move(trial);
    return better;
  }

  /// Takes a simpler model unless it is clearly worse than the `lowest` on the way to it.
  bool adopt_simpler(Trial trial, Verdict& lowest) {
    if (clearly_better(lowest, trial.verdict)) return false;
    best_ = std::move(trial);
    if (best_.verdict.loss < lowest.loss) lowest = best_.verdict;
    return true;
  }

  /// The gap between validation and training, as a share of the loss of knowing nothing.
  double overfit() const { return best_.overfit / problem_.base_loss; }

  /// Whether components that repeat each other are waste. In a model that overfits they average
  /// out each other's noise, and with gates they overlap by design.
  bool may_repeat() const { return !gated() && overfit() < 0.25; }

  /// A model that overfits gets more ridge, first so much that the penalty is about half of the
  /// gap. One that does not gets less.
  void choose_ridge() {
    while (overfit() < 0.03 && ridge() > 3 * weakest_ridge && !cancelled()) {
      if (!adopt_if_better(fresh(components(), gated(), ridge() / 10, 0.7))) return;
    }
    const double guess = 0.5 * best_.overfit / best_.parameters.factors.squaredNorm();
    double next = std::max(3 * ridge(), std::clamp(guess, 1e-4, 0.03));
    Verdict lowest = best_.verdict;
    for (; overfit() > (ridge() > weakest_ridge ? 0.25 : 0.1) && next < 0.3 && !cancelled();
         next *= 3) {
      if (!adopt_simpler(fresh(components(), gated(), next, 0.7), lowest)) return;
    }
  }

  void choose_gates() {
    if (cancelled()) return;
    Trial other = fresh(components(), !gated(), ridge(), 0.8);
    // Gates make a model harder to read, so one that does well without them must gain clearly.
    if (!may_repeat() || clearly_better(other.verdict, best_.verdict))
      adopt_if_better(std::move(other));
  }

  /// Tries one component. Failing that, it removes weak ones and then splits busy ones.
  void choose_components() {
    if (cancelled() ||
        adopt_if_better(fresh(1, options_.gates.value_or(false), ridge(), 0.85, false)))
      return;
    prune();
    const int fewest = components();
    grow();
    if (components() > fewest) prune();
  }

  void grow() {
    refine_.monitor.begin("more components", 0.9);
    while (overfit() < 0.25 && problem_.groups == 0 && components() < 32 && !cancelled() &&
           best_.parameters.factors.size() < parameter_budget) {
      Index busy = 0;
      own_shares(refine_.training, best_.parameters).maxCoeff(&busy);
      Trial more = train_from(with_split_component(best_.parameters, busy, random_));
      if (!clearly_better(more.verdict, best_.verdict) || !adopt_if_better(std::move(more), 0.05))
        return;
    }
  }

  void prune() {
    refine_.monitor.begin("fewer components", 0.9);
    Verdict lowest = best_.verdict;
    while (components() > 1 && !cancelled()) {
      Index weakest = 0;
      const Eigen::VectorXd shares = own_shares(refine_.training, best_.parameters);
      if (shares.minCoeff(&weakest) > (may_repeat() ? 1 : 0.2) * shares.mean()) return;
      if (!adopt_simpler(train_from(without_component(best_.parameters, weakest), false), lowest))
        return;
    }
  }

  /// Where one component is dead and another covers two respects, splitting that one gains.
  /// If it does not, another start gets one chance.
  void revive() {
    bool restarted = false;
    for (int round = 1; round < components() && !cancelled(); ++round) {
      refine_.monitor.begin("reviving a component", 0.9);
      const Eigen::VectorXd shares = own_shares(refine_.training, best_.parameters);
      Index dead = 0;
      Index busy = 0;
      if (shares.minCoeff(&dead) > (may_repeat() ? 0.3 : 0.03) * shares.maxCoeff(&busy)) return;
      const Parameters split = with_split_component(best_.parameters, busy, random_);
      if (adopt_if_better(train_from(without_component(split, dead)), 0.05)) continue;
      if (std::exchange(restarted, true) || cancelled()) return;
      if (!adopt_if_better(fresh(components(), gated(), ridge(), 0.9, false), 0.05)) return;
    }
  }

  ModelOptions options_;
  Problem problem_;
  Refinement refine_;
  int iterations_;
  Random random_;
  Trial best_;
  std::vector<Candidate> candidates_;
};

}  // namespace sca::detail
