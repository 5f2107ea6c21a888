#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "sca/support/lbfgs.hpp"
#include "sca/training/objective/packing.hpp"
#include "sca/training/objective/penalties.hpp"
#include "sca/training/report.hpp"
#include "sca/training/validation.hpp"

namespace sca::detail {

/// A model in training.
struct Trial {
  Parameters parameters;
  Restraints restraints{};
  Rung rung = Rung::plain;
  std::vector<Step> history{};
  int iterations = 0;  ///< Of L-BFGS, to reach these parameters.
  Score score{};       ///< Without validation, its loss is the training objective.
  double gap = 0;      ///< How far the validation loss was above the training loss at the end.
  StopReason stop = StopReason::converged;
  /// Whether it grew from a sparse model. A random start would not find its components again, and
  /// its features were chosen on pairs that another fold would hold out.
  bool grown = false;
};

/// L-BFGS on all of a model's parameters at once, which stops when it stops gaining.
class JointTrainer {
 public:
  /// With no validation, training runs until its objective settles.
  JointTrainer(Objective& training, const std::optional<Validation>& validation, Monitor& monitor)
      : training_(training), validation_(validation), monitor_(monitor) {}

  /// Leaves `trial` at the best point seen. It gives up early when it gains too slowly to get
  /// below `rival` in the time that it has already had.
  void operator()(Trial& trial, int iterations, std::optional<double> rival = {}) const {
    Parameters moving = trial.parameters;
    Parameters gradient = moving;
    const bool plain_or = !moving.noisy();
    const auto move_to = [&](const Eigen::VectorXd& x) {
      unpack(x, Moving::everything, moving);
      if (plain_or) moving.reliabilities.setOnes();
    };

    std::vector<Step> history = trial.history;
    std::vector<double> records;  // The best loss so far, at each look.
    Score score{.correction = trial.score.correction};
    const int earlier = trial.iterations;
    int done = 0;
    const auto look = [&](const Step& step) {
      score = validation_ ? (*validation_)(moving, score.correction)
                          : Score{.loss = step.loss + step.penalty};
      if (validation_) trial.gap = score.loss - step.loss;
      if (records.empty() || score.loss < trial.score.loss) {
        trial.parameters = moving;
        trial.score = score;
        trial.history = history;
        trial.iterations = earlier + done;
      }
      records.push_back(trial.score.loss);
    };

    Step best{std::numeric_limits<double>::infinity()};
    const auto function = [&](const Eigen::VectorXd& x, Eigen::VectorXd& by_x) {
      move_to(x);
      monitor_.count_evaluation();
      const Step step = joint_objective(training_, trial.restraints, moving, gradient);
      if (step.loss + step.penalty < best.loss + best.penalty) best = step;
      if (records.empty()) look(history.emplace_back(step));
      by_x = pack_gradient(gradient, moving, Moving::everything);
      return step.loss + step.penalty;
    };

    trial.stop = StopReason::converged;
    const auto observer = [&](const Eigen::VectorXd& x, double) {
      move_to(x);
      history.push_back(best);
      const bool cancelled = !monitor_.proceed(best.loss);
      const bool last = ++done >= iterations;
      if (done % iterations_a_look == 0 || cancelled || last) look(best);
      if (cancelled || last) {
        trial.stop = cancelled ? StopReason::cancelled : StopReason::iteration_limit;
        return false;
      }
      const bool parting =
          validation_ && !rival && moving.components() > 1 && still_parting(history, score);
      if (!stalled(records, rival, parting)) return true;
      trial.stop = validation_ ? StopReason::validation : StopReason::converged;
      return false;
    };

    // A model that has been trained is near an optimum, and takes a shorter first step.
    Eigen::VectorXd x = pack(moving, Moving::everything);
    minimize(function, x, observer, earlier > 0 ? 0.25 : 1);
  }

 private:
  static constexpr int iterations_a_look = 2;

  /// Training stops after this many looks, or a quarter of all so far, that gain less than a share
  /// of the loss. Validation is noisier than the objective, so it asks for more.
  static constexpr Index usual_patience = 4;
  static constexpr Index parting_patience = 20;
  static constexpr double validation_tolerance = 2e-3;
  static constexpr double training_tolerance = 1e-3;

  /// Validation can stall for long while components that started alike are still parting. It is
  /// no sign of overfitting while the training loss is nearly as high, and still falling.
  static bool still_parting(const std::vector<Step>& history, const Score& score) {
    constexpr double nearly_as_high = 0.7;
    const Step& now = history.back();
    const Index window = usual_patience * iterations_a_look;
    const Step& before = history[std::max<Index>(std::ssize(history) - 1 - window, 0)];
    return now.loss > nearly_as_high * score.loss &&
           now.loss + now.penalty < (1 - validation_tolerance) * (before.loss + before.penalty);
  }

  bool stalled(const std::vector<double>& records, std::optional<double> rival,
               bool parting) const {
    const Index looks = std::ssize(records);
    const Index patience = std::max(parting ? parting_patience : usual_patience, looks / 4);
    if (looks <= patience) return false;
    const double gain = records[looks - 1 - patience] - records.back();
    const double tolerance = validation_ ? validation_tolerance : training_tolerance;
    return gain < tolerance * records.back() + 1e-6 ||
           (rival && records.back() - 2 * gain > *rival);
  }

  Objective& training_;
  const std::optional<Validation>& validation_;
  Monitor& monitor_;
};

}  // namespace sca::detail
