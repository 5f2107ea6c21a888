#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "sca/support/eigen.hpp"
#include "sca/support/parallel.hpp"

// Eigen's small expressions are fast only when inlined whole, which -O2 does not promise.
#define SCA_FLATTEN __attribute__((flatten))

// A long function is compiled once, and not again in each caller or in each user of
// sca::precompiled.
#define SCA_ONCE __attribute__((noinline))
#define SCA_KERNEL SCA_ONCE SCA_FLATTEN

namespace sca {

inline constexpr int lane_count = 16;

/// The unit of vector work: a cache line of floats, on any instruction set.
template <class Scalar>
using Lanes = Eigen::Array<Scalar, lane_count, 1>;

namespace detail {

/// `count`, rounded up to whole Lanes.
constexpr Index padded(Index count) { return divide_up(count, lane_count) * lane_count; }

/// Calls visit(0) to visit(count - 1) with no loop, so that what they index can stay in registers.
template <int count, class Visit>
SCA_FLATTEN void unrolled(const Visit& visit) {
  [&]<int... i>(std::integer_sequence<int, i...>) {
    (visit(i), ...);
  }(std::make_integer_sequence<int, count>());
}

/// A matrix cut into strips of 16 rows, each stored column by column and padded with zeros.
/// A strip is small enough to stay in the cache while pairs visit its columns at random.
template <class Scalar>
class Strips {
 public:
  Strips() = default;
  Strips(Index strips, Index columns) { zero(strips, columns); }

  /// Each run of `group` rows starts a new strip.
  Strips(const Matrix<Scalar>& matrix, Index group)
      : Strips(matrix.rows() / group * divide_up(group, lane_count), matrix.cols()) {
    for (Index row = 0; row < matrix.rows(); ++row) {
      const Index at = place(row, group);
      for (Index column = 0; column < columns_; ++column) (*this)(at, column) = matrix(row, column);
    }
  }

  /// Undoes the constructor above.
  Matrix<Scalar> matrix(Index rows, Index group) const {
    Matrix<Scalar> result(rows, columns_);
    for (Index row = 0; row < rows; ++row) {
      const Index at = place(row, group);
      for (Index column = 0; column < columns_; ++column) result(row, column) = (*this)(at, column);
    }
    return result;
  }

  void zero(Index strips, Index columns) {
    resize(strips, columns);
    std::fill(lanes_.begin(), lanes_.end(), Lanes<Scalar>::Zero());
  }

  void resize(Index strips, Index columns) {
    strips_ = strips;
    columns_ = columns;
    lanes_.resize(strips * columns);
  }

  Index strips() const { return strips_; }
  Index columns() const { return columns_; }
  Lanes<Scalar>* operator[](Index strip) { return lanes_.data() + strip * columns_; }
  const Lanes<Scalar>* operator[](Index strip) const { return lanes_.data() + strip * columns_; }
  Scalar& operator()(Index row, Index column) {
    return (*this)[row / lane_count][column][row % lane_count];
  }
  Scalar operator()(Index row, Index column) const {
    return (*this)[row / lane_count][column][row % lane_count];
  }

  Strips& operator+=(const Strips& other) {
    for (std::size_t i = 0; i < lanes_.size(); ++i) lanes_[i] += other.lanes_[i];
    return *this;
  }

 private:
  static Index place(Index row, Index group) { return row / group * padded(group) + row % group; }

  Index strips_ = 0;
  Index columns_ = 0;
  std::vector<Lanes<Scalar>> lanes_;
};

/// out[i] += the sum over t < depth of a[i * i_step + t * t_step] * b[t], for i < count.
/// Eigen's own product is not used, as it starts threads and orders its sums by their number.
template <class Scalar, int tile = std::clamp<int>(
                            8 * EIGEN_MAX_STATIC_ALIGN_BYTES / sizeof(Lanes<Scalar>), 1, 8)>
SCA_KERNEL void add_product(const Scalar* a, Index i_step, Index t_step, Index count, Index depth,
                            const Lanes<Scalar>* b, Lanes<Scalar>* out) {
  Index i = 0;
  for (; i + tile <= count; i += tile) {
    [&]<std::size_t... n>(std::index_sequence<n...>) {
      std::array<Lanes<Scalar>, tile> sums{out[i + n]...};
      const Scalar* column = a + i * i_step;
      for (Index t = 0; t < depth; ++t, column += t_step) {
        ((sums[n] += b[t] * column[n * i_step]), ...);
      }
      ((out[i + n] = sums[n]), ...);
    }(std::make_index_sequence<tile>());
  }
  if constexpr (tile > 1) {
    add_product<Scalar, 1>(a + i * i_step, i_step, t_step, count - i, depth, b, out + i);
  }
}

/// Adds up `parts` in order, so that the bits do not depend on which thread made which.
template <class Value>
Value ordered_sum(std::vector<Value> parts) {
  for (std::size_t part = 1; part < parts.size(); ++part) parts[0] += parts[part];
  return std::move(parts[0]);
}

}  // namespace detail
}  // namespace sca
