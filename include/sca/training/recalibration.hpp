#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "sca/training/objective/loss.hpp"

namespace sca::detail {

/// `inner`, then `outer`, which has no floor.
inline Calibration compose(const Calibration& outer, const Calibration& inner) {
  const auto map = [&](double log_odds) { return outer.slope * log_odds + outer.offset; };
  return {outer.slope * inner.slope, map(inner.offset), inner.floor.transform(map)};
}

/// The loss of each judgement once a model's confidence is corrected on them.
struct Recalibrated {
  Calibration correction{};
  std::vector<double> losses{};  ///< For each pair, times its weight.
};

/// Newton's method for a logistic regression on log-odds. A prior worth about one pair keeps it
/// finite when the labels are separated.
class Recalibration {
 public:
  Recalibration(std::span<const double> log_odds, const Pairs& pairs)
      : log_odds_(log_odds),
        pairs_(pairs),
        prior_(0.5 * (pairs.weight(true) + pairs.weight(false)) / double(pairs.size())) {}

  /// The losses under `correction` as it is.
  Recalibrated apply(const Calibration& correction) const { return at(correction).result; }

  Recalibrated fit(Calibration start) const {
    Point best = at(start);
    // Gross errors give no direction, so start where they are rare.
    if (best.gross * 50 > pairs_.size()) {
      double size = 0;
      for (const double z : log_odds_) size += std::abs(z) / double(log_odds_.size());
      best = at({1 / (1 + size), 0});
    }
    constexpr int most_steps = 30;
    for (int steps = 0; steps < most_steps && improve(best);) ++steps;
    return std::move(best.result);
  }

 private:
  /// A step that promises less than this share of the loss is not taken.
  static constexpr double tolerance = 1e-4;

  struct Point {
    Recalibrated result;
    double value, by_slope, by_offset;
    double slope_slope, slope_offset, offset_offset;  ///< The second derivatives.
    Index gross;
  };

  Point at(const Calibration& correction) const {
    const double slope = correction.slope;
    const double offset = correction.offset;
    Point point{{correction, std::vector<double>(log_odds_.size())},
                prior_ * (slope - std::log(slope) + offset * offset / 8),
                prior_ * (1 - 1 / slope),
                prior_ * offset / 4,
                prior_ / (slope * slope),
                0,
                prior_ / 4,
                0};
    for (Index begin = 0; begin < pairs_.size(); begin += lane_count) {
      const Index count = std::min<Index>(lane_count, pairs_.size() - begin);
      Lanes<float> errors = Lanes<float>::Zero();
      for (Index i = 0; i < count; ++i) {
        const double z = slope * log_odds_[begin + i] + offset;
        errors[i] = static_cast<float>(std::min(pairs_[begin + i].similar ? -z : z, gross_error));
      }
      const auto [losses, wrongs] = robust_softplus<float>(errors);
      for (Index i = 0; i < count; ++i) {
        const Pair& pair = pairs_[begin + i];
        point.value += point.result.losses[begin + i] = double{pair.weight} * losses[i];
        // A gross error counts no further, and so does not pull.
        point.gross += errors[i] >= gross_error;
        if (errors[i] >= gross_error) continue;
        const double z = log_odds_[begin + i];
        const double pull = (pair.similar ? -1.0 : 1.0) * pair.weight * wrongs[i];
        const double curvature = std::abs(pull) * (1 - wrongs[i]);
        point.by_slope += pull * z;
        point.by_offset += pull;
        point.slope_slope += curvature * z * z;
        point.slope_offset += curvature * z;
        point.offset_offset += curvature;
      }
    }
    return point;
  }

  bool improve(Point& p) const {
    const double slope = p.result.correction.slope;
    const double offset = p.result.correction.offset;
    const double determinant = p.slope_slope * p.offset_offset - p.slope_offset * p.slope_offset;
    const double slope_step =
        (p.offset_offset * p.by_slope - p.slope_offset * p.by_offset) / determinant;
    const double offset_step =
        (p.slope_slope * p.by_offset - p.slope_offset * p.by_slope) / determinant;
    if (!(slope_step * p.by_slope + offset_step * p.by_offset > tolerance * p.value)) return false;
    // The first step stops short of a slope of 0.
    double step = std::min(1.0, 0.8 * slope / std::abs(slope_step));
    while (step > 1e-9) {
      Point next = at({slope - step * slope_step, offset - step * offset_step});
      step /= 4;
      if (next.value >= p.value) continue;
      p = std::move(next);
      return true;
    }
    return false;
  }

  std::span<const double> log_odds_;
  const Pairs& pairs_;
  double prior_;
};

/// Lists have no offset to correct, and their slope is found by stepping on from `start`.
inline Recalibrated recalibrate(std::span<const double> log_odds, const Lists& lists,
                                const Calibration& start) {
  const double prior = 0.5 * lists.pairs().weight(true) / double(lists.size());
  const auto at = [&](double slope, Recalibrated& result) {
    Vector<float> scaled = Vector<float>::Zero(padded(std::ssize(log_odds)));
    for (Index i = 0; i < std::ssize(log_odds); ++i) scaled[i] = float(slope * log_odds[i]);
    const ListValues<float> listed = rank_lists(lists, scaled);
    result = {{slope, 0}, {listed.values.data(), listed.values.data() + log_odds.size()}};
    double value = prior * (slope - std::log(slope));
    double by_slope = prior * (1 - 1 / slope);
    for (Index i = 0; i < std::ssize(log_odds); ++i) {
      value += listed.values[i];
      by_slope += listed.by_log_odds[i] * log_odds[i];
    }
    return std::pair(value, by_slope);
  };
  Recalibrated best;
  auto [value, by_slope] = at(start.slope, best);
  constexpr double first_stride = 0.08;
  constexpr double least_stride = 0.03;
  for (double stride = first_stride; stride > least_stride;) {
    Recalibrated next;
    const auto found = at(best.correction.slope * std::exp(by_slope > 0 ? -stride : stride), next);
    const bool better = found.first < value;
    stride *= better && found.second * by_slope > 0 ? 2 : 0.35;
    if (!better) continue;
    std::tie(value, by_slope) = found;
    best = std::move(next);
  }
  return best;
}

inline Recalibrated recalibrate(std::span<const double> log_odds, const Pairs& pairs,
                                const Calibration& start) {
  return Recalibration(log_odds, pairs).fit(start);
}

/// The map that gives log-odds `from` the mean and the spread of `to`, outliers aside.
inline Calibration match_moments(std::span<const double> from, std::span<const double> to) {
  const auto moments = [](std::span<const double> values) {
    std::vector<double> z(values.begin(), values.end());
    std::sort(z.begin(), z.end());
    const std::size_t tail = z.size() / 100;
    const double low = z[tail];
    const double high = z[z.size() - 1 - tail];
    double mean = 0;
    double variance = 0;
    for (double& value : z) mean += (value = std::clamp(value, low, high)) / double(z.size());
    for (const double value : z) variance += (value - mean) * (value - mean) / double(z.size());
    return std::pair(mean, std::sqrt(variance) + 1e-6);
  };
  const auto [from_mean, from_spread] = moments(from);
  const auto [to_mean, to_spread] = moments(to);
  const double slope = to_spread / from_spread;
  return {slope, to_mean - slope * from_mean};
}

}  // namespace sca::detail
