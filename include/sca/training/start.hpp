#pragma once

#include <cmath>

#include "sca/support/orthonormal.hpp"
#include "sca/support/random.hpp"
#include "sca/training/likelihood.hpp"

// Where training starts. L = 0 is stationary and equal components never part, so neither will do.
namespace sca::detail {

/// The paper's metrics have full rank. Past this many features that would cost their square.
inline constexpr Index paper_rank = 128;

/// The mean distance of the pairs at the start, where the local similarity is neither 0 nor 1.
inline constexpr double start_distance = 3;

/// Orthonormal rows that lean towards the directions along which similar items agree.
inline Eigen::MatrixXd agreed_directions(Likelihood& likelihood, Index count, Random& random) {
  const Index features = likelihood.features();
  if (count >= features) return Eigen::MatrixXd::Identity(features, features);
  Eigen::MatrixXd columns = random.normal(features, count);
  for (int power = 0; power < 2; ++power) {
    const Eigen::MatrixXd agreed = likelihood.agreement(columns.transpose()).transpose();
    // A trace of the old directions keeps the rank where few pairs span few directions.
    columns = agreed.normalized() + 1e-3 * columns.normalized();
    orthonormalize(columns);
  }
  return columns.transpose();
}

/// Components near one plain distance, each disturbed in its own way. `rank` is 0 if diagonal.
inline Parameters start(Likelihood& likelihood, Index components, Index rank, bool noisy,
                        Random& random) {
  const Index features = likelihood.features();
  const Eigen::MatrixXd base =
      rank > 0 ? agreed_directions(likelihood, rank, random) : Eigen::MatrixXd::Ones(1, features);
  const double size = rank > 0 ? 1 / std::sqrt(static_cast<double>(features)) : 1;
  const double noise = components > 1 ? 0.5 * size : 0;

  Parameters parameters{noise * random.normal(components * base.rows(), features),
                        Eigen::VectorXd::Zero(components),
                        Eigen::VectorXd::Constant(components, noisy ? 0.9 : 1),
                        Eigen::MatrixXd(0, features),
                        Eigen::VectorXd(),
                        Calibration()};
  for (Index k = 0; k < components; ++k) parameters.factor(k) += base;
  for (Index k = 0; k < components && components > 1; ++k) {
    // Each leans on features of its own.
    for (Index j = 0; j < features; ++j)
      parameters.factor(k).col(j) *= std::exp(0.35 * random.normal());
  }
  // Outliers must not set the scale, so it is found again with a cap that ignores them.
  double cap = 1e30;
  for (int round = 0; round < 12; ++round, cap = 10 * start_distance) {
    const Eigen::ArrayXd distances = likelihood.mean_distances(parameters, cap);
    if (round > 0 && (distances > 0.7 * start_distance).all()) break;
    for (Index k = 0; k < components; ++k) {
      if (distances[k] > 0) parameters.factor(k) *= std::sqrt(start_distance / distances[k]);
    }
  }
  return parameters;
}

/// The unit centres of spherical k-means over the columns of `points`.
inline Eigen::MatrixXd cluster_directions(const Eigen::MatrixXd& points, Index count,
                                          Random& random) {
  const Index used = std::min<Index>(points.cols(), 4096);
  Eigen::MatrixXd centres = random.normal(points.rows(), count);
  for (int round = 0; round < 10; ++round) {
    // A centre that wins no point keeps its direction.
    Eigen::MatrixXd sums = 1e-9 * centres;
    for (Index i = 0; i < used; ++i) {
      const auto point = points.col(i * points.cols() / used);
      Index nearest = 0;
      centres.transpose().lazyProduct(point).maxCoeff(&nearest);
      sums.col(nearest) += point.normalized();
    }
    centres = sums.colwise().normalized();
  }
  return centres;
}

/// Gives each component a gate that leans towards its own cluster of the items.
inline void add_gates(Likelihood& likelihood, Parameters& parameters, Random& random) {
  const Index components = parameters.components();
  const Eigen::MatrixXd directions = agreed_directions(likelihood, lane_count, random);
  Eigen::MatrixXd points = likelihood.project(directions);
  const Eigen::VectorXd mean = points.rowwise().mean();
  points.colwise() -= mean;
  Eigen::MatrixXd centres = cluster_directions(points, components, random);
  for (Index k = 0; k < components; ++k) {
    const double spread = centres.col(k).transpose().lazyProduct(points).norm() /
                          std::sqrt(static_cast<double>(points.cols()));
    centres.col(k) *= spread > 0 ? 1 / spread : 0;
  }
  parameters.gate_weights = centres.transpose().lazyProduct(directions);
  parameters.gate_offsets = -centres.transpose().lazyProduct(mean);
}

/// Moves the calibration's offset so that the mean log-odds are those of the base rate.
inline void centre_log_odds(Likelihood& likelihood, Parameters& parameters) {
  const auto [log_odds, weights] = likelihood.scores(parameters);
  const double total = weights.cwiseAbs().sum();
  const double rate = std::clamp(weights.cwiseMax(0).sum() / total, 1e-9, 1 - 1e-9);
  parameters.calibration.offset +=
      logit(rate) - log_odds.cwiseMax(-30).dot(weights.cwiseAbs()) / total;
}

}  // namespace sca::detail
