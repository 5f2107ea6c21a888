#pragma once

#include <array>
#include <optional>
#include <vector>

#include "sca/similarity/inference.hpp"
#include "sca/support/across_lanes.hpp"

namespace sca::detail {

/// Tells, for a tenth of the cost of inference, that no pair among 16 can reach some probability.
/// Each component's chance to fire lies under a few straight lines in its distance, and gates only
/// lower it. This needs nothing of the local similarity but that it falls.
template <class Scalar, class Local>
class Ceiling {
 public:
  /// `probability` is the noisy-OR's before calibration, or that of one `component` firing.
  SCA_ONCE void aim_at(const Inference<Scalar, Local>& model, double probability,
                       std::optional<Index> component) {
    if (probability < 1e-20) return;
    wanted_ = static_cast<Scalar>(probability * (1 - 1e-4));
    const double parts = component ? 1 : static_cast<double>(model.size());
    const double negligible = -std::expm1(std::log1p(-std::min(probability, 0.99)) / parts) / 4;
    bounds_.assign(model.size(), {});
    for (Index k = 0; k < model.size(); ++k) {
      if (component.value_or(k) == k)
        bounds_[k] = bound_over(model[k].similarity, model[k].reliability, negligible);
    }
  }

  /// For the 16 pairs whose distances start at that row.
  SCA_KERNEL bool rules_out(const Matrix<Scalar>& distances, Index row) const {
    if (bounds_.empty()) return false;
    Values similar = Values::Zero();
    for (Index k = 0; k < distances.cols(); ++k) {
      const Bound& bound = bounds_[k];
      const Values distance = distances.col(k).template segment<lane_count>(row);
      Values fires = Values::Constant(bound.tail);
      unrolled<lines>(
          [&](int i) { fires = fires.max(distance * bound.slopes[i] + bound.heights[i]); });
      similar += fires.min(Scalar(1)) * (Scalar(1) - similar);
    }
    return least_lane<Scalar>(wanted_ - similar) > 0;
  }

 private:
  using Values = Lanes<Scalar>;
  static constexpr int lines = 3;

  struct Bound {
    std::array<Scalar, lines> heights{};
    std::array<Scalar, lines> slopes{};
    Scalar tail = 0;  ///< Past the last line.
  };

  static Bound bound_over(const Local& local, Scalar reliability, double negligible) {
    const Values steps = Values::LinSpaced(1, lane_count) / lane_count;
    const auto fires = [&](const Values& distances) -> Values {
      return local(distances).probability * reliability;
    };
    Scalar far = 64;
    for (int round = 0; round < 2; ++round) {
      const Index above = (fires(far * steps) > static_cast<Scalar>(negligible)).count();
      far *= steps[std::min<Index>(above, lane_count - 1)];
    }

    // Each line is a chord, raised until it clears every step of a staircase above the curve.
    constexpr Scalar knots[lines + 1] = {0, 0.3, 0.6, 1};
    Bound bound;
    for (int i = 0; i < lines; ++i) {
      const Scalar length = far * (knots[i + 1] - knots[i]);
      const Values ends = far * knots[i] + length * steps;
      const Values tops = fires((ends - length / lane_count).max(Scalar(0)));
      bound.tail = fires(ends)[lane_count - 1];
      bound.slopes[i] = std::min<Scalar>(bound.tail - tops[0], 0) / length;
      bound.heights[i] = (tops - ends * bound.slopes[i]).maxCoeff();
    }
    return bound;
  }

  std::vector<Bound> bounds_;
  Scalar wanted_ = 0;
};

}  // namespace sca::detail
