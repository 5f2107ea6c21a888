#pragma once

#include <string>
#include <utility>
#include <vector>

#include "sca/training/refinement.hpp"
#include "sca/training/surgery.hpp"

namespace sca::detail {

/// Gaps between the validation and the training loss, as shares of the loss of knowing nothing.
inline constexpr double no_overfit = 0.03;
inline constexpr double some_overfit = 0.1;
inline constexpr double heavy_overfit = 0.25;

/// A short search for the options that the user left unset. Each step changes one thing, and is
/// taken only where the best model so far suggests that it could help.
class Selection {
 public:
  Selection(const ModelOptions& options, const Problem& problem, Likelihood& training,
            Likelihood* validation, Monitor& monitor, const FitOptions& fit)
      : options_(options),
        problem_(problem),
        training_(training),
        refine_{training, validation, monitor},
        iterations_(fit.max_iterations),
        random_(fit.seed) {}

  Trial run() {
    const bool validated = refine_.validation != nullptr;
    const bool mined = problem_.groups > 0;
    // With nothing to check against, a component for each 25 items is safe.
    const Index most = validated ? max_components : std::max<Index>(problem_.items / 25, 1);
    const int components =
        options_.components.value_or(std::min<Index>(default_components(problem_), most));
    const bool gates = options_.gates.value_or(mined && components > 1 && most > 1);
    const double ridge = validated && !mined ? weakest_ridge : default_ridge(problem_);
    best_ = finish(fresh(components, gates, options_.ridge.value_or(ridge), validated ? 0.4 : 0.9));

    if (validated && !options_.ridge) choose_ridge();
    if (validated && !options_.gates) choose_gates();
    if (validated && !options_.components) {
      choose_components();
    } else {
      revive();
    }
    return std::move(best_);
  }

  const std::vector<Candidate>& candidates() const { return candidates_; }

 private:
  /// A model that does not overfit gets less ridge. One that does gets more: at first so much that
  /// the penalty is about half of the gap.
  void choose_ridge() {
    while (overfit() < no_overfit && ridge() > 3 * weakest_ridge && !cancelled()) {
      if (!adopt_if_better(race(fresh(components(), gated(), ridge() / 10, 0.7)))) return;
    }
    const double guess = 0.5 * best_.overfit / best_.parameters.factors.squaredNorm();
    Verdict lowest = best_.verdict;
    for (double next = std::max(3 * ridge(), std::clamp(guess, 1e-4, 0.03)); next < 0.3;
         next *= 3) {
      if (overfit() < (ridge() > weakest_ridge ? heavy_overfit : some_overfit) || cancelled())
        return;
      if (!adopt_simpler(race(fresh(components(), gated(), next, 0.7)), lowest)) return;
    }
  }

  void choose_gates() {
    if (cancelled()) return;
    Trial other = race(fresh(components(), !gated(), ridge(), 0.8));
    // Gates make a model harder to read, so one that does well without them must gain clearly.
    if (repeats_are_waste() && !clearly_better(other.verdict, best_.verdict)) return;
    adopt_if_better(std::move(other));
  }

  /// Tries one component. Failing that, it removes weak ones and then splits busy ones.
  void choose_components() {
    if (cancelled()) return;
    Trial single = fresh(1, options_.gates.value_or(false), ridge(), 0.85);
    // On mined pairs one component shows at once whether it can keep up.
    if (adopt_if_better(problem_.groups > 0 ? race(single) : finish(single))) return;
    prune();
    const int fewest = components();
    grow();
    if (components() > fewest) prune();
  }

  void prune() {
    refine_.monitor.begin("fewer components", 0.9);
    Verdict lowest = best_.verdict;
    while (components() > 1 && !cancelled()) {
      const Eigen::VectorXd shares = training_.own_shares(best_.parameters);
      Index weakest = 0;
      if (shares.minCoeff(&weakest) > 0.2 * shares.mean() && !repeats_are_waste()) return;
      Trial fewer = finish(changed(without_component(best_.parameters, weakest)));
      if (!adopt_simpler(std::move(fewer), lowest)) return;
    }
  }

  void grow() {
    refine_.monitor.begin("more components", 0.9);
    while (overfit() < heavy_overfit && problem_.groups == 0 && components() < 32 &&
           best_.parameters.factors.size() < parameter_budget && !cancelled()) {
      Index busy = 0;
      training_.own_shares(best_.parameters).maxCoeff(&busy);
      Trial more = race(changed(with_split_component(best_.parameters, busy, random_)));
      if (!clearly_better(more.verdict, best_.verdict)) return;
      if (!adopt_if_better(std::move(more), 0.05)) return;
    }
  }

  /// Where one component is dead and another covers two respects, splitting that one gains.
  /// If it does not, another start gets one chance.
  void revive() {
    bool restarted = false;
    for (int round = 1; round < components() && !cancelled(); ++round) {
      refine_.monitor.begin("reviving a component", 0.9);
      const Eigen::VectorXd shares = training_.own_shares(best_.parameters);
      Index dead = 0;
      Index busy = 0;
      const double alive = (repeats_are_waste() ? 0.3 : 0.03) * shares.maxCoeff(&busy);
      if (shares.minCoeff(&dead) > alive || dead == busy) return;
      const Parameters split = with_split_component(best_.parameters, busy, random_);
      if (adopt_if_better(race(changed(without_component(split, dead))), 0.05)) continue;
      if (std::exchange(restarted, true) || cancelled()) return;
      if (!adopt_if_better(finish(fresh(components(), gated(), ridge(), 0.9)), 0.05)) return;
    }
  }

  int components() const { return static_cast<int>(best_.parameters.components()); }
  bool gated() const { return best_.parameters.gated(); }
  double ridge() const { return best_.penalties.ridge; }
  double overfit() const { return best_.overfit / problem_.base_loss; }
  bool cancelled() const { return refine_.monitor.cancelled(); }

  /// Components that repeat each other average out their noise in a model that overfits, and with
  /// gates they overlap by design.
  bool repeats_are_waste() const { return !gated() && overfit() < heavy_overfit; }

  /// Candidates start from the same random numbers, so that they differ less by chance.
  Trial fresh(int components, bool gates, double ridge, double fraction_at_end) {
    const std::string stage =
        std::to_string(components) + " component" + (components > 1 ? "s" : "");
    refine_.monitor.begin(gates ? stage + " with gates" : stage, fraction_at_end);
    ModelOptions shape = options_;
    shape.components = components;
    shape.gates = gates;
    shape.ridge = ridge;
    return start_trial(shape, problem_, training_, refine_.monitor, random_);
  }

  /// The best trial, with other parameters.
  Trial changed(Parameters parameters) const {
    return {std::move(parameters), best_.penalties, best_.history, best_.iterations, best_.verdict};
  }

  /// Trains to the end, or only while the trial could still catch up with the best.
  Trial finish(Trial trial) { return train(std::move(trial), Verdict().loss); }
  Trial race(Trial trial) { return train(std::move(trial), best_.verdict.loss); }

  Trial train(Trial trial, double rival) {
    refine_(trial, iterations_, rival);
    if (refine_.validation) candidates_.push_back({describe(options_, trial), trial.verdict.loss});
    return trial;
  }

  bool adopt_if_better(Trial trial, double by_share = 0) {
    const bool better = trial.verdict.loss < (1 - by_share) * best_.verdict.loss;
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

  ModelOptions options_;
  Problem problem_;
  Likelihood& training_;
  Refinement refine_;
  int iterations_;
  Random random_;
  Trial best_;
  std::vector<Candidate> candidates_;
};

}  // namespace sca::detail
