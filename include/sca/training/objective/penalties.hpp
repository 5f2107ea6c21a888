#pragma once

#include <algorithm>
#include <cmath>

#include "sca/training/objective.hpp"
#include "sca/training/report.hpp"

namespace sca::detail {

/// The sparsity penalty is rounded off below this column length, to keep it differentiable.
inline constexpr double sparsity_smoothing = 1e-3;

/// The penalties on the metrics depend only on their diagonals, one a row. Returns their value, and
/// writes their derivative in those diagonals.
inline double diagonal_penalty(const Penalties& penalties, const Eigen::MatrixXd& diagonals,
                               Eigen::MatrixXd& derivative) {
  double value = 0;
  derivative.setConstant(diagonals.rows(), diagonals.cols(), penalties.ridge);
  for (Index j = 0; j < diagonals.cols(); ++j) {
    double total = 0;
    for (Index k = 0; k < diagonals.rows(); ++k) total += diagonals(k, j);
    value += penalties.ridge * total;
    if (penalties.disjointness == 0 && penalties.sparsity == 0) continue;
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

/// Like the functions below, it returns the penalty and adds its gradient.
inline double metric_penalty(const Penalties& penalties, const Parameters& parameters,
                             Parameters& gradient) {
  Eigen::MatrixXd derivative;
  const double value = diagonal_penalty(penalties, parameters.diagonals(), derivative);
  const Index rank = parameters.rank();
  const double* factor = parameters.factors.data();
  double* by_factor = gradient.factors.data();
  for (const double by_diagonal : cells_of(derivative)) {
    for (Index row = 0; row < rank; ++row) *by_factor++ += 2 * by_diagonal * *factor++;
  }
  return value;
}

/// `weight` times the sum of the squares of `values`.
inline double squares_penalty(double weight, std::span<const double> values,
                              std::span<double> gradient) {
  double sum = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    sum += values[i] * values[i];
    gradient[i] += 2 * weight * values[i];
  }
  return weight * sum;
}

/// `weight` times the sum of the squared differences between `values` and their mean, relative to
/// their mean square. It pulls the weights of features towards plain distance, at any scale.
inline double unevenness_penalty(double weight, std::span<const double> values,
                                 std::span<double> gradient) {
  if (weight == 0) return 0;
  double sum = 0;
  double squares = 0;
  for (const double value : values) {
    sum += value;
    squares += value * value;
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    gradient[i] += 2 * weight * sum / squares * (values[i] * sum / squares - 1);
  }
  return weight * (static_cast<double>(values.size()) - sum * sum / squares);
}

/// All that holds a model back in joint training.
struct Restraints {
  Penalties penalties{};
  double evenness = 0;      ///< The weight of unevenness_penalty on the factors.
  bool keep_zeros = false;  ///< Whether a feature that a component does not use must stay unused.
  double trust = 0;         ///< The weight of the squared differences from `expected_views`.
  Eigen::MatrixXd expected_views{};
};

inline double surprise_penalty(const Restraints& restraints, const Parameters& at,
                               Parameters& gradient) {
  double sum = 0;
  for (Index i = 0; restraints.trust > 0 && i < at.view_weights.size(); ++i) {
    const double surprise = at.view_weights(i) - restraints.expected_views(i);
    sum += surprise * surprise;
    gradient.view_weights(i) += 2 * restraints.trust * surprise;
  }
  return restraints.trust * sum;
}

/// For training a fitted model further. If each component has features of its own, it keeps to
/// them.
inline Restraints restraints_for(const Penalties& penalties, const Parameters& fitted) {
  const Eigen::MatrixXd weights = fitted.diagonals();
  bool own_features = false;
  for (Index j = 0; j < weights.cols(); ++j) {
    for (Index k = 1; k < weights.rows(); ++k) {
      own_features = own_features || (weights(k, j) == 0) != (weights(0, j) == 0);
    }
  }
  return {.penalties = penalties, .keep_zeros = own_features};
}

/// The ridge that is next to none.
inline constexpr double weakest_ridge = 1e-5;

/// The least weight on the squared biases. A higher bias turns the soft OR into a hard one, which
/// leaves the optimiser no slope to follow.
inline constexpr double weakest_bias_prior = 1e-3;

/// The penalties on the metrics and gates, and weak priors on the rest. Without the priors, biases
/// and the slope would sharpen the model in place of the metrics, and escape the ridge. Views are
/// left free, so that the ridge pulls towards plain distance.
inline double joint_penalty(const Restraints& restraints, const Parameters& at,
                            Parameters& gradient) {
  const double ridge = restraints.penalties.ridge;
  const double excess = at.calibration.slope - 1;
  return metric_penalty(restraints.penalties, at, gradient) +
         surprise_penalty(restraints, at, gradient) +
         unevenness_penalty(restraints.evenness, cells_of(at.factors), cells_of(gradient.factors)) +
         squares_penalty(ridge, cells_of(at.gate_weights), cells_of(gradient.gate_weights)) +
         squares_penalty(weakest_ridge, cells_of(at.view_weights),
                         cells_of(gradient.view_weights)) +
         squares_penalty(std::max(ridge, weakest_bias_prior), cells_of(at.biases),
                         cells_of(gradient.biases)) +
         squares_penalty(std::max(ridge, weakest_ridge), {&excess, 1},
                         {&gradient.calibration.slope, 1});
}

/// Zeroes the columns of each component's factor whose entry in `diagonals` is at most `limit`.
inline void zero_columns(const Eigen::MatrixXd& diagonals, double limit, Parameters& parameters) {
  double* column = parameters.factors.data();
  for (const double diagonal : cells_of(diagonals)) {
    if (diagonal <= limit) std::fill_n(column, parameters.rank(), 0.0);
    column += parameters.rank();
  }
}

/// What every joint trainer lowers, in one process, as a stream or over MPI. It writes `gradient`.
inline Step joint_objective(Objective& loss, const Restraints& restraints, const Parameters& at,
                            Parameters& gradient) {
  const Step step{loss(at, gradient), joint_penalty(restraints, at, gradient)};
  if (restraints.keep_zeros) zero_columns(at.diagonals(), 0, gradient);
  return step;
}

/// Sets to exactly zero the columns that the sparsity penalty has pushed into its rounded tip.
inline void drop_features(const Penalties& penalties, Parameters& parameters) {
  constexpr double tip = 3 * sparsity_smoothing;
  if (penalties.sparsity > 0) zero_columns(parameters.diagonals(), tip * tip, parameters);
}

}  // namespace sca::detail
