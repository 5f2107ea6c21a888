#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "sca/training/joint_trainer.hpp"
#include "sca/training/search/problem.hpp"

namespace sca::detail {

/// Trains on all but one fold of a task, and validates on that fold. With no fold it trains on all.
class FoldTrainer {
 public:
  /// `miner` finds each item's neighbours, if the task has any.
  FoldTrainer(const Problem& problem, std::optional<Fold> fold, const Parameters& miner)
      : problem_(problem), fold_(fold) {
    mine(miner);
  }

  void mine(const Parameters& miner) {
    training_.reset();
    miner_ = miner;
    const Judgements judgements = problem_.task.training(fold_, problem_.scoring(miner));
    pairs_ = pairs_of(judgements).size();
    sample_ = thin(pairs_of(judgements), sample_pairs);
    training_ = problem_.kernels.likelihood(problem_.space, judgements);
    avoidable_ = std::make_unique<AvoidableLoss>(*training_, judgements);
    if (fold_) validation_ = validation_under(miner);
  }

  /// Trains on the fold too from now on, with neighbours found as before.
  void take_everything() {
    fold_.reset();
    validation_.reset();
    mine(Parameters(miner_));
  }

  bool validates() const { return fold_.has_value(); }
  Likelihood& training() const { return *training_; }
  Index pairs() const { return pairs_; }
  const Pairs& sample() const { return sample_; }  ///< Of the pairs that it trains on.

  /// Trains for as long as validation gains. See JointTrainer for `rival`.
  Trial operator()(Trial trial, std::optional<double> rival = {}) const {
    JointTrainer(*avoidable_, validation_, problem_.monitor)(trial, problem_.options.max_iterations,
                                                             rival);
    // Neighbours that another model found would hide this one's worst rivals.
    if (fold_ && problem_.task.from_labels) trial.score = score(trial);
    return trial;
  }

  /// Trains with no regard to validation, until the objective settles or `iterations` are done.
  void settle(Trial& trial, int iterations) const {
    JointTrainer(*avoidable_, std::nullopt, problem_.monitor)(
        trial, std::min(iterations, problem_.options.max_iterations));
  }

  Score score(const Trial& trial) const {
    const Parameters& parameters = trial.parameters;
    return problem_.task.from_labels
               ? validation_under(parameters)(parameters, trial.score.correction)
               : (*validation_)(parameters, trial.score.correction);
  }

  /// Moves the calibration's offset so that the mean log-odds are those of the base rate.
  void centre(Parameters& parameters) const {
    constexpr double lowest = -30;
    const Eigen::VectorXd log_odds = problem_.scoring(parameters).log_odds(sample_);
    double sum = 0;
    for (Index i = 0; i < sample_.size(); ++i)
      sum += sample_[i].weight * std::max(log_odds[i], lowest);
    parameters.calibration.offset += logit(std::clamp(sample_.base_rate(), 1e-9, 1 - 1e-9)) -
                                     sum / (sample_.weight(true) + sample_.weight(false));
  }

 private:
  static constexpr Index sample_pairs = 8000;

  Validation validation_under(const Parameters& miner) const {
    Judgements judgements = problem_.task.validation(*fold_, problem_.scoring(miner));
    auto likelihood = problem_.kernels.likelihood(problem_.space, judgements);
    return {std::move(likelihood), std::move(judgements)};
  }

  const Problem& problem_;
  std::optional<Fold> fold_;
  Parameters miner_;
  Index pairs_ = 0;
  Pairs sample_;
  std::unique_ptr<Likelihood> training_;
  std::unique_ptr<Objective> avoidable_;
  std::optional<Validation> validation_;
};

}  // namespace sca::detail
