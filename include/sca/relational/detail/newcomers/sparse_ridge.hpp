#pragma once

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "sca/relational/detail/scoring/dense.hpp"

namespace sca::relational::detail {

/// Ridge regression from sparse features to padded rows. Feature 0 has no ridge.
class SparseRidge {
 public:
  struct Entry {
    std::int32_t example, feature;
    float value;
  };

  SparseRidge(std::vector<Entry> entries, Index examples, Index features)
      : entries_(std::move(entries)), examples_(examples), features_(features) {}

  Dense predict(const Dense& coefficients) const { return spread(coefficients, false); }

  /// Lowers the ridge for as long as that helps on a fifth of the examples, and then fits on all.
  SCA_ONCE Dense fit(const Dense& targets, const Eigen::ArrayXf& weights) const {
    constexpr float first_ridge = 3000, last_ridge = 0.1F, ridge_step = 3;
    Eigen::ArrayXf training = weights;
    for (Index i = 0, used = 0; i < examples_; ++i) {
      if (weights[i] > 0 && ++used % 5 == 0) training[i] = 0;
    }
    Dense now = Dense::Zero(features_, targets.cols()), best = now;
    float ridge = first_ridge, best_ridge = ridge, least = std::numeric_limits<float>::max();
    while (ridge > last_ridge) {
      solve(targets, training, ridge, now);
      const Eigen::ArrayXf errors = (predict(now) - targets).rowwise().squaredNorm();
      const float loss = (errors * (weights - training)).sum();
      if (loss >= least) break;
      least = loss;
      best = now;
      best_ridge = std::exchange(ridge, ridge / ridge_step);
    }
    solve(targets, weights, best_ridge, best);
    return best;
  }

 private:
  /// The features times `rows`, or their transpose if `back`.
  SCA_KERNEL Dense spread(const Dense& rows, bool back) const {
    Dense result = Dense::Zero(back ? features_ : examples_, rows.cols());
    for (const auto& [example, feature, value] : entries_) {
      add_scaled(value, row(rows, back ? example : feature), row(result, back ? feature : example),
                 rows.cols());
    }
    return result;
  }

  /// Conjugate gradients from `x`, on all columns as one vector.
  void solve(const Dense& targets, const Eigen::ArrayXf& weights, float ridge, Dense& x) const {
    constexpr int most_steps = 30;
    constexpr float tolerance = 1e-4F;
    const auto scaled = [](Dense rows, const Eigen::ArrayXf& by) {
      for (Index i = 0; i < rows.rows(); ++i) rows.row(i) *= by[i];
      return rows;
    };
    Eigen::ArrayXf ridges = Eigen::ArrayXf::Constant(features_, ridge);
    ridges[0] = 0;
    Eigen::ArrayXf diagonal = ridges + 1e-9F;
    for (const auto& [i, feature, value] : entries_)
      diagonal[feature] += weights[i] * value * value;
    const Eigen::ArrayXf inverse = diagonal.inverse();

    Dense residual = spread(scaled(targets - predict(x), weights), true) - scaled(x, ridges);
    Dense direction = scaled(residual, inverse);
    float size = residual.cwiseProduct(direction).sum();
    const float enough = tolerance * size;
    for (int step = 0; step < most_steps && size > enough; ++step) {
      const Dense bent =
          spread(scaled(predict(direction), weights), true) + scaled(direction, ridges);
      const float length = size / direction.cwiseProduct(bent).sum();
      if (!std::isfinite(length)) return;
      x += length * direction;
      residual -= length * bent;
      const Dense eased = scaled(residual, inverse);
      const float before = std::exchange(size, residual.cwiseProduct(eased).sum());
      direction = eased + size / before * direction;
    }
  }

  std::vector<Entry> entries_;
  Index examples_, features_;
};

}  // namespace sca::relational::detail
