#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "oracle.hpp"
#include "sca/support/random.hpp"

/// Seeded models, items and pairs to set against the oracle, and a measure of disagreement.
namespace inputs {

using sca::Index;

struct Shape {
  Index components = 3;
  Index rank = 2;  ///< A diagonal model ignores it.
  Index features = 5;
  bool gated = false;
  bool calibrated = false;
  double density = 1;  ///< The share of the items' cells that are not zero.
  bool with_view = false;
};

/// Normal values times `scale`, of which about `density` are kept.
inline Eigen::MatrixXd matrix(sca::Random& random, Index rows, Index columns, double scale = 1,
                              double density = 1) {
  Eigen::MatrixXd values = random.normal(rows, columns);
  for (Index i = 0; i < values.size(); ++i) values(i) *= random.uniform() < density ? scale : 0;
  return values;
}

/// A model under which items of this shape are a few units apart.
inline oracle::Model model(sca::Random& random, const Shape& shape, bool diagonal) {
  const Index count = shape.components;
  const Index rank = diagonal ? 1 : shape.rank;
  const Index gates = shape.gated ? count : 0;
  const double scale = 1 / std::sqrt(static_cast<double>(shape.features) * shape.density);
  sca::Parameters parameters{
      matrix(random, count * rank, shape.features, scale * std::sqrt(2.0 / rank)),
      matrix(random, count, 1),
      Eigen::VectorXd(count),
      matrix(random, gates, shape.features, scale),
      matrix(random, gates, 1),
      shape.calibrated ? sca::Calibration{1.7, -0.4} : sca::Calibration{}};
  for (double& reliability : parameters.reliabilities) reliability = 0.3 + 0.65 * random.uniform();
  if (shape.with_view) {
    parameters.views = matrix(random, 1, shape.features, scale);
    parameters.view_weights = matrix(random, count, 1, 0.7);
  }
  return {parameters, diagonal};
}

/// Weighted pairs of different rows, in no order, with labels drawn by chance.
inline sca::Pairs pairs(sca::Random& random, Index items, Index count) {
  sca::Pairs result;
  while (result.size() < count) {
    const Index first = random.below(items);
    const Index second = random.below(items);
    const bool similar = random.uniform() < 0.4;
    if (first != second) result.add(first, second, similar, 0.25 + 2 * random.uniform());
  }
  return result;
}

/// The error: absolute for small values, relative for large ones, and infinite for NaN.
inline double gap(long double actual, long double expected) {
  const auto error = static_cast<double>(std::abs(actual - expected) / (1 + std::abs(expected)));
  return std::isnan(error) ? std::numeric_limits<double>::infinity() : error;
}

/// The largest gap between two dense matrices, which is infinite if their shapes differ.
template <class Actual, class Expected>
double largest_gap(const Actual& actual, const Expected& expected) {
  if (actual.rows() != expected.rows() || actual.cols() != expected.cols()) {
    return std::numeric_limits<double>::infinity();
  }
  double largest = 0;
  for (Index i = 0; i < actual.rows(); ++i) {
    for (Index j = 0; j < actual.cols(); ++j) {
      largest = std::max(largest, gap(actual(i, j), expected(i, j)));
    }
  }
  return largest;
}

}  // namespace inputs
