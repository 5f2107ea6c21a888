#pragma once

#include <algorithm>
#include <cmath>

#include "sca/relational/detail/objective/objective.hpp"

// The lower bound of both convex models. Each loss lies over its tangent, so a model that swaps
// the losses for tangents has a smaller optimum. That optimum is finite, and known, if the slopes
// of each relation with a mean sum to zero and are too small to pay for any low-rank term.
namespace sca::relational::detail {

/// The first two derivatives of a loss, or of a sum of losses.
struct Derivatives {
  double slope = 0, curvature = 0;

  static Derivatives of(Loss loss, double score, double value) {
    if (loss == Loss::gaussian) return {score - value, 1};
    const double p = sigmoid(score);
    if (loss == Loss::bernoulli || value == 0) return {p - value, p * (1 - p)};
    const double ratio = score < far_below ? 1 : p / softplus(score);
    return {p - value * ratio, (p - value * ratio) * (1 - p) + value * ratio * ratio};
  }

  /// Newton's step from `score`, cut short where the curvature may change too much on the way.
  double step(Loss loss, double score) const {
    const double whole = slope == 0 ? 0 : -slope / std::max(curvature, 1e-300);
    const double reach = std::max(1.0, std::abs(score) / 2);
    return loss == Loss::gaussian ? whole : std::clamp(whole, -reach, reach);
  }
};

/// For each of the `entities` of a mode, the sum of `values` over its cells.
inline Eigen::VectorXd sums_by_entity(const Cells& cells, int mode, Index entities,
                                      const Eigen::VectorXd& values) {
  Eigen::VectorXd sums = Eigen::VectorXd::Zero(entities);
  for (Index e = 0; e < cells.size(); ++e) sums[cells[e][mode]] += values[e];
  return sums;
}

/// The scores of a relation's unlisted Gaussian zeros.
struct ZeroScores {
  double count = 0, sum = 0, squares = 0;
};

inline double precise_loss(const Relation& relation, const Cells& cells,
                           const Eigen::VectorXd& scores, const ZeroScores& zeros = {}) {
  double sum = zeros.squares / 2;
  for (Index e = 0; e < cells.size(); ++e) {
    sum += cells.weights[e] * loss_of(relation.loss, scores[e], cells.values[e]);
  }
  return relation.weight * sum;
}

/// The bound that tangents give once their slopes are scaled down by a share from 0 to 1.
class Dual {
 public:
  struct Tangents {
    Eigen::VectorXd slopes;  ///< Weighted, for each listed cell.
    double shift = 0;        ///< They touch at the scores plus this, where they sum to zero.
  };

  Tangents add(const Relation& relation, const Cells& cells, const Eigen::VectorXd& scores,
               const ZeroScores& zeros = {}) {
    constexpr int most_steps = 40;
    Tangents found{Eigen::VectorXd(cells.size())};
    double& shift = found.shift;
    for (int step = 0;; ++step) {
      Derivatives sum{zeros.sum + zeros.count * shift, zeros.count};
      double size = std::abs(sum.slope);
      for (Index e = 0; e < cells.size(); ++e) {
        const auto cell = Derivatives::of(relation.loss, scores[e] + shift, cells.values[e]);
        found.slopes[e] = relation.weight * cells.weights[e] * cell.slope;
        sum.slope += cells.weights[e] * cell.slope;
        sum.curvature += cells.weights[e] * cell.curvature;
        size += cells.weights[e] * std::abs(cell.slope);
      }
      // One step is exact for a parabola.
      const bool exact = relation.loss == Loss::gaussian && step > 0;
      if (!relation.biases || exact || std::abs(sum.slope) <= 1e-12 * size) break;
      if (step == most_steps) {
        // No mean is best, as when all values are 1. Flat tangents at 0 still lie under the loss.
        found.slopes.setZero();
        return found;
      }
      shift += sum.step(relation.loss, shift);
    }
    for (Index e = 0; e < cells.size(); ++e) {
      const double weight = relation.weight * cells.weights[e], slope = found.slopes[e];
      if (weight == 0) continue;
      const double score = scores[e] + shift;
      intercept_ += weight * loss_of(relation.loss, score, cells.values[e]) - slope * score;
      bend_ += slope * slope / (2 * weight * curvature_of(relation.loss, 0, cells.values[e]));
    }
    const double squares = zeros.squares + shift * (2 * zeros.sum + shift * zeros.count);
    intercept_ -= relation.weight * squares / 2;
    bend_ += relation.weight * squares / 2;
    return found;
  }

  /// `slopes` holds the sum of the slopes that meet each bias.
  void add_biases(const Eigen::VectorXd& slopes) {
    biases_ += slopes.squaredNorm() / (2 * RidgeProblem::bias_ridge);
  }

  /// A loss that curves by at most L has a conjugate that curves by at least 1 / L. So this needs
  /// no conjugates, and is exact for the squared loss.
  double bound(double share) const {
    return share * (intercept_ + (1 - share) * bend_ - share * biases_);
  }

  /// The greatest bound from any share up to `most`.
  double best_bound(double most) const {
    const double peak = (intercept_ + bend_) / (2 * (bend_ + biases_));
    return peak > 0 ? bound(std::min(peak, most)) : 0;
  }

 private:
  double intercept_ = 0, bend_ = 0, biases_ = 0;
};

}  // namespace sca::relational::detail
