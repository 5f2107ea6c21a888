#pragma once

#include "sca/support/eigen.hpp"

namespace sca::detail {

/// Gram-Schmidt on the columns. One that depends on those before it becomes zero.
template <class Scalar>
void orthonormalize(Matrix<Scalar>& columns) {
  constexpr Scalar dependent = sizeof(Scalar) == sizeof(float) ? 1e-5 : 1e-9;
  for (Index j = 0; j < columns.cols(); ++j) {
    const Scalar length = columns.col(j).norm();
    for (Index i = 0; i < j; ++i) {
      columns.col(j) -= columns.col(i).dot(columns.col(j)) * columns.col(i);
    }
    const Scalar left = columns.col(j).norm();
    columns.col(j) *= left > dependent * length ? 1 / left : 0;
  }
}

}  // namespace sca::detail
