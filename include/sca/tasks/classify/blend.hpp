#pragma once

#include <cmath>
#include <vector>

#include "sca/support/lbfgs.hpp"

namespace sca::detail {

/// What several rules make of one query: a row a class and a column a rule, as logits.
using Opinions = Eigen::MatrixXd;

/// The class probabilities of a weighted sum of opinions.
inline Eigen::VectorXd blend(const Opinions& opinions, const Eigen::VectorXd& weights) {
  Eigen::VectorXd chances = opinions.lazyProduct(weights);
  const double top = chances.maxCoeff();
  for (double& chance : cells_of(chances)) chance = std::exp(chance - top);
  return chances / chances.sum();
}

/// The weights under which the true `classes` are most probable. They stay positive, and where the
/// queries say little they stay near the `usual` ones.
inline Eigen::VectorXd fit_blend(const std::vector<Opinions>& queries,
                                 const std::vector<int>& classes, const Eigen::VectorXd& usual) {
  constexpr double spread = 1;  // Of the logarithm of a weight, before any query is seen.
  constexpr int iterations = 30;
  const auto weights_at = [&](const Eigen::VectorXd& x) {
    Eigen::VectorXd weights = usual;
    for (Index rule = 0; rule < x.size(); ++rule) weights[rule] *= std::exp(x[rule]);
    return weights;
  };
  const auto function = [&](const Eigen::VectorXd& x, Eigen::VectorXd& gradient) {
    const Eigen::VectorXd weights = weights_at(x);
    double loss = x.squaredNorm() / (2 * spread * spread);
    gradient = x / (spread * spread);
    for (std::size_t at = 0; at < queries.size(); ++at) {
      Eigen::VectorXd errors = blend(queries[at], weights);
      loss -= std::log(errors[classes[at]] + 1e-300);
      errors[classes[at]] -= 1;
      for (Index rule = 0; rule < x.size(); ++rule) {
        gradient[rule] += weights[rule] * queries[at].col(rule).dot(errors);
      }
    }
    return loss;
  };
  Eigen::VectorXd x = Eigen::VectorXd::Zero(usual.size());
  int done = 0;
  minimize(function, x, [&](const Eigen::VectorXd&, double) { return ++done < iterations; });
  return weights_at(x);
}

}  // namespace sca::detail
