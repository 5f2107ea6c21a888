#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "sca/relational/detail/scoring/dense.hpp"
#include "sca/support/spectrum.hpp"

// Dense tensors in double, with the last mode running fastest, and the spectra of their unfoldings.
namespace sca::relational::detail {

inline Eigen::MatrixXd gram(const Eigen::MatrixXd& a) { return precise_product(a, transposed(a)); }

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
      : Spectrum(matrix.rows() > matrix.cols() ? precise_product(transposed(matrix), matrix)
                                               : gram(matrix)) {
    for (double& value : values) value = std::sqrt(std::max(value, 0.0));
  }

  /// Lowers each singular value of that matrix by `threshold`, and keeps the vectors that survive.
  Eigen::MatrixXd shrink(const Eigen::MatrixXd& matrix, double threshold) {
    const Index rank = std::ranges::count_if(values, [&](double x) { return x > threshold; });
    vectors = vectors.leftCols(rank).eval();
    Eigen::MatrixXd scaled = vectors;
    for (Index k = 0; k < rank; ++k) scaled.col(k) *= 1 - threshold / values[k];
    const Eigen::MatrixXd filter = precise_product(scaled, transposed(vectors));
    if (matrix.rows() > matrix.cols()) return precise_product(matrix, filter);
    if (2 * padded(rank) >= matrix.rows()) return precise_product(filter, matrix);
    return precise_product(scaled, precise_product(transposed(vectors), matrix));
  }
};

}  // namespace sca::relational::detail
