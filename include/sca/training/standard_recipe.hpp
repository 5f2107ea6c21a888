#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "sca/training/search/climb.hpp"
#include "sca/training/search/held_out.hpp"

// The steps of the default fit, in working coordinates: choose, check, refit and calibrate.
namespace sca::detail {

/// A model on its way through those steps.
struct Choice {
  Trial trial;
  FitReport report{};
  std::optional<HeldOutScores> held_out{};
  Score first_fold{};
};

inline std::optional<Fold> first_fold(const Task& task) {
  return task.holdout == Holdout::none ? std::nullopt : std::optional<Fold>(0);
}

/// Trains on what was held out too, for a set time, as nothing now guards against overfitting. A
/// model that overfits at once would not forget its first pairs, so it starts again if it can.
inline void refit(const Problem& problem, FoldTrainer& train, Trial& trial,
                  const std::function<Trial()>& restart = {}) {
  constexpr double wide_gap = 0.3;  // As a share of its own loss.
  constexpr int at_once = 20;       // Iterations.
  constexpr double further = 0.3;   // The share of its iterations that it goes on for.
  constexpr double far_more = 2;
  constexpr int fewest = 2;
  constexpr int most = 18;
  // Lists from many items have little more to teach than a sample's, and each pass is costly.
  constexpr double large_growth = 5;
  constexpr int costly_passes = 12;
  constexpr int until_settled = 100;
  if (!train.validates() || !problem.task.refits || problem.monitor.cancelled()) return;
  problem.monitor.begin("all the evidence", 1);
  const auto before = static_cast<double>(train.pairs());
  train.take_everything();
  // With far more pairs than it was chosen on, a model needs less ridge and has more to learn.
  const double growth = static_cast<double>(train.pairs()) / before;
  const bool sampled = growth > far_more && !problem.task.from_labels;
  if (growth > far_more && !problem.model.ridge)
    trial.restraints.penalties.ridge /= growth / far_more;
  const bool again = restart && trial.rung > Rung::weights && !trial.grown &&
                     !problem.task.from_labels && trial.gap > wide_gap * trial.score.loss &&
                     trial.iterations <= at_once;
  Trial whole = again ? restart() : trial;
  const int share = std::clamp(static_cast<int>(further * trial.iterations), fewest, most);
  int iterations = sampled || problem.task.from_labels ? 2 * share : share;
  if (sampled && trial.iterations > at_once) iterations = until_settled;
  if (growth > large_growth && problem.task.from_labels)
    iterations = std::min(iterations, costly_passes);
  if (again) iterations = trial.iterations;
  if (iterations > 0) train.settle(whole, iterations);
  if (again && problem.monitor.cancelled()) return;
  whole.stop = trial.stop;
  trial = std::move(whole);
}

/// Trains a fitted model further, keeping its shape.
inline Choice resume(const Problem& problem, Parameters parameters) {
  FoldTrainer train(problem, first_fold(problem.task), parameters);
  Penalties penalties = penalties_of(problem.model);
  penalties.ridge = problem.model.ridge.value_or(usual_ridge(problem, train));
  const Restraints restraints = restraints_for(penalties, parameters);
  Choice choice{train({std::move(parameters), restraints})};
  if (train.validates()) {
    choice.held_out.emplace(problem).add(0, choice.trial.parameters, train.sample());
  }
  refit(problem, train, choice.trial);
  return choice;
}

/// Whether one fold leaves too much to chance: the items are few, and the loss is not yet known to
/// within this much.
inline bool needs_another_fold(const Task& task, const Score& score) {
  constexpr double precise = 0.01;
  return task.items < few_items && standard_error(score) > precise;
}

/// Whether a model is better than plain distance over all the folds. The task's own measure is
/// noisier than the loss, so only a wide margin in it counts. But a flexible model lowers the loss
/// of mined lists even where labels are noise, so they need a second sign.
inline bool beats(const Task& task, const Score& score, const HeldOutScores& learned,
                  const Score& plain_score, const HeldOutScores& plain) {
  constexpr double defeat = 0.02;
  const double lead = learned.measured() - plain.measured();
  const double error =
      std::sqrt(plain.measured() * (1 - plain.measured()) / double(score.cases.size()));
  return clearly_better(score, plain_score, 1) && lead > -defeat &&
         (!task.from_labels || lead > 2 * error ||
          clearly_better(learned.typical(), plain.typical(), 2));
}

/// Climbs on the first fold. Where items are few, the winner is then tried on other folds too, and
/// gives way to plain distance unless it is better over them all.
inline Choice choose(const Problem& problem) {
  const Task& task = problem.task;
  Rungs rungs(problem, first_fold(task));
  Climb climb(problem, rungs);
  Choice choice{rungs.train.validates() ? climb.run() : climb.unvalidated()};
  choice.report.rung = choice.trial.rung;
  if (!rungs.train.validates()) return choice;
  choice.report.candidates = climb.candidates();

  const Trial& plain = rungs.plain;
  HeldOutScores learned(problem);
  HeldOutScores floor(problem);
  Score score = choice.trial.score;
  Score plain_score = plain.score;
  learned.add(0, choice.trial.parameters, rungs.train.sample());
  floor.add(0, plain.parameters, rungs.train.sample());
  // A mixture can miss its respects on another fold, which must not undo so sure a gain.
  constexpr double beyond_doubt = 5;
  const bool overwhelming = !task.from_labels && clearly_better(score, plain_score, beyond_doubt);
  for (Fold fold = 1; fold < fold_count && !choice.trial.grown && needs_another_fold(task, score);
       ++fold) {
    if (problem.monitor.cancelled() || !task.has(fold)) continue;
    const Rungs other(problem, fold);
    const Trial again = other.repeat(choice.trial);
    learned.add(fold, again.parameters, other.train.sample());
    floor.add(fold, other.plain.parameters, other.train.sample());
    score.pool(again.score);
    plain_score.pool(other.plain.score);
  }
  const bool gives_way =
      !overwhelming && !beats(task, score, learned, plain_score, floor) && climb.allows(plain);
  if (gives_way) choice.trial = plain;
  choice.first_fold = choice.trial.score;
  choice.held_out.emplace(gives_way ? floor : learned);
  choice.report.rung = choice.trial.rung;
  choice.report.gain = {task.measure, choice.held_out->measured(), floor.measured()};
  refit(problem, rungs.train, choice.trial, [&] { return rungs.restart(choice.trial); });
  return choice;
}

/// Corrects the model's confidence on the pairs that are most like those to come, and returns the
/// probability above which a pair is best called similar.
inline double calibrate(const Problem& problem, Choice& choice) {
  const Task& task = problem.task;
  Parameters& parameters = choice.trial.parameters;
  const Scoring scoring = problem.scoring(parameters);
  auto [pairs, log_odds] = choice.held_out ? choice.held_out->as_scored_by(parameters)
                                           : std::pair<Pairs, std::vector<double>>();
  const bool held_out = pairs.has_both_labels();
  if (!held_out) {
    pairs = task.typical({});
    if (!pairs.has_both_labels()) {
      // Comparisons call no pair similar, so the usual pair is given even odds.
      const Eigen::VectorXd compared = scoring.log_odds(pairs_of(task.sample(scoring)));
      parameters.calibration.offset -= median({compared.data(), compared.data() + compared.size()});
      return 0.5;
    }
    const Eigen::VectorXd found = scoring.log_odds(pairs);
    log_odds.assign(found.data(), found.data() + found.size());
  }

  // Training has calibrated the model on far more pairs, so a correction must show its worth.
  const Recalibration recalibration(log_odds, pairs);
  const Score corrected = score_of(recalibration.fit({}), pairs);
  const bool needed =
      task.from_labels ||
      (held_out && clearly_better(corrected, score_of(recalibration.apply({}), pairs), 1));
  Calibration correction = needed ? corrected.correction : Calibration();
  if (task.base_rate) correction.offset += logit(*task.base_rate) - logit(pairs.base_rate());
  parameters.calibration = compose(correction, parameters.calibration);

  for (double& z : log_odds) z = correction.slope * z + correction.offset;
  const Evaluation evaluation(Eigen::VectorXd::Map(log_odds.data(), std::ssize(log_odds)),
                              at_base_rate(pairs, task.base_rate));
  if (held_out) choice.report.validation = evaluation;
  const auto best = evaluation.threshold_for_f1();
  // For true probabilities the best threshold is half of the best F1 (Lipton and others, 2014).
  // That is the steadier estimate where the model is simple enough to be well calibrated.
  return parameters.field_views() > 0 ? best.f1() / 2 : best.probability();
}

/// Pairs, some of them similar, that show what the components are for.
inline Pairs examples(const Problem& problem, const Parameters& parameters) {
  Pairs pairs = problem.task.typical({});
  if (pairs.empty()) pairs = pairs_of(problem.task.sample(problem.scoring(parameters)));
  return pairs;
}

/// The report of a finished fit.
inline FitReport conclude(const Problem& problem, Choice& choice) {
  FitReport report = std::move(choice.report);
  report.stop = problem.monitor.cancelled() ? StopReason::cancelled : choice.trial.stop;
  report.chosen = describe(problem, choice.trial);
  report.holdout = problem.task.holdout;
  report.history = std::move(choice.trial.history);
  report.evaluations = problem.monitor.evaluations();
  report.seconds = problem.monitor.seconds();
  return report;
}

}  // namespace sca::detail
