#pragma once

#include <algorithm>
#include <vector>

namespace sca::relational::detail {

/// Turns scores that only rank into log-odds: a rising line through some knots, and on past them.
struct Calibration {
  std::vector<float> scores{}, log_odds{};  ///< Of two or more knots, or of none for no change.

  bool empty() const { return scores.empty(); }

  float operator()(float score) const {
    if (empty()) return score;
    const auto k = std::upper_bound(scores.begin() + 1, scores.end() - 1, score) - scores.begin();
    const float along = (score - scores[k - 1]) / (scores[k] - scores[k - 1]);
    return log_odds[k - 1] + along * (log_odds[k] - log_odds[k - 1]);
  }
};

}  // namespace sca::relational::detail
