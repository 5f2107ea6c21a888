#pragma once

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "sca cannot reject NaN under -ffast-math: add -fno-finite-math-only after that flag"
#endif

// g++ 12 warns falsely inside its own AVX-512 intrinsics, even in system headers.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif
#include <Eigen/Core>
#include <Eigen/SparseCore>
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif

#include <span>
#include <type_traits>

#include "sca/support/same_march.hpp"

namespace sca {

using Index = Eigen::Index;

template <class Scalar>
using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;

template <class Scalar>
using RowMatrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class Scalar>
using SparseRows = Eigen::SparseMatrix<Scalar, Eigen::RowMajor>;

template <class Scalar>
using Vector = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;

namespace detail {

/// The cells of a dense matrix, in the order of their storage. A loop over them compiles in a
/// fraction of the time of an Eigen expression.
template <class Dense>
auto cells_of(Dense& matrix) {
  return std::span<std::remove_pointer_t<decltype(matrix.data())>>(matrix.data(), matrix.size());
}

}  // namespace detail
}  // namespace sca
