#pragma once

#include <cmath>

#include "sca/support/orthonormal.hpp"
#include "sca/support/random.hpp"
#include "sca/training/objective/likelihood.hpp"

// Where training starts. L = 0 is stationary and equal components never part, so neither will do.
// The functions are templates so that a file which does not train does not compile them.
namespace sca::detail {

/// The median distance of the pairs at the start, where the local similarity is neither 0 nor 1.
inline constexpr double start_distance = 3;

/// Components that can fail start so, where their reliability still has a slope to follow.
inline constexpr double start_reliability = 0.9;

/// The form of a model.
struct Shape {
  Index components = 1;
  Index rank = 0;  ///< 0 is a weight for each feature.
  bool noisy = true;
};

/// Components with no distance yet.
inline Parameters blank(const Shape& shape, Index features) {
  return {.factors = Eigen::MatrixXd::Zero(shape.components * shape.rank, features),
          .biases = Eigen::VectorXd::Zero(shape.components),
          .reliabilities =
              Eigen::VectorXd::Constant(shape.components, shape.noisy ? start_reliability : 1),
          .gate_weights = Eigen::MatrixXd(0, features),
          .gate_offsets = {},
          .calibration = {}};
}

/// Multiplies the distances of component `k` by the square of `factor`.
inline void stretch(Parameters& parameters, Index k, double factor) {
  for (Index j = 0; j < parameters.features(); ++j) {
    for (Index row = 0; row < parameters.rank(); ++row) {
      parameters.factors(k * parameters.rank() + row, j) *= factor;
    }
  }
  for (Index view = 0; view < parameters.view_weights.cols(); ++view) {
    parameters.view_weights(k, view) *= factor;
  }
}

inline void set_start_distance(Likelihood& likelihood, Parameters& parameters) {
  const Eigen::VectorXd distances = likelihood.median_distances(parameters);
  for (Index k = 0; k < distances.size(); ++k) {
    if (distances[k] > 0) stretch(parameters, k, std::sqrt(start_distance / distances[k]));
  }
}

/// Orthonormal rows that lean towards the directions along which similar items agree.
template <std::same_as<Eigen::MatrixXd> Dense = Eigen::MatrixXd>
Dense agreed_directions(Likelihood& likelihood, Index count, Random& random) {
  const Index features = likelihood.features();
  if (count >= features) return Dense::Identity(features, features);
  Dense columns = random.normal(features, count);
  for (int power = 0; power < 2; ++power) {
    const Dense agreed = Dense(likelihood.agreement(columns.transpose())).transpose();
    // A trace of the old directions keeps the rank where few pairs span few directions.
    columns = agreed.normalized() + 1e-3 * columns.normalized();
    orthonormalize(columns);
  }
  return columns.transpose();
}

/// Components near one plain distance, each disturbed in its own way and leaning on features of
/// its own. The rank is capped at the number of features.
template <std::same_as<Eigen::MatrixXd> Dense = Eigen::MatrixXd>
Parameters random_start(Likelihood& likelihood, const Shape& shape, Random& random) {
  constexpr double disturbance = 0.5;  // Of a typical cell.
  constexpr double lean = 0.35;        // The spread of the logarithm of a feature's weight.
  const Index features = likelihood.features();
  const Dense base = shape.rank > 0 ? agreed_directions<Dense>(likelihood, shape.rank, random)
                                    : Dense(Dense::Ones(1, features));
  const double cell = shape.rank > 0 ? 1 / std::sqrt(static_cast<double>(features)) : 1;
  const double apart = shape.components > 1 ? 1 : 0;
  Parameters parameters = blank({shape.components, base.rows(), shape.noisy}, features);
  parameters.diagonal = shape.rank == 0;
  for (Index j = 0; j < features; ++j) {
    for (Index k = 0; k < shape.components; ++k) {
      const double scale = std::exp(apart * lean * random.normal());
      for (Index row = 0; row < base.rows(); ++row) {
        parameters.factors(k * base.rows() + row, j) =
            scale * (base(row, j) + apart * disturbance * cell * random.normal());
      }
    }
  }
  set_start_distance(likelihood, parameters);
  return parameters;
}

}  // namespace sca::detail
