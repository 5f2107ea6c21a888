#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <variant>
#include <vector>

#include "sca/training/joint_trainer.hpp"
#include "sca/training/search/problem.hpp"
#include "sca/training/search/surgery.hpp"

namespace sca::detail {

/// Starts and trains components that weigh the views of a table's fields, on some judgements. They
/// have so few parameters that each is trained until it settles, with nothing held out.
class RuleTrainer {
 public:
  RuleTrainer(const Problem& problem, Judgements judgements)
      : problem_(problem),
        schema_(*problem.space.encoder.schema()),
        judgements_(std::move(judgements)),
        likelihood_(problem.kernels.likelihood(problem.space, judgements_)),
        avoidable_(*likelihood_, judgements_) {}

  Likelihood& likelihood() const { return *likelihood_; }
  const Pairs& pairs() const { return pairs_of(judgements_); }
  double count() const { return static_cast<double>(pairs().size()); }

  /// Plain distance, calibrated.
  Trial plain() const {
    Trial trial = start(1, 0, Rung::plain);
    Calibration& calibration = trial.parameters.calibration;
    const Eigen::VectorXd log_odds = likelihood_->log_odds(trial.parameters);
    const auto correct = [&](const auto& kind) {
      return recalibrate(cells_of(log_odds), kind, {}).correction;
    };
    calibration = compose(std::visit(correct, judgements_), calibration);
    return trial;
  }

  /// One component. With few pairs it stays near plain distance.
  Trial fields() {
    Trial trial = start(1, one_spread, Rung::fields);
    trial.restraints.trust = trust_prior / count();
    trial.restraints.expected_views = trial.parameters.view_weights;
    return settled(std::move(trial));
  }

  Trial rules(Index components) {
    Trial trial = start(components, mixture_spread, Rung::rules);
    if (std::holds_alternative<Pairs>(judgements_)) add_floor(pairs(), trial.parameters);
    return settled(std::move(trial), 2 * usual_iterations);
  }

  Trial settled(Trial trial, int iterations = usual_iterations) {
    JointTrainer(avoidable_, std::nullopt, problem_.monitor)(
        trial, std::min(iterations, problem_.options.max_iterations));
    // Only the user's own limit is worth reporting. Ours is where more stops mattering.
    if (trial.stop == StopReason::iteration_limit && iterations < problem_.options.max_iterations)
      trial.stop = StopReason::converged;
    return trial;
  }

  /// Trains the fields that were `chosen`, and if its rung says so, a weight for each word and
  /// value as well. A difference in one may then count for more than its field's share.
  Trial finished(Trial chosen) {
    if (chosen.rung == Rung::plain) return plain();
    Parameters& parameters = chosen.parameters;
    if (chosen.rung == Rung::rules_and_values && !problem_.monitor.cancelled()) {
      parameters.factors.setConstant(parameters.components(), problem_.features(), faint_value);
      // Weights for the words that share a feature would only learn noise.
      parameters.factors.rightCols(Schema::other_words).setZero();
    }
    chosen.restraints.penalties.ridge = ridge();
    Trial trial = settled(std::move(chosen));
    zero_columns(trial.parameters.diagonals(), faint_value * faint_value, trial.parameters);
    return trial;
  }

 private:
  static constexpr int usual_iterations = 100;
  /// The share of its weight that a start spreads over all the views, as no weight can leave 0.
  static constexpr double one_spread = 0.3;
  static constexpr double mixture_spread = 0.8;
  static constexpr double faint_value = 0.1;
  /// In nats for each unit of weight, so that they fade as pairs are added. A word must be seen a
  /// few times to get a weight, and a hundred pairs move the views about half of the way.
  static constexpr double ridge_prior = 0.7;
  static constexpr double trust_prior = 0.5;

  double ridge() const { return problem_.model.ridge.value_or(ridge_prior / count()); }

  /// Plain distance, but for a share of the weight that is spread over all the views. The
  /// components of a mixture each lean on fields of their own.
  Trial start(Index components, double spread, Rung rung) const {
    const double lean = components > 1 ? 1.2 : 0;  // The spread of the logarithm of a weight.
    Random random(problem_.options.seed);
    const std::vector<double> usual = schema_.plain_weights();
    Parameters parameters = blank({components, 0, problem_.model.noisy}, problem_.features());
    parameters.diagonal = true;
    parameters.view_weights.resize(components, std::ssize(usual));
    for (Index k = 0; k < components; ++k) {
      const Eigen::VectorXd leanings = random.normal(schema_.all_text() + 1, 1);
      for (Index view = 0; view < std::ssize(usual); ++view) {
        const double weight = (1 - spread) * usual[view] + spread / double(usual.size());
        const double leaning = lean * leanings[schema_.owner(schema_.views[view].field)];
        parameters.view_weights(k, view) = std::sqrt(weight) * std::exp(leaning);
      }
    }
    set_start_distance(*likelihood_, parameters);
    const Eigen::VectorXd log_odds = likelihood_->log_odds(parameters);
    parameters.calibration.offset = logit(std::clamp(pairs().base_rate(), 1e-9, 1 - 1e-9)) -
                                    median({log_odds.data(), log_odds.data() + log_odds.size()});
    Penalties penalties = penalties_of(problem_.model);
    penalties.ridge = ridge();
    return {.parameters = std::move(parameters), .restraints = {penalties}, .rung = rung};
  }

  const Problem& problem_;
  const Schema& schema_;
  Judgements judgements_;
  std::unique_ptr<Likelihood> likelihood_;
  AvoidableLoss avoidable_;
};

}  // namespace sca::detail
