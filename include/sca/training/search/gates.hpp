#pragma once

#include <algorithm>
#include <cmath>

#include "sca/data/spreads.hpp"
#include "sca/training/starts.hpp"

// Where gates start.
namespace sca::detail {

/// The unit centres of spherical k-means over the columns of `points`.
inline Eigen::MatrixXd cluster_directions(const Eigen::MatrixXd& points, Index count,
                                          Random& random) {
  constexpr Index enough = 4096;
  constexpr int rounds = 10;
  const Index used = std::min(points.cols(), enough);
  Eigen::MatrixXd centres = random.normal(points.rows(), count);
  for (int round = 0; round < rounds; ++round) {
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
  // Medians, so that one far item does not flatten every gate.
  const auto median_of = [](const Eigen::VectorXd& values) {
    return median({values.data(), values.data() + values.size()});
  };
  Eigen::VectorXd middle(points.rows());
  for (Index i = 0; i < points.rows(); ++i) middle[i] = median_of(points.row(i));
  points.colwise() -= middle;
  Eigen::MatrixXd centres = cluster_directions(points, components, random);
  for (Index k = 0; k < components; ++k) {
    const Eigen::VectorXd leanings = centres.col(k).transpose().lazyProduct(points).cwiseAbs();
    // It is the standard deviation of normal data, and is not 0 where most items are equal.
    const double spread = std::max(1.5 * median_of(leanings), 0.1 * leanings.mean());
    centres.col(k) *= spread > 0 ? 1 / spread : 0;
  }
  parameters.gate_weights = centres.transpose().lazyProduct(directions);
  parameters.gate_offsets = -centres.transpose().lazyProduct(middle);
}

}  // namespace sca::detail
