#pragma once

#include <algorithm>
#include <concepts>

#include "sca/data/principal_axes.hpp"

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

/// Of a dense or sparse matrix, by subspace iteration. A step's cost follows the non-zeros.
template <std::convertible_to<ItemView> Source>
Svd truncated_svd(const Source& source, Index rank, const SvdOptions& options = {}) {
  const ItemView matrix(source);
  const Index most = std::min(matrix.rows(), matrix.cols());
  sca::detail::require(rank >= 1 && rank <= most, "rank is ", rank, ", but must be from 1 to ",
                       most);
  sca::detail::require(options.max_iterations >= 1, "max_iterations is ", options.max_iterations,
                       ", but must be 1 or more");
  constexpr double rounding = 1e-12;  // A smaller share of the greatest value is zero.
  const sca::detail::PrincipalAxes<Source> found(matrix, rank, options.centre,
                                                 options.max_iterations);
  Svd svd{found.project(matrix), found.axes, Eigen::VectorXd(rank), found.mean, found.converged};
  for (Index k = 0; k < rank; ++k) {
    svd.values[k] = svd.left.col(k).norm();
    if (svd.values[k] <= rounding * svd.values[0]) svd.values[k] = 0;
    svd.left.col(k) *= svd.values[k] > 0 ? 1 / svd.values[k] : 0;
  }
  return svd;
}

}  // namespace sca::relational
