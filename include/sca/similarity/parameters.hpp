#pragma once

#include "sca/similarity/inference.hpp"

namespace sca::detail {

/// A model's numbers in working coordinates, stacked over its components. A gradient has the same
/// shape. Whatever works on these is the same code for every metric.
struct Parameters {
  Eigen::MatrixXd factors;  ///< rank() rows for each component.
  Eigen::VectorXd biases;
  Eigen::VectorXd reliabilities;
  Eigen::MatrixXd gate_weights;  ///< A row for each component, or none without gates.
  Eigen::VectorXd gate_offsets;
  Calibration calibration;

  Index components() const { return biases.size(); }
  Index features() const { return factors.cols(); }
  Index rank() const { return factors.rows() / components(); }
  bool gated() const { return gate_offsets.size() > 0; }
  auto factor(Index component) { return factors.middleRows(component * rank(), rank()); }
  auto factor(Index component) const { return factors.middleRows(component * rank(), rank()); }

  /// The diagonal of each component's matrix, one a row.
  Eigen::MatrixXd diagonals() const {
    Eigen::MatrixXd result(components(), features());
    for (Index k = 0; k < components(); ++k) result.row(k) = factor(k).colwise().squaredNorm();
    return result;
  }

  template <class Scalar, class Local>
  void configure(Inference<Scalar, Local>& inference) const {
    for (Index k = 0; k < components(); ++k) inference.add(biases[k], reliabilities[k]);
  }
};

}  // namespace sca::detail
