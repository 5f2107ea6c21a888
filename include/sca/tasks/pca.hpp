#pragma once

#include "sca/data/principal_axes.hpp"

namespace sca {

/// Principal components, from the covariance matrix. As a template it is compiled only if used.
template <class Lazy = void>
class Pca {
 public:
  static constexpr Index max_features = detail::PrincipalAxes<Lazy>::max_direct_columns;

  Pca(const ItemView& items, Index dimensions)
      : found_(checked(items, dimensions), dimensions, true) {}

  /// One column a component, from the most variance down.
  const Eigen::MatrixXd& axes() const { return found_.axes; }

  Eigen::MatrixXd transform(const ItemView& items) const {
    detail::check_width(items, found_.mean.size(), "this PCA");
    return found_.project(items);
  }

 private:
  static ItemView checked(const ItemView& items, Index dimensions) {
    detail::require(items.cols() <= max_features, "PCA takes at most ", max_features,
                    " features, not ", items.cols());
    detail::require(items.rows() > 0, "PCA needs at least one item");
    detail::require(dimensions >= 1 && dimensions <= items.cols(), "dimensions is ", dimensions,
                    ", but must be from 1 to ", items.cols());
    return items;
  }

  detail::PrincipalAxes<Lazy> found_;
};

}  // namespace sca
