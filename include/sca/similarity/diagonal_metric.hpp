#pragma once

#include <utility>

#include "sca/similarity/diagonal_kernel.hpp"

namespace sca {

/// d = the sum over features j of (l_j (u_j - v_j))^2, so M = diag(l^2).
template <std::floating_point ScalarType = float>
class DiagonalMetric {
 public:
  using Scalar = ScalarType;
  using Kernel = detail::DiagonalKernel<Scalar>;
  using Diagonal = Eigen::DiagonalMatrix<Scalar, Eigen::Dynamic>;
  static constexpr bool has_rank = false;

  /// `factor` is l, as one row.
  explicit DiagonalMetric(Matrix<Scalar> factor) : factor_(std::move(factor)) {
    detail::require(factor_.rows() == 1, "a diagonal metric's factor is one row, not ",
                    factor_.rows());
  }

  static DiagonalMetric from_matrix(const Diagonal& matrix) {
    detail::require((matrix.diagonal().array() >= 0).all(),
                    "a metric's matrix must be positive semidefinite");
    return DiagonalMetric(matrix.diagonal().cwiseSqrt().transpose());
  }

  const Matrix<Scalar>& factor() const { return factor_; }
  Diagonal matrix() const { return Diagonal(factor_.row(0).cwiseAbs2().transpose()); }

  template <class Difference>
  Scalar distance(const Difference& difference) const {
    return detail::scaled_distance(factor_.data(), difference);
  }

 private:
  Matrix<Scalar> factor_;
};

}  // namespace sca
