#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <utility>

#include "sca/support/lanes.hpp"

// The dense matrix product. Unlike Eigen's, each sum has one order on any number of threads.
namespace sca::detail {

/// A matrix in either storage order, or its transpose.
template <class Scalar>
struct Strided {
  const Scalar* data;
  Index rows, columns, row_step, column_step;

  template <class Plain>
  Strided(const Eigen::PlainObjectBase<Plain>& matrix)
      : data(matrix.data()),
        rows(matrix.rows()),
        columns(matrix.cols()),
        row_step(Plain::IsRowMajor ? columns : 1),
        column_step(Plain::IsRowMajor ? 1 : rows) {}

  const Scalar* at(Index i, Index j) const { return data + i * row_step + j * column_step; }

  Strided transposed() const {
    Strided result = *this;
    std::swap(result.rows, result.columns);
    std::swap(result.row_step, result.column_step);
    return result;
  }
};

/// Copies up to 16 numbers that are `step` apart.
template <class Scalar>
void copy_lanes(const Scalar* from, Index step, Index count, Scalar* to) {
  if (count >= lane_count && step == 1) {
    Lanes<Scalar>::Map(to) = Lanes<Scalar>::Map(from);
  } else {
    for (Index k = 0; k < std::min<Index>(count, lane_count); ++k) to[k] = from[k * step];
  }
}

/// Writes a b to `out`, row after row.
template <std::floating_point Scalar>
SCA_KERNEL void multiply(const Strided<Scalar>& a, const Strided<Scalar>& b, Scalar* out,
                         int threads) {
  // So that a piece of a strip and its sums stay in the first cache, and a piece of `a` in the
  // next.
  constexpr Index rows_at_once = 128, depth_at_once = 1024 / sizeof(Scalar);
  const Index depth = a.columns, strips = divide_up(b.columns, lane_count);
  if (depth == 0) return void(std::fill_n(out, a.rows * b.columns, Scalar{0}));
  Strips<Scalar> packed(strips, depth);
  for (Index s = 0, j = 0; s < strips; ++s, j += lane_count) {
    for (Index t = 0; t < depth; ++t) {
      copy_lanes(b.at(t, j), b.column_step, b.columns - j, packed[s][t].data());
    }
  }
  parallel_ranges(a.rows, rows_at_once, threads, [&](Index begin, Index count) {
    std::array<Lanes<Scalar>, rows_at_once> sums;
    for (Index t = 0; t < depth; t += depth_at_once) {
      for (Index s = 0, j = 0; s < strips; ++s, j += lane_count) {
        Scalar* corner = out + begin * b.columns + j;
        for (Index i = 0; i < count; ++i) {
          sums[i].setZero();
          if (t > 0) copy_lanes(corner + i * b.columns, 1, b.columns - j, sums[i].data());
        }
        add_product(a.at(begin, t), a.row_step, a.column_step, count,
                    std::min(depth_at_once, depth - t), packed[s] + t, sums.data());
        for (Index i = 0; i < count; ++i) {
          copy_lanes(sums[i].data(), 1, b.columns - j, corner + i * b.columns);
        }
      }
    }
  });
}

inline Strided<float> transposed(const RowMatrix<float>& a) {
  return Strided<float>(a).transposed();
}
inline Strided<double> transposed(const Eigen::MatrixXd& a) {
  return Strided<double>(a).transposed();
}

template <std::same_as<float> Scalar = float>  // So that it is compiled only if used.
RowMatrix<float> product(const Strided<float>& a, const Strided<float>& b, int threads = 1) {
  RowMatrix<Scalar> result(a.rows, b.columns);
  multiply(a, b, result.data(), threads);
  return result;
}

template <std::same_as<double> Scalar = double>
Eigen::MatrixXd precise_product(const Strided<double>& a, const Strided<double>& b) {
  Matrix<Scalar> result(a.rows, b.columns);
  multiply(b.transposed(), a.transposed(), result.data(), 1);
  return result;
}

}  // namespace sca::detail
