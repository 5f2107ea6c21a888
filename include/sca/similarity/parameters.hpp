#pragma once

#include <algorithm>

#include "sca/similarity/inference.hpp"

namespace sca {

/// A model's numbers in working coordinates, stacked over its components. A gradient has the same
/// shape. Whatever works on these is the same code for every metric.
struct Parameters {
  Eigen::MatrixXd factors;  ///< rank() rows for each component.
  Eigen::VectorXd biases;
  Eigen::VectorXd reliabilities;
  Eigen::MatrixXd gate_weights;  ///< A row for each component, or none without gates.
  Eigen::VectorXd gate_offsets;
  Calibration calibration;

  /// Whether a full metric's factor is one row that holds a weight for each feature.
  bool diagonal = false;

  /// A view is a plain distance that training does not change: a row of weights for the features.
  /// Component k adds view_weights(k, v) squared times the distance in each view v. Columns of
  /// weights past those rows are for the views of a table's fields: all of them, or none.
  Eigen::MatrixXd views{};
  Eigen::MatrixXd view_weights{};

  Index components() const { return biases.size(); }
  Index features() const { return factors.cols(); }
  Index field_views() const { return view_weights.cols() - views.rows(); }
  Index rank() const { return factors.rows() / components(); }
  bool noisy() const {
    return *std::min_element(reliabilities.data(), reliabilities.data() + components()) < 1;
  }
  bool gated() const { return gate_offsets.size() > 0; }
  auto factor(Index component) { return factors.middleRows(component * rank(), rank()); }
  auto factor(Index component) const { return factors.middleRows(component * rank(), rank()); }

  /// The diagonal of each component's L'L, one a row.
  Eigen::MatrixXd diagonals() const {
    const Index rows = rank();
    Eigen::MatrixXd result(components(), features());
    const double* value = factors.data();
    for (double& sum : detail::cells_of(result)) {
      sum = 0;
      for (Index row = 0; row < rows; ++row, ++value) sum += *value * *value;
    }
    return result;
  }

  template <class Scalar, class Local>
  void configure(detail::Inference<Scalar, Local>& inference) const {
    for (Index k = 0; k < components(); ++k) inference.add(biases[k], reliabilities[k]);
  }
};

}  // namespace sca
