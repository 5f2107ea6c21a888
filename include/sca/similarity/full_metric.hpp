#pragma once

#include <cmath>
#include <limits>
#include <utility>

#include "sca/similarity/diagonal_kernel.hpp"
#include "sca/similarity/projected_kernel.hpp"

namespace sca {

/// d = |L (u - v)|^2 + |s * (u - v)|^2, so M = L'L + diag(s^2). The factor L has one column a
/// feature, and as many rows as the rank. The scales s are optional, and are our extension.
template <std::floating_point ScalarType = float>
class FullMetric {
 public:
  using Scalar = ScalarType;
  using Kernel = detail::ProjectedKernel<Scalar>;
  static constexpr bool has_rank = true;

  /// With scales, the factor may have no rows.
  explicit FullMetric(Matrix<Scalar> factor, Vector<Scalar> scales = {})
      : factor_(std::move(factor)), scales_(std::move(scales)) {
    detail::require(
        scales_.size() == 0 ? factor_.rows() > 0
                            : scales_.size() == factor_.cols() && scales_.allFinite(),
        "a full metric needs a factor that is not empty, or one finite scale a feature");
  }

  /// Factors a positive semidefinite M by Cholesky's method, with as many rows as its rank.
  static FullMetric from_matrix(const Matrix<Scalar>& matrix) {
    const Index size = matrix.rows();
    detail::require(size > 0 && matrix.cols() == size && matrix.allFinite(),
                    "a metric's matrix must be square and finite");
    // Pivots and rounding are judged against each feature's own scale, so units do not matter.
    const Eigen::VectorXd scale = matrix.diagonal().template cast<double>().cwiseAbs().cwiseSqrt();
    const double rounding = 8.0 * size * std::numeric_limits<Scalar>::epsilon();
    Eigen::MatrixXd rest = matrix.template cast<double>();
    Eigen::MatrixXd factor = Eigen::MatrixXd::Zero(size, size);
    Index rank = 0;
    for (; rank < size; ++rank) {
      Index pivot = 0;
      const Eigen::ArrayXd left = rest.diagonal().array() / (scale.array().square() + 1e-300);
      if (left.maxCoeff(&pivot) <= rounding) break;
      factor.row(rank) = rest.row(pivot) / std::sqrt(rest(pivot, pivot));
      rest.noalias() -= factor.row(rank).transpose() * factor.row(rank);
    }
    detail::require(
        (rest.array().abs() <= (2 * rounding * scale * scale.transpose()).array()).all(),
        "a metric's matrix must be symmetric and positive semidefinite");
    return FullMetric(factor.topRows(std::max<Index>(rank, 1)).template cast<Scalar>());
  }

  const Matrix<Scalar>& factor() const { return factor_; }
  const Vector<Scalar>& scales() const { return scales_; }  ///< One a feature, or none.

  Matrix<Scalar> matrix() const {
    Matrix<Scalar> result = factor_.transpose() * factor_;
    for (Index j = 0; j < scales_.size(); ++j) result(j, j) += scales_[j] * scales_[j];
    return result;
  }

  /// The factor, and below it a row for each scale that is not zero. Its square is M.
  Matrix<Scalar> projection() const {
    Index row = factor_.rows();
    Matrix<Scalar> result =
        Matrix<Scalar>::Zero(std::max<Index>(row + scales_.count(), 1), factor_.cols());
    result.topRows(row) = factor_;
    for (Index j = 0; j < scales_.size(); ++j) {
      if (scales_[j] != 0) result(row++, j) = scales_[j];
    }
    return result;
  }

  template <class Difference>
  Scalar distance(const Difference& difference) const {
    constexpr Index most = 128;
    Scalar total = scales_.size() > 0 ? detail::scaled_distance(scales_.data(), difference) : 0;
    for (Index begin = 0; begin < factor_.rows(); begin += most) {
      const Index count = std::min(most, factor_.rows() - begin);
      Eigen::Matrix<Scalar, Eigen::Dynamic, 1, 0, most, 1> projected;
      projected.setZero(count);
      difference.for_each([&](Index feature, double delta) {
        projected += factor_.col(feature).segment(begin, count) * static_cast<Scalar>(delta);
      });
      total += projected.squaredNorm();
    }
    return total;
  }

 private:
  Matrix<Scalar> factor_;
  Vector<Scalar> scales_;
};

}  // namespace sca
