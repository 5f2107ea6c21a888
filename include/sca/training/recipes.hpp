#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "sca/training/holdout.hpp"
#include "sca/training/selection.hpp"
#include "sca/training/supervision.hpp"

namespace sca::detail {

/// One fit, in working coordinates. It knows the metric only through `likelihood_of`.
class Fit {
 public:
  using LikelihoodOf = std::function<std::unique_ptr<Likelihood>(const Pairs&)>;

  Fit(const ModelOptions& model, const FitOptions& options, const Guidance& guidance,
      LikelihoodOf likelihood_of, Monitor& monitor)
      : model_(model),
        options_(options),
        guidance_(guidance),
        likelihood_of_(std::move(likelihood_of)),
        monitor_(monitor) {}

  /// `unmined` is null unless `pairs` were mined. `warm` is the model to go on from, if any.
  std::pair<Parameters, FitReport> run(const Pairs& pairs, const Pairs* unmined, Problem problem,
                                       std::optional<Parameters> warm) {
    const double rate = pairs.base_rate();
    problem.groups = guidance_.groups;
    problem.base_loss = -rate * std::log(rate) - (1 - rate) * std::log1p(-rate);
    problem.pairs = pairs.size();
    Trial trial = model_.recipe == Recipe::paper
                      ? paper(pairs, problem, std::move(warm))
                      : standard(pairs, unmined, problem, std::move(warm));
    drop_features(trial.penalties, trial.parameters);
    report_.stop = monitor_.cancelled() ? StopReason::cancelled : trial.stop;
    report_.chosen = describe(model_, trial);
    report_.history = std::move(trial.history);
    report_.evaluations = monitor_.evaluations();
    return {std::move(trial.parameters), std::move(report_)};
  }

 private:
  Trial paper(const Pairs& pairs, const Problem& problem, std::optional<Parameters> warm) {
    require(!options_.base_rate,
            "the paper's recipe has no calibration, so it cannot take a base_rate");
    require(options_.validation.empty(),
            "the paper's recipe validates nothing, so it cannot take a validation set");
    require(options_.holdout.value_or(Holdout::none) == Holdout::none,
            "the paper's recipe validates nothing, so it cannot take a holdout");
    monitor_.begin("EM", 1);
    const auto training = likelihood_of_(pairs);
    Random random(options_.seed);
    const Index rank = problem.has_rank ? model_.rank.value_or(paper_rank) : 0;
    Trial trial{
        warm ? std::move(*warm) : start(*training, *model_.components, rank, model_.noisy, random),
        penalties_of(model_)};
    trial.stop = run_em({*training, trial.penalties, monitor_}, LbfgsStep(),
                        options_.max_iterations, 1e-4, trial.parameters, trial.history);
    return trial;
  }

  Trial standard(const Pairs& pairs, const Pairs* unmined, const Problem& problem,
                 std::optional<Parameters> warm) {
    // A model that is trained further may have seen any item, so none can be held out from it.
    const Holdout holdout = options_.holdout.value_or(warm ? Holdout::none : guidance_.holdout);
    const bool own_validation = !options_.validation.empty();
    auto division = own_validation ? std::nullopt : divide(pairs, unmined, holdout, options_.seed);
    const Pairs& held_out = division ? division->validation : options_.validation;
    report_.holdout = division ? holdout : own_validation ? Holdout::pairs : Holdout::none;

    auto training = own_validation ? likelihood_of_(outside(held_out, pairs))
                                   : likelihood_of_(division ? division->training : pairs);
    if (division) division->training = thin(division->training, most_validation_pairs);
    const auto validation = held_out.empty() ? nullptr : likelihood_of_(held_out);
    Trial trial;
    if (warm) {
      trial = {std::move(*warm), penalties_of(model_)};
      trial.penalties.ridge = model_.ridge.value_or(default_ridge(problem));
      Refinement{*training, validation.get(), monitor_}(trial, options_.max_iterations);
    } else {
      Selection selection(model_, problem, *training, validation.get(), monitor_, options_);
      trial = selection.run();
      report_.candidates = selection.candidates();
    }

    // Calibration is fitted on the pairs that are most like those to come.
    const bool held_out_sample = division && division->calibration.has_both_labels();
    const Pairs& typical = held_out_sample              ? division->calibration
                           : unmined && !own_validation ? *unmined
                           : validation                 ? held_out
                                                        : pairs;
    const auto true_rate = options_.base_rate ? options_.base_rate : guidance_.base_rate;
    const double shift = true_rate ? logit(*true_rate) - logit(typical.base_rate()) : 0;
    Calibration correction{1, shift};
    if (&typical != &pairs) {
      const Likelihood::Scores scores = likelihood_of_(typical)->scores(trial.parameters);
      correction = compose(correction, recalibrate(scores).correction);
      if (validation && &typical != unmined)
        report_.validation = evaluate(scores, correction, shift);
    }

    if (division && !monitor_.cancelled()) {
      // The correction belongs to the model as it was. Pairs that both were trained on link the
      // two.
      const auto common = likelihood_of_(division->training);
      const Eigen::VectorXd before = common->scores(trial.parameters).log_odds;
      training.reset();
      refit(pairs, problem, trial);
      const Eigen::VectorXd after = common->scores(trial.parameters).log_odds;
      correction = compose(correction, match_moments(after, before));
    }
    trial.parameters.calibration = compose(correction, trial.parameters.calibration);
    return trial;
  }

  /// Trains on the held-out pairs too, for a set time, as nothing now guards against overfitting.
  /// A model that overfits quickly would not forget its first pairs, so it starts again.
  void refit(const Pairs& pairs, const Problem& problem, Trial& trial) {
    monitor_.begin("all pairs", 1);
    const auto training = likelihood_of_(pairs);
    const Refinement refine{*training, nullptr, monitor_};
    const bool again = trial.overfit > heavy_overfit * problem.base_loss && trial.iterations <= 20;
    Trial whole = again ? start_trial(describe(model_, trial), problem, *training, monitor_,
                                      Random(options_.seed))
                        : trial;
    const int iterations =
        again ? trial.iterations : std::clamp<int>(trial.iterations * 3 / 10, 2, 18);
    if (iterations > 0) refine(whole, std::min(iterations, options_.max_iterations));
    if (again && monitor_.cancelled()) return;
    whole.stop = trial.stop;
    trial = std::move(whole);
  }

  /// The pairs are weighted to the true base rate, whose log-odds are `shift` above their own.
  static Evaluation evaluate(const Likelihood::Scores& scores, const Calibration& correction,
                             double shift) {
    Pairs labels;
    for (const double signed_weight : scores.signed_weights) {
      const double weight = std::abs(signed_weight) * sigmoid(signed_weight > 0 ? shift : -shift);
      labels.add(0, 0, signed_weight > 0, weight < 1e-30 ? 0 : weight);
    }
    return {scores.log_odds.array() * correction.slope + correction.offset, labels};
  }

  ModelOptions model_;
  const FitOptions& options_;
  const Guidance& guidance_;
  LikelihoodOf likelihood_of_;
  Monitor& monitor_;
  FitReport report_;
};

}  // namespace sca::detail
