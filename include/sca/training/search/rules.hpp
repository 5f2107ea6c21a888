#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sca/training/search/climb.hpp"

namespace sca::detail {

/// The climb for a table, on one fold. A component that weighs views of the fields is an AND of
/// those fields, so a mixture is an OR of rules.
class RuleClimb {
 public:
  RuleClimb(const Problem& problem, std::optional<Fold> fold)
      : train(problem, fold, plain_distance(problem.space)),
        problem_(problem),
        schema_(*problem.space.encoder.schema()) {
    begin(Rung::plain);
    plain = start(1, 0, Rung::plain);
    const Eigen::VectorXd log_odds = problem.scoring(plain.parameters).log_odds(train.sample());
    if (problem.task.measure != Measure::in_order) {
      plain.parameters.calibration =
          compose(recalibrate(cells_of(log_odds), train.sample(), {}).correction,
                  plain.parameters.calibration);
    }
    if (fold) plain.score = train.score(plain);
  }

  FoldTrainer train;
  Trial plain;
  std::vector<Candidate> candidates;

  Trial run() {
    const Index asked = problem_.model.components.value_or(0);
    if (!train.validates()) return asked > 1 ? rules(asked) : fields();
    offer(plain, 1);
    offer(fields(), 0);
    if (asked != 1 && begin(Rung::rules)) offer(rules(std::max(asked, spare_rules)), T("rerr",0));
    if (leader_.rung != Rung::plain) leader_ = pruned(leader_);
    if (problem_.kernels.has_weights && leader_.rung != Rung::plain &&
        begin(Rung::rules_and_values)) {
      // Words gain more than a fold shows, as its records are all new, and each has its own.
      Trial values = train(with_values(leader_));
      const bool has_words = schema_.text_fields() > 0;
      offer(std::move(values), has_words ? std::nullopt : std::optional(2.0));
    }
    return leader_;
  }

  /// Trains the fields that `like` chose until they settle. It forgets what it learned of words.
  Trial settled(Trial like) const {
    if (like.rung == Rung::plain) return plain;
    if (like.rung == Rung::rules_and_values) like = with_values(std::move(like));
    like.restraints.penalties.ridge = ridge();
    train.settle(like, settling_iterations);
    return like;
  }

 private:
  static constexpr Index spare_rules = 8;
  static constexpr int settling_iterations = 60;
  /// The share of its weight that a start spreads over all the views, as no weight can leave 0.
  static constexpr double one_spread = 0.3;
  static constexpr double mixture_spread = 0.8;
  static constexpr double faint_value = 0.1;
  /// In nats for each unit of weight, so that they fade as pairs are added. A word must be seen a
  /// few times to get a weight, and a hundred pairs move the views about half of the way.
  static constexpr double ridge_prior = 0.7;
  static constexpr double trust_prior = 0.5;

  double pairs() const { return static_cast<double>(train.pairs()); }

  double ridge() const { return problem_.model.ridge.value_or(ridge_prior / pairs()); }

  /// Plain distance, but for a share of the weight that is spread over all the views. The
  /// components of a mixture each lean on fields of their own.
  Trial start(Index components, double spread, Rung rung) const {
    constexpr double lean = 1.2;
    Random random(problem_.options.seed);
    const std::vector<double> usual = schema_.plain_weights();
    Parameters parameters = blank({components, 0, problem_.model.noisy}, problem_.features());
    parameters.diagonal = true;
    parameters.view_weights.resize(components, std::ssize(usual));
    for (Index k = 0; k < components; ++k) {
      const Eigen::VectorXd leanings = random.normal(schema_.all_text() + 1, 1);
      for (Index view = 0; view < std::ssize(usual); ++view) {
        const double weight = (1 - spread) * usual[view] + spread / double(usual.size());
        const double leaning =
            components > 1 ? lean * leanings[schema_.owner(schema_.views[view].field)] : 0;
        parameters.view_weights(k, view) = std::sqrt(weight) * std::exp(leaning);
      }
    }
    set_start_distance(train.training(), parameters);
    train.centre(parameters);
    Penalties penalties = penalties_of(problem_.model);
    penalties.ridge = ridge();
    return {.parameters = std::move(parameters), .restraints = {penalties}, .rung = rung};
  }

  /// With few pairs it stays near its start.
  Trial fields() const {
    Trial trial = start(1, one_spread, Rung::fields);
    trial.restraints.trust = trust_prior / pairs();
    trial.restraints.expected_views = trial.parameters.view_weights;
    return begin(Rung::fields) ? train(std::move(trial)) : trial;
  }

  Trial rules(Index components) const {
    return train(start(components, mixture_spread, Rung::rules));
  }

  /// A difference in one word or value may then count for more than its field's share.
  Trial with_values(Trial trial) const {
    Parameters& parameters = trial.parameters;
    parameters.factors.setConstant(parameters.components(), problem_.features(), faint_value);
    // Weights for the words that share a feature would only learn noise.
    if (schema_.text_fields() > 0) parameters.factors.rightCols(Schema::other_words).setZero();
    trial.rung = Rung::rules_and_values;
    trial.iterations = 0;
    return trial;
  }

  Trial pruned(Trial trial) const {
    const std::optional<int> asked = problem_.model.components;
    trial.restraints.trust = 0;
    Pruning pruning(problem_, train, std::move(trial), plain.score.loss);
    if (asked) {
      pruning.resize(*asked);
    } else {
      pruning.drop_components();
      if (pruning.grow(max_components)) pruning.drop_components();
    }
    pruning.drop_fields(schema_);
    trial = std::move(pruning).result();
    if (trial.parameters.components() == 1) trial.rung = Rung::fields;
    return trial;
  }

  /// A trial takes the lead if it is better by so many standard `errors`, or with none given, if it
  /// is not clearly worse.
  void offer(Trial trial, std::optional<double> errors) {
    candidates.push_back({describe(problem_, trial), trial.score.loss, trial.rung});
    const int asked = problem_.model.components.value_or(0);
    if (trial.rung == Rung::plain || (asked > 0 && leader_.parameters.components() != asked) ||
        (errors ? clearly_better(trial.score, leader_.score, *errors)
                : !clearly_better(leader_.score, trial.score, 1))) {
      leader_ = std::move(trial);
    }
  }

  bool begin(Rung rung) const {
    constexpr double steps = 5;
    const int step = std::max(std::to_underlying(rung) - std::to_underlying(Rung::gates), 0);
    problem_.monitor.begin(std::string(to_string(rung)), (step + 1) / steps);
    return !problem_.monitor.cancelled();
  }

  const Problem& problem_;
  const Schema& schema_;
  Trial leader_;
};

}  // namespace sca::detail
