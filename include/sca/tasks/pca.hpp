#pragma once

#include "sca/data/item_view.hpp"
#include "sca/support/spectrum.hpp"

namespace sca {

/// Principal components, from the covariance matrix. As a template it is compiled only if used.
template <class = void>
class Pca {
 public:
  static constexpr Index max_features = 4096;

  Pca(const ItemView& items, Index dimensions) {
    detail::require(items.cols() <= max_features, "PCA takes at most ", max_features,
                    " features, not ", items.cols());
    detail::require(items.rows() > 0, "PCA needs at least one item");
    detail::require(dimensions >= 1 && dimensions <= items.cols(), "dimensions is ", dimensions,
                    ", but must be from 1 to ", items.cols());
    mean_.setZero(items.cols());
    detail::for_each_row(items, [&](Index, const ItemView::Row& cells) {
      for (const auto& [column, value] : cells) mean_[column] += value;
    });
    mean_ /= static_cast<double>(items.rows());

    Eigen::MatrixXd scatter = Eigen::MatrixXd::Zero(items.cols(), items.cols());
    for_each_block(items, [&](Index, const Eigen::MatrixXd& block) {
      scatter.selfadjointView<Eigen::Lower>().rankUpdate(block);
    });
    axes_ = detail::Spectrum(scatter).vectors.leftCols(dimensions);
  }

  /// One column a component, from the most variance down.
  const Eigen::MatrixXd& axes() const { return axes_; }

  Eigen::MatrixXd transform(const ItemView& items) const {
    detail::check_width(items, mean_.size(), "this PCA");
    Eigen::MatrixXd result(items.rows(), axes_.cols());
    for_each_block(items, [&](Index begin, const Eigen::MatrixXd& block) {
      result.middleRows(begin, block.cols()) = block.transpose().lazyProduct(axes_);
    });
    return result;
  }

 private:
  /// Calls visit(first_row, block), with a centred item in each column of `block`.
  template <class Visit>
  void for_each_block(const ItemView& items, const Visit& visit) const {
    constexpr Index size = 128;
    ItemView::Row cells;
    for (Index begin = 0; begin < items.rows(); begin += size) {
      Eigen::MatrixXd block(items.cols(), std::min(size, items.rows() - begin));
      for (Index i = 0; i < block.cols(); ++i) {
        block.col(i) = -mean_;
        items.read(begin + i, cells);
        for (const auto& [column, value] : cells) block(column, i) += value;
      }
      visit(begin, block);
    }
  }

  Eigen::VectorXd mean_;
  Eigen::MatrixXd axes_;
};

}  // namespace sca
