#pragma once

#include "sca/support/eigen.hpp"

// After the header above, which wraps the first include of Eigen.
#include <Eigen/Eigenvalues>

namespace sca::detail {

/// A symmetric matrix as vectors * diag(values) * vectors', from the greatest value down.
struct Spectrum {
  Eigen::VectorXd values;
  Eigen::MatrixXd vectors;

  /// A template, so that only a file that uses the solver pays to compile it.
  template <class Scalar>
  explicit Spectrum(const Matrix<Scalar>& matrix) {
    const Eigen::SelfAdjointEigenSolver<Matrix<Scalar>> solver(matrix);
    values = solver.eigenvalues().reverse();
    vectors = solver.eigenvectors().rowwise().reverse();
  }
};

}  // namespace sca::detail
