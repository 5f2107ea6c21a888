#pragma once

#include <vector>

#include "sca/support/lbfgs.hpp"
#include "sca/training/packing.hpp"
#include "sca/training/trial.hpp"

namespace sca::detail {

/// L-BFGS on all of a model's parameters at once, against the marginal likelihood.
struct Refinement {
  Loss& training;
  Likelihood* validation;  ///< If null, training runs until its objective settles.
  Monitor& monitor;

  /// Leaves `trial` at the best point seen. It gives up early when it gains too slowly to get
  /// below `rival` in the time that it has already had.
  void operator()(Trial& trial, int iterations,
                  double rival = std::numeric_limits<double>::infinity()) const {
    Parameters moving = trial.parameters;
    Parameters gradient = moving;
    const bool plain_or = moving.reliabilities.minCoeff() == 1;
    const auto move_to = [&](const Eigen::VectorXd& x) {
      unpack(x, Moving::everything, moving);
      if (plain_or) moving.reliabilities.setOnes();
    };

    std::vector<Step> history = trial.history;
    std::vector<double> records;  // The best loss so far, at each look.
    Verdict verdict = trial.verdict;
    const int earlier = trial.iterations;
    int done = 0;
    const auto look = [&](const Step& step) {
      if (validation) {
        verdict = recalibrate(validation->scores(moving), verdict.correction);
        trial.overfit = verdict.loss - step.loss;
      } else {
        verdict = {.loss = step.loss + step.penalty};
      }
      if (records.empty() || verdict.loss < trial.verdict.loss) {
        trial.parameters = moving;
        trial.verdict = verdict;
        trial.history = history;
        trial.iterations = earlier + done;
      }
      records.push_back(trial.verdict.loss);
    };

    const auto function = [&](const Eigen::VectorXd& x, Eigen::VectorXd& by_x) {
      move_to(x);
      monitor.count_evaluation();
      const Step step{training.loss(moving, &gradient),
                      joint_penalty(trial.penalties, moving, &gradient)};
      if (records.empty()) {
        history.push_back(step);
        look(step);
      }
      by_x = pack_gradient(gradient, moving, Moving::everything);
      return step.loss + step.penalty;
    };

    trial.stop = StopReason::converged;
    const auto observer = [&](const Eigen::VectorXd& x, double value) {
      move_to(x);
      const double penalty = joint_penalty(trial.penalties, moving, nullptr);
      history.push_back({value - penalty, penalty});
      const bool cancelled = !monitor.proceed(history.back().loss);
      const bool last = ++done >= iterations;
      if (done % 2 == 0 || cancelled || last) look(history.back());
      if (cancelled || last) {
        trial.stop = cancelled ? StopReason::cancelled : StopReason::iteration_limit;
        return false;
      }
      if (!stalled(records, rival, validation && still_learning(history, verdict))) return true;
      trial.stop = validation ? StopReason::validation : StopReason::converged;
      return false;
    };

    Eigen::VectorXd x = pack(moving, Moving::everything);
    minimize(function, x, observer, earlier > 0 ? 0.25 : 1);
  }

 private:
  /// Validation can stall for long while components that started alike are still parting. It is
  /// no sign of overfitting while the training loss is nearly as high, and still falling.
  static bool still_learning(const std::vector<Step>& history, const Verdict& verdict) {
    const Step& now = history.back();
    const Step& before = history[std::max<Index>(std::ssize(history) - 9, 0)];
    return now.loss > 0.7 * verdict.loss &&
           now.loss + now.penalty < 0.998 * (before.loss + before.penalty);
  }

  bool stalled(const std::vector<double>& records, double rival, bool patient) const {
    const Index looks = std::ssize(records);
    const Index patience = std::max<Index>(patient && std::isinf(rival) ? 20 : 4, looks / 4);
    if (looks <= patience) return false;
    const double gain = records[looks - 1 - patience] - records.back();
    return gain < (validation ? 2e-3 : 1e-3) * records.back() + 1e-6 ||
           records.back() - 2 * gain > rival;
  }
};

}  // namespace sca::detail
