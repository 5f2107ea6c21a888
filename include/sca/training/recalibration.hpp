#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "sca/training/likelihood.hpp"

namespace sca::detail {

/// `inner`, then `outer`.
inline Calibration compose(const Calibration& outer, const Calibration& inner) {
  return {outer.slope * inner.slope, outer.slope * inner.offset + outer.offset};
}

/// How a model does on pairs that it was not trained on, once its confidence is corrected on them.
/// A model that ranks well but is too sure of itself then gets the credit that it deserves.
struct Verdict {
  Calibration correction{};
  Eigen::ArrayXd losses{};  ///< Of each pair, times its weight.
  double loss = std::numeric_limits<double>::infinity();
};

/// Logistic regression on the log-odds, by Newton's method from `correction`. A prior worth about
/// one pair keeps it finite when the labels are separated.
inline Verdict recalibrate(const Likelihood::Scores& scores, Calibration correction = {}) {
  const Eigen::ArrayXd z = scores.log_odds;
  const Eigen::ArrayXd weights = scores.signed_weights.cwiseAbs();
  const Eigen::ArrayXd signs = scores.signed_weights.cwiseSign();
  const double prior = 0.5;
  Eigen::ArrayXd wrong;
  const auto judge = [&](const Calibration& c, Verdict& verdict) {
    const Eigen::ArrayXd error = -signs * (c.slope * z + c.offset);
    // A gross error counts no further, and so does not pull.
    const Eigen::ArrayXd odds = error.min(gross_error).max(-60).exp();
    wrong = (error < gross_error).select(odds / (1 + odds), 0);
    verdict.correction = c;
    verdict.losses = weights * (1 + odds).log();
    verdict.loss = verdict.losses.mean();
    return verdict.losses.sum() + prior * (c.slope - std::log(c.slope) + c.offset * c.offset / 8);
  };

  // Gross errors give no direction, so start where they are rare.
  const Eigen::ArrayXd start = -signs * (correction.slope * z + correction.offset);
  if (50 * (start > gross_error).count() > z.size()) correction = {1 / (1 + z.abs().mean()), 0};
  Verdict best;
  double value = judge(correction, best);
  for (int iteration = 0; iteration < 30; ++iteration) {
    const auto [slope, offset] = best.correction;
    const Eigen::ArrayXd pull = -signs * weights * wrong;
    const Eigen::ArrayXd curvature = weights * wrong * (1 - wrong);
    const double by_slope = (pull * z).sum() + prior * (1 - 1 / slope);
    const double by_offset = pull.sum() + prior * offset / 4;
    const double a = (curvature * z * z).sum() + prior / (slope * slope);
    const double b = (curvature * z).sum();
    const double c = curvature.sum() + prior / 4;
    const double slope_step = (c * by_slope - b * by_offset) / (a * c - b * b);
    const double offset_step = (a * by_offset - b * by_slope) / (a * c - b * b);
    if (!(slope_step * by_slope + offset_step * by_offset > 1e-4 * value)) break;

    Verdict trial;
    double next = value;
    for (double step = std::min(1.0, 0.8 * slope / std::abs(slope_step));
         next >= value && step > 1e-9; step /= 4) {
      next = judge({slope - step * slope_step, offset - step * offset_step}, trial);
    }
    if (next >= value) break;
    value = next;
    best = std::move(trial);
  }
  return best;
}

/// The map that gives log-odds `from` the mean and the spread of `to`, outliers aside.
inline Calibration match_moments(const Eigen::VectorXd& from, const Eigen::VectorXd& to) {
  const auto moments = [](Eigen::ArrayXd z) {
    const Index tail = z.size() / 100;
    std::sort(z.data(), z.data() + z.size());
    z.head(tail) = z[tail];
    z.tail(tail) = z[z.size() - 1 - tail];
    return std::pair(z.mean(), std::sqrt((z - z.mean()).square().mean()) + 1e-6);
  };
  const auto [from_mean, from_spread] = moments(from);
  const auto [to_mean, to_spread] = moments(to);
  const double slope = to_spread / from_spread;
  return {slope, to_mean - slope * from_mean};
}

/// Whether `a` has the lower loss by more than chance would explain, and by enough to matter.
inline bool clearly_better(const Verdict& a, const Verdict& b) {
  const double gain = b.loss - a.loss;
  const double error =
      (b.losses - a.losses - gain).matrix().norm() / static_cast<double>(a.losses.size());
  return gain > std::max(2 * error, 0.005 * b.loss);
}

}  // namespace sca::detail
