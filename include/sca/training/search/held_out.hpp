#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "sca/training/evidence/pair_task.hpp"
#include "sca/training/search/problem.hpp"

namespace sca::detail {

/// What one or more folds say about a kind of model: its gain over plain distance, how to correct
/// its confidence, and where to put its threshold.
class HeldOutScores {
 public:
  explicit HeldOutScores(const Problem& problem) : problem_(problem) {}

  /// `model` was trained on `trained`, among other pairs, and not on `fold`. They are not needed
  /// if the final model will be trained in just the same way, and so be on the same scale.
  void add(Fold fold, const Parameters& model, const Pairs& trained = {}) {
    const Scoring scoring = problem_.scoring(model);
    Part& part = parts_.emplace_back(problem_.task.typical(fold), trained);
    if (!part.pairs.empty()) {
      part.log_odds = scoring.log_odds(part.pairs);
      typical_.pool(score_of(recalibrate(cells_of(part.log_odds), part.pairs, {}), part.pairs));
    }
    if (!trained.empty()) part.trained_log_odds = scoring.log_odds(trained);
    measured_ += problem_.task.measured(fold, scoring);
  }

  /// On pairs like those that the model will score.
  const Score& typical() const { return typical_; }

  /// The task's own measure, as the mean of the folds.
  double measured() const { return measured_ / static_cast<double>(parts_.size()); }

  /// The held-out pairs, and the log-odds that `model` would give them had it not seen them. Pairs
  /// that both it and a fold's model were trained on link the two scales.
  std::pair<Pairs, std::vector<double>> as_scored_by(const Parameters& model) const {
    Pairs pairs;
    std::vector<double> log_odds;
    for (const Part& part : parts_) {
      Eigen::VectorXd now;
      if (!part.trained.empty()) now = problem_.scoring(model).log_odds(part.trained);
      const Calibration link = part.trained.empty()
                                   ? Calibration()
                                   : match_moments(cells_of(part.trained_log_odds), cells_of(now));
      for (const Pair& pair : part.pairs) pairs.add(pair);
      for (const double z : cells_of(part.log_odds))
        log_odds.push_back(link.slope * z + link.offset);
    }
    return {std::move(pairs), std::move(log_odds)};
  }

 private:
  struct Part {
    Pairs pairs;
    Pairs trained;
    Eigen::VectorXd log_odds{};
    Eigen::VectorXd trained_log_odds{};
  };

  const Problem& problem_;
  std::vector<Part> parts_;
  Score typical_;
  double measured_ = 0;
};

}  // namespace sca::detail
