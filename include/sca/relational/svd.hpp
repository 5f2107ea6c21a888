#pragma once

#include <algorithm>
#include <concepts>

#include "sca/data/item_view.hpp"
#include "sca/relational/schema.hpp"
#include "sca/support/random.hpp"
#include "sca/support/spectrum.hpp"

namespace sca::relational {

/// The leading singular triplets: matrix - mean is about left * diag(values) * right'.
struct Svd {
  Eigen::MatrixXd left, right;  ///< A column of `left` is zero where its value is.
  Eigen::VectorXd values;       ///< From the greatest down.
  Eigen::VectorXd mean;         ///< Of each column, or zero if not centred.
  bool converged = false;
};

struct SvdOptions {
  bool centre = false;  ///< Take off each column's mean, which gives PCA. Nothing is made dense.
  int max_iterations = 500;
};

namespace detail {

/// Gram-Schmidt, twice over. A column that depends on the earlier ones is drawn again.
inline void orthonormalize(Eigen::MatrixXd& basis, Random& random) {
  for (Index k = 0; k < basis.cols();) {
    const double before = basis.col(k).norm();
    for (Index j = 0; j < 2 * k; ++j) {
      basis.col(k) -= basis.col(j % k).dot(basis.col(k)) * basis.col(j % k);
    }
    const double after = basis.col(k).norm();
    after > 1e-12 * before ? basis.col(k++) /= after
                           : basis.col(k) = random.normal(basis.rows(), 1);
  }
}

}  // namespace detail

/// Of a dense or sparse matrix, by subspace iteration. A step's cost follows the non-zeros.
template <std::convertible_to<ItemView> Source>
Svd truncated_svd(const Source& source, Index rank, const SvdOptions& options = {}) {
  const ItemView matrix(source);
  const Index most = std::min(matrix.rows(), matrix.cols());
  detail::require(rank >= 1 && rank <= most, "rank is ", rank, ", but must be from 1 to ", most);
  detail::require(options.max_iterations >= 1, "max_iterations is ", options.max_iterations,
                  ", but must be 1 or more");
  const auto for_each_cell = [&](const auto& visit) {
    detail::for_each_row(matrix, [&](Index i, const ItemView::Row& cells) {
      for (const auto& [j, value] : cells) visit(i, j, value);
    });
  };
  Svd svd;
  svd.mean.setZero(matrix.cols());
  if (options.centre) {
    for_each_cell([&](Index, Index j, double value) { svd.mean[j] += value / matrix.rows(); });
  }
  // Spare columns speed up the last of those that are wanted.
  const Index size = std::min(matrix.cols(), 2 * rank + 8);
  Random random(0);
  Eigen::MatrixXd basis = random.normal(matrix.cols(), size);
  const auto times = [](const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) -> Eigen::MatrixXd {
    return a.lazyProduct(b);
  };
  for (int step = 0; step < options.max_iterations && !svd.converged; ++step) {
    detail::orthonormalize(basis, random);
    // These are transposed, so that what a cell touches is contiguous.
    const Eigen::MatrixXd across = basis.transpose();
    Eigen::MatrixXd image = times(across, -svd.mean).replicate(1, matrix.rows());
    for_each_cell([&](Index i, Index j, double value) { image.col(i) += value * across.col(j); });
    Eigen::MatrixXd back = times(image.rowwise().sum(), -svd.mean.transpose());
    for_each_cell([&](Index i, Index j, double value) { back.col(j) += value * image.col(i); });

    const detail::Spectrum ritz(times(back, basis));
    detail::require(ritz.values.allFinite(), "the matrix overflowed: scale it towards 1");
    svd.right = times(basis, ritz.vectors.leftCols(rank));
    svd.left = times(image.transpose(), ritz.vectors.leftCols(rank));
    basis = times(back.transpose(), ritz.vectors);
    svd.converged = true;
    for (Index k = 0; k < rank; ++k) {
      const double residual = (basis.col(k) - ritz.values[k] * svd.right.col(k)).norm();
      svd.converged = svd.converged && residual <= 1e-10 * ritz.values[0];
    }
  }
  svd.values.resize(rank);
  for (Index k = 0; k < rank; ++k) {
    svd.values[k] = svd.left.col(k).norm();
    if (svd.values[k] <= 1e-12 * svd.values[0]) svd.values[k] = 0;
    svd.left.col(k) *= svd.values[k] > 0 ? 1 / svd.values[k] : 0;
  }
  return svd;
}

}  // namespace sca::relational
