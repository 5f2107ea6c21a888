#pragma once

#include <algorithm>
#include <complex>
#include <cstdint>
#include <span>
#include <vector>

#include "sca/relational/detail/cells.hpp"
#include "sca/support/product.hpp"

// The dense arithmetic of every engine. Each sum has one fixed order, on any number of threads.
namespace sca::relational::detail {

using Dense = RowMatrix<float>;
using Positions = std::vector<std::int32_t>;

inline Eigen::Map<Lanes<float>> lanes(float* at) { return Eigen::Map<Lanes<float>>(at); }
inline Eigen::Map<const Lanes<float>> lanes(const float* at) {
  return Eigen::Map<const Lanes<float>>(at);
}

inline const float* row(const Dense& matrix, Index i) { return matrix.data() + i * matrix.cols(); }
inline float* row(Dense& matrix, Index i) { return matrix.data() + i * matrix.cols(); }

// These take rows that are padded with zeros to whole Lanes, as those of factors are.

SCA_FLATTEN inline float dot(const float* a, const float* b, Index width) {
  Lanes<float> sum = lanes(a) * lanes(b);
  for (Index k = lane_count; k < width; k += lane_count) sum += lanes(a + k) * lanes(b + k);
  return sum.sum();
}

SCA_FLATTEN inline void add_scaled(float scale, const float* a, float* out, Index width) {
  for (Index k = 0; k < width; k += lane_count) lanes(out + k) += scale * lanes(a + k);
}

/// out += a times b, column by column.
SCA_FLATTEN inline void add_times(const float* a, const float* b, float* out, Index width) {
  for (Index k = 0; k < width; k += lane_count) lanes(out + k) += lanes(a + k) * lanes(b + k);
}

/// The same, with each two columns as one complex number, and with b perhaps `conjugated`.
SCA_FLATTEN inline void add_complex_times(const float* a, const float* b, bool conjugated,
                                          float* out, Index width) {
  using Complex = std::complex<float>;
  using Numbers = Eigen::Array<Complex, lane_count / 2, 1>;
  for (Index k = 0; k < width; k += lane_count) {
    const auto x = Numbers::Map(reinterpret_cast<const Complex*>(a + k));
    const auto y = Numbers::Map(reinterpret_cast<const Complex*>(b + k));
    auto sum = Numbers::Map(reinterpret_cast<Complex*>(out + k));
    conjugated ? sum += x * y.conjugate() : sum += x * y;
  }
}

/// out += the sum over e < count of scales[e] * row e.
SCA_FLATTEN inline void add_rows(const float* scales, const float* rows, Index count, float* out,
                                 Index width) {
  for (Index k = 0; k < width; k += lane_count) {
    // Four sums hide the latency of an addition.
    Lanes<float> a = lanes(out + k), b = Lanes<float>::Zero(), c = b, d = b;
    const float* at = rows + k;
    Index e = 0;
    for (; e + 4 <= count; e += 4, at += 4 * width) {
      a += scales[e] * lanes(at);
      b += scales[e + 1] * lanes(at + width);
      c += scales[e + 2] * lanes(at + 2 * width);
      d += scales[e + 3] * lanes(at + 3 * width);
    }
    for (; e < count; ++e, at += width) a += scales[e] * lanes(at);
    lanes(out + k) = (a + b) + (c + d);
  }
}

/// The padded rows, or the biases, at these positions. That of an unseen entity is zero.
SCA_KERNEL inline Dense gather(const Dense& matrix, std::span<const std::int32_t> positions) {
  Dense result(std::ssize(positions), matrix.cols());
  for (Index i = 0; i < result.rows(); ++i) {
    if (positions[i] == unseen) {
      result.row(i).setZero();
    } else if (matrix.cols() == 1) {
      result(i) = matrix(positions[i]);
    } else {
      for (Index k = 0; k < matrix.cols(); k += lane_count) {
        lanes(row(result, i) + k) = lanes(row(matrix, positions[i]) + k);
      }
    }
  }
  return result;
}

/// The reverse of gather, for gradients.
inline void scatter(const Dense& rows, const Positions& positions, Dense& sums) {
  for (Index i = 0; i < rows.rows(); ++i) sums.row(positions[i]) += rows.row(i);
}

/// Over the first `rows`, in double.
inline Eigen::ArrayXd column_sums(const Dense& matrix, Index rows) {
  constexpr Index rows_at_once = 64;
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(matrix.cols());
  Eigen::ArrayXf part(matrix.cols());
  for (Index begin = 0; begin < rows; begin += rows_at_once) {
    part.setZero();
    for (Index i = begin; i < std::min(begin + rows_at_once, rows); ++i) {
      part += Eigen::ArrayXf::Map(row(matrix, i), part.size());
    }
    sums += part.cast<double>();
  }
  return sums;
}

/// Of each padded row with row i. That of a row of zeros is 0.
inline Eigen::ArrayXf cosines(const Dense& rows, Index i) {
  const auto inner = [&](Index a, Index b) { return dot(row(rows, a), row(rows, b), rows.cols()); };
  const double own = inner(i, i);
  Eigen::ArrayXf result(rows.rows());
  for (Index j = 0; j < rows.rows(); ++j)
    result[j] = static_cast<float>(inner(i, j) / std::sqrt(own * inner(j, j) + 1e-100));
  return result;
}

inline Positions all_positions(Index count) {
  Positions positions(count);
  for (std::int32_t i = 0; i < count; ++i) positions[i] = i;
  return positions;
}

}  // namespace sca::relational::detail
