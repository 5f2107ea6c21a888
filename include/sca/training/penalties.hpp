#pragma once

#include <algorithm>
#include <cmath>

#include "sca/similarity/parameters.hpp"

namespace sca {

/// Added to the mean loss of a pair. They see scaled features, so units do not matter.
struct Penalties {
  double ridge = 0;         ///< Times the sum of the traces of M, and the squared gate weights.
  double disjointness = 0;  ///< Times the paper's equation 9: components avoid shared features.
  double sparsity = 0;      ///< Times the sum of the lengths of L's columns: features drop out.
};

namespace detail {

/// The sparsity penalty is rounded off below this column length, to keep it differentiable.
inline constexpr double sparsity_smoothing = 1e-3;

inline void check(const Penalties& penalties) {
  for (const double weight : {penalties.ridge, penalties.disjointness, penalties.sparsity}) {
    require(weight >= 0 && std::isfinite(weight), "a penalty is ", weight,
            ", but ridge, disjointness and sparsity must be finite and 0 or more");
  }
}

/// The penalties on the metrics depend only on their diagonals, one a row. Returns their value, and
/// writes their derivative in those diagonals.
inline double diagonal_penalty(const Penalties& penalties, const Eigen::MatrixXd& diagonals,
                               Eigen::MatrixXd& derivative) {
  double value = penalties.ridge * diagonals.sum();
  derivative.setConstant(diagonals.rows(), diagonals.cols(), penalties.ridge);
  for (Index j = 0; (penalties.disjointness > 0 || penalties.sparsity > 0) && j < diagonals.cols();
       ++j) {
    const double total = diagonals.col(j).sum();
    for (Index k = 0; k < diagonals.rows(); ++k) {
      const double others = total - diagonals(k, j);
      const double length = std::sqrt(diagonals(k, j) + sparsity_smoothing * sparsity_smoothing);
      value += penalties.disjointness * diagonals(k, j) * others +
               penalties.sparsity * (length - sparsity_smoothing);
      derivative(k, j) += 2 * penalties.disjointness * others + penalties.sparsity / (2 * length);
    }
  }
  return value;
}

inline double metric_penalty(const Penalties& penalties, const Parameters& parameters,
                             Parameters* gradient) {
  Eigen::MatrixXd derivative;
  const double value = diagonal_penalty(penalties, parameters.diagonals(), derivative);
  for (Index k = 0; gradient && k < parameters.components(); ++k) {
    gradient->factor(k) += parameters.factor(k) * (2 * derivative.row(k)).asDiagonal();
  }
  return value;
}

/// The penalties on the metrics and gates, and weak priors on the biases and the slope. Without
/// the priors those two would sharpen the model in place of the metrics, and escape the ridge.
inline double joint_penalty(const Penalties& penalties, const Parameters& parameters,
                            Parameters* gradient) {
  const double ridge = penalties.ridge;
  const double on_slope = std::max(ridge, 1e-5);
  const double on_biases = std::max(ridge, 1e-3);
  const double excess = parameters.calibration.slope - 1;
  if (gradient) {
    gradient->gate_weights += 2 * ridge * parameters.gate_weights;
    gradient->biases += 2 * on_biases * parameters.biases;
    gradient->calibration.slope += 2 * on_slope * excess;
  }
  return metric_penalty(penalties, parameters, gradient) +
         ridge * parameters.gate_weights.squaredNorm() +
         on_biases * parameters.biases.squaredNorm() + on_slope * excess * excess;
}

/// Sets to exactly zero the columns that the sparsity penalty has pushed into its rounded tip.
inline void drop_features(const Penalties& penalties, Parameters& parameters) {
  for (Index k = 0; penalties.sparsity > 0 && k < parameters.components(); ++k) {
    for (Index j = 0; j < parameters.features(); ++j) {
      auto column = parameters.factor(k).col(j);
      if (column.norm() < 3 * sparsity_smoothing) column.setZero();
    }
  }
}

}  // namespace detail
}  // namespace sca
