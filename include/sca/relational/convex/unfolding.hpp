#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "sca/relational/dense.hpp"
#include "sca/support/spectrum.hpp"

// Dense tensors in double, with the last mode running fastest, and the spectra of their unfoldings.
namespace sca::relational::detail {

/// a b, or a b' if `flipped`. Each sum has one fixed order, as in product.
SCA_ONCE inline Eigen::MatrixXd precise_product(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b,
                                                bool flipped = false) {
  constexpr Index at_once = 128;  // So that a strip and its sums stay in the first cache.
  const Index columns = flipped ? b.rows() : b.cols();
  const Index column_step = flipped ? 1 : b.rows(), depth_step = flipped ? b.rows() : 1;
  Eigen::MatrixXd result = Eigen::MatrixXd::Zero(a.rows(), columns);
  Lanes<double> strip[at_once], sums[at_once];
  const auto copy = [](const double* from, Index count, double* to) {
    count == lane_count ? std::copy_n(from, lane_count, to) : std::copy_n(from, count, to);
  };
  std::fill_n(strip, at_once, Lanes<double>::Zero());
  std::fill_n(sums, at_once, Lanes<double>::Zero());
  for (Index t = 0; t < a.cols(); t += at_once) {
    for (Index j = 0; j < columns; j += at_once) {
      const Index depth = std::min(at_once, a.cols() - t), count = std::min(at_once, columns - j);
      for (Index i = 0; i < a.rows(); i += lane_count) {
        const Index rows = std::min<Index>(lane_count, a.rows() - i);
        for (Index k = 0; k < depth; ++k) copy(&a(i, t + k), rows, strip[k].data());
        for (Index k = 0; k < count; ++k) copy(&result(i, j + k), rows, sums[k].data());
        add_product(b.data() + j * column_step + t * depth_step, column_step, depth_step, count,
                    depth, strip, sums);
        for (Index k = 0; k < count; ++k) copy(sums[k].data(), rows, &result(i, j + k));
      }
    }
  }
  return result;
}

inline Eigen::MatrixXd gram(const Eigen::MatrixXd& a) { return precise_product(a, a, true); }

/// A tensor as a matrix with one row for each entity of a mode, and back.
struct Unfolding {
  Index size;       ///< Of the mode.
  Index inner = 1;  ///< The product of the sizes of the later modes.

  Unfolding(const std::vector<Index>& sizes, Index mode) : size(sizes[mode]) {
    while (++mode < std::ssize(sizes)) inner *= sizes[mode];
  }

  Eigen::MatrixXd operator()(const Eigen::VectorXd& tensor) const {
    Eigen::MatrixXd matrix(size, tensor.size() / size);
    transpose_slabs(tensor.data(), size, inner, tensor.size(), matrix.data());
    return matrix;
  }

  /// The mode may have come to have another size.
  Eigen::VectorXd fold(const Eigen::MatrixXd& matrix) const {
    Eigen::VectorXd tensor(matrix.size());
    transpose_slabs(matrix.data(), inner, matrix.rows(), matrix.size(), tensor.data());
    return tensor;
  }

 private:
  static void transpose_slabs(const double* from, Index rows, Index columns, Index total,
                              double* to) {
    if (rows == 1 || columns == 1) return void(std::copy_n(from, total, to));
    for (Index slab = 0; slab < total; slab += rows * columns) {
      for (Index first = 0; first < columns; first += lane_count) {
        for (Index i = 0; i < rows; ++i) {
          for (Index j = first; j < std::min(first + lane_count, columns); ++j) {
            to[slab + j * rows + i] = from[slab + i * columns + j];
          }
        }
      }
    }
  }
};

/// The singular values of a matrix, and the singular vectors of its shorter side.
struct Singular : Spectrum {
  explicit Singular(const Eigen::MatrixXd& matrix)
      : Spectrum(matrix.rows() > matrix.cols() ? gram(matrix.transpose()) : gram(matrix)) {
    for (double& value : values) value = std::sqrt(std::max(value, 0.0));
  }

  /// Lowers each singular value of that matrix by `threshold`, and keeps the vectors that survive.
  Eigen::MatrixXd shrink(const Eigen::MatrixXd& matrix, double threshold) {
    const Index rank = std::ranges::count_if(values, [&](double x) { return x > threshold; });
    vectors = vectors.leftCols(rank).eval();
    Eigen::MatrixXd scaled = vectors;
    for (Index k = 0; k < rank; ++k) scaled.col(k) *= 1 - threshold / values[k];
    const Eigen::MatrixXd filter = precise_product(scaled, vectors, true);
    if (matrix.rows() > matrix.cols()) return precise_product(matrix, filter);
    if (2 * padded(rank) >= matrix.rows()) return precise_product(filter, matrix);
    return precise_product(scaled, precise_product(vectors.transpose(), matrix));
  }
};

}  // namespace sca::relational::detail
