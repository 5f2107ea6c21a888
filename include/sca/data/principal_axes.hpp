#pragma once

#include <algorithm>
#include <concepts>

#include "sca/data/item_view.hpp"
#include "sca/support/orthonormal.hpp"
#include "sca/support/product.hpp"
#include "sca/support/random.hpp"
#include "sca/support/spectrum.hpp"

namespace sca::detail {

/// The leading right singular vectors of a dense or sparse matrix, for PCA and the SVD alike.
/// As a template it is compiled only if used.
template <class = void>
class PrincipalAxes {
 public:
  /// Up to this many columns, their scatter matrix is small enough to be decomposed whole.
  static constexpr Index max_direct_columns = 4096;

  Eigen::VectorXd mean;  ///< Of each column, or zero if not centred.
  Eigen::MatrixXd axes;  ///< One a column, from the most variance down.
  bool converged = true;

  /// With no `iterations` it decomposes the scatter matrix. Otherwise it takes up to so many steps
  /// of subspace iteration, whose cost follows the non-zeros.
  PrincipalAxes(const ItemView& items, Index count, bool centre, int iterations = 0) {
    mean.setZero(items.cols());
    if (centre) {
      for_each_cell(items, [&](Index, Index j, double value) { mean[j] += value; });
      mean /= static_cast<double>(items.rows());
    }
    iterations > 0 ? iterate(items, count, iterations) : decompose(items, count);
  }

  /// One row an item, and one column an axis.
  Eigen::MatrixXd project(const ItemView& items) const {
    return image(items, axes.transpose()).transpose();
  }

 private:
  static void for_each_cell(const ItemView& items,
                            const std::invocable<Index, Index, double> auto& visit) {
    for_each_row(items, [&](Index i, const ItemView::Row& cells) {
      for (const auto& [j, value] : cells) visit(i, j, value);
    });
  }

  /// One column a centred item. `across` has one row a direction, so that what a cell touches is
  /// contiguous.
  Eigen::MatrixXd image(const ItemView& items, const Eigen::MatrixXd& across) const {
    Eigen::MatrixXd result = precise_product(across, (-mean).eval()).replicate(1, items.rows());
    for_each_cell(items,
                  [&](Index i, Index j, double value) { result.col(i) += value * across.col(j); });
    return result;
  }

  void decompose(const ItemView& items, Index count) {
    constexpr Index rows_at_once = 128;
    Eigen::MatrixXd scatter = Eigen::MatrixXd::Zero(items.cols(), items.cols());
    ItemView::Row cells;
    for (Index begin = 0; begin < items.rows(); begin += rows_at_once) {
      Eigen::MatrixXd block = -mean.replicate(1, std::min(rows_at_once, items.rows() - begin));
      for (Index i = 0; i < block.cols(); ++i) {
        items.read(begin + i, cells);
        for (const auto& [j, value] : cells) block(j, i) += value;
      }
      scatter.selfadjointView<Eigen::Lower>().rankUpdate(block);
    }
    axes = Spectrum(scatter).vectors.leftCols(count);
  }

  void iterate(const ItemView& items, Index count, int iterations) {
    constexpr double tolerance = 1e-10;  // Of a residual, as a share of the greatest eigenvalue.
    // Spare columns speed up the last of those that are wanted.
    const Index size = std::min(items.cols(), 2 * count + 8);
    Random random(0);
    Eigen::MatrixXd basis = random.normal(items.cols(), size);
    converged = false;
    for (int step = 0; step < iterations && !converged; ++step) {
      complete(basis, random);
      const Eigen::MatrixXd forth = image(items, basis.transpose());
      Eigen::MatrixXd back = forth.rowwise().sum().eval().lazyProduct(-mean.transpose());
      for_each_cell(items,
                    [&](Index i, Index j, double value) { back.col(j) += value * forth.col(i); });

      const Spectrum ritz(precise_product(back, basis));
      require(ritz.values.allFinite(), "the matrix overflowed: scale it towards 1");
      axes = precise_product(basis, ritz.vectors).leftCols(count);
      basis = precise_product(transposed(back), ritz.vectors);
      const Eigen::MatrixXd residuals =
          basis.leftCols(count) - axes * ritz.values.head(count).asDiagonal();
      converged = residuals.colwise().norm().maxCoeff() <= tolerance * ritz.values[0];
    }
  }

  /// Makes the columns orthonormal, and draws again any that depend on the others.
  static void complete(Eigen::MatrixXd& basis, Random& random) {
    orthonormalize(basis);
    for (Index k = 0; k < basis.cols(); ++k) {
      if (basis.col(k).isZero(0)) basis.col(k) = random.normal(basis.rows(), 1);
    }
    orthonormalize(basis);  // A second pass also takes out what rounding left of the first.
  }
};

}  // namespace sca::detail
