#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "sca/relational/detail/scoring/dense.hpp"
#include "sca/support/spectrum.hpp"

namespace sca::relational::detail {

/// Inverts the part of the Hessian that many rows share, in the columns that `mask` leaves free.
inline Dense shared_inverse(const Eigen::ArrayXXd& sum, const Dense& mask) {
  Positions free;
  for (std::int32_t k = 0; k < mask.size(); ++k) {
    if (mask(k) > 0) free.push_back(k);
  }
  const Index size = std::ssize(free);
  Eigen::MatrixXd part(size, size);
  for (Index k = 0; k < part.size(); ++k) part(k) = sum(free[k % size], free[k / size]);
  const Spectrum spectrum(part);
  // Curvature that is lost in rounding gets a floor. That shortens steps, but moves no solution.
  const double floor = spectrum.values[0] > 1e-20 ? 1e-5 * spectrum.values[0] : 1e-6;
  Dense root = Dense::Zero(mask.size(), size);
  for (Index k = 0; k < part.size(); ++k) {
    root(free[k % size], k / size) = static_cast<float>(
        spectrum.vectors(k) / std::sqrt(std::max(spectrum.values[k / size], floor)));
  }
  return product(root, transposed(root));
}

/// The parabola in one row's step d: gradient'd + d'(shared + sum_e curvature_e f_e f_e')d / 2.
class RowProblem {
 public:
  std::vector<float> features;  ///< One padded row f_e for each listed cell.
  std::vector<float> slopes, curvatures;
  std::vector<float> changes;  ///< f_e'd, after solve.

  explicit RowProblem(Index width) : width_(width), work_(7, width) {}

  float* gradient() { return row(work_, 0); }
  const float* step() const { return row(work_, 1); }

  void reset(Index cells) {
    cells_ = cells;
    if (cells > std::ssize(slopes)) {
      features.resize(cells * width_);
      for (auto* list : {&slopes, &curvatures, &changes, &along_, &scales_}) list->resize(cells);
    }
    std::fill_n(changes.begin(), cells, 0.0F);
    work_.setZero();
  }

  /// Adds the cells' slopes to the gradient, and takes up to `steps` of conjugate gradients,
  /// preconditioned by the shared `inverse`. Each costs O(cells * width + width^2), not width^3.
  /// No steps at all says that the shared part is the whole Hessian.
  SCA_FLATTEN void solve(const Dense& inverse, int steps) {
    const Index w = width_;
    add_rows(slopes.data(), features.data(), cells_, gradient(), w);
    if (steps == 0) {
      float *d = row(work_, 1), *z = row(work_, 2);
      add_rows(gradient(), inverse.data(), w, z, w);
      add_scaled(-1, z, d, w);
      for (Index e = 0; e < cells_; ++e) changes[e] = dot(&features[e * w], d, w);
    }
    conjugate(steps, [&](const float* residual, float* z) {
      std::fill_n(z, w, 0.0F);
      add_rows(residual, inverse.data(), w, z, w);
      return residual;
    });
  }

  /// Such steps where the `shared` part is a diagonal above 0. They are preconditioned by the
  /// Hessian's diagonal, which costs no width^2 and is close if the columns are principal axes.
  SCA_FLATTEN void solve_aligned(const float* shared, int steps) {
    const Index w = width_;
    float *diagonal = row(work_, 6), *shared_z = row(work_, 5);
    for (Index k = 0; k < w; k += lane_count) {
      Lanes<float> slope = lanes(gradient() + k), bend = lanes(shared + k);
      for (Index e = 0; e < cells_; ++e) {
        slope += slopes[e] * lanes(&features[e * w + k]);
        bend += curvatures[e] * lanes(&features[e * w + k]).square();
      }
      lanes(gradient() + k) = slope;
      lanes(diagonal + k) = bend;
    }
    conjugate(steps, [&](const float* residual, float* z) {
      for (Index k = 0; k < w; k += lane_count) {
        lanes(z + k) = lanes(residual + k) / lanes(diagonal + k);
        lanes(shared_z + k) = lanes(shared + k) * lanes(z + k);
      }
      return shared_z;
    });
  }

 private:
  /// `precondition` turns a residual into z, and returns the shared part of the Hessian times z.
  template <class Precondition>
  void conjugate(int steps, const Precondition& precondition) {
    const Index w = width_;
    float* residual = gradient();
    float *d = row(work_, 1), *z = row(work_, 2), *p = row(work_, 3);
    float *shared_p = row(work_, 4), *q = row(work_, 5);
    float first = 0, previous = 0;
    for (int k = 0; k < steps; ++k) {
      const float* shared_z = precondition(residual, z);
      const float size = dot(residual, z, w);
      if (k == 0) first = size;
      if (!(size > 1e-6F * first)) return;
      const float beta = k == 0 ? 0 : size / previous;
      previous = size;
      for (Index j = 0; j < w; j += lane_count) {
        lanes(p + j) = lanes(z + j) + beta * lanes(p + j);
        lanes(shared_p + j) = lanes(shared_z + j) + beta * lanes(shared_p + j);
      }
      float bend = dot(p, shared_p, w);
      for (Index e = 0; e < cells_; ++e) {
        along_[e] = dot(&features[e * w], p, w);
        scales_[e] = curvatures[e] * along_[e];
        bend += scales_[e] * along_[e];
      }
      const float alpha = -size / bend;
      if (!(bend > 0) || !std::isfinite(alpha)) return;
      add_scaled(alpha, p, d, w);
      for (Index e = 0; e < cells_; ++e) changes[e] += alpha * along_[e];
      if (k + 1 == steps) return;
      std::copy_n(shared_p, w, q);
      add_rows(scales_.data(), features.data(), cells_, q, w);
      add_scaled(alpha, q, residual, w);
    }
  }

  Index width_;
  Index cells_ = 0;
  Dense work_;
  std::vector<float> along_, scales_;
};

}  // namespace sca::relational::detail
