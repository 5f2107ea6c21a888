#pragma once

#include "sca/data/pairs.hpp"
#include "sca/similarity/parameters.hpp"

/// The loss of full metrics and its gradient in the factors, without the item-space kernel: each
/// block of differences is multiplied by L, in double. It is the yardstick for that kernel.
inline double per_pair_loss(const sca::Parameters& parameters, const sca::RowMatrix<double>& items,
                            const sca::Pairs& pairs, Eigen::MatrixXd& gradient) {
  constexpr sca::Index block = 256;
  const sca::Index rank = parameters.rank();
  const sca::Index components = parameters.components();
  const Eigen::ArrayXd odds = parameters.biases.array().exp();
  const Eigen::ArrayXd heard = parameters.reliabilities * (1 - sca::probability_floor);
  gradient.setZero(parameters.factors.rows(), parameters.features());
  sca::RowMatrix<double> differences;
  Eigen::MatrixXd projected;
  double loss = 0;
  for (sca::Index begin = 0; begin < pairs.size(); begin += block) {
    const sca::Index count = std::min(block, pairs.size() - begin);
    differences.resize(count, items.cols());
    Eigen::ArrayXd similar(count);
    for (sca::Index i = 0; i < count; ++i) {
      const sca::Pair& pair = pairs[begin + i];
      differences.row(i) = items.row(pair.first) - items.row(pair.second);
      similar[i] = pair.similar;
    }
    projected.noalias() = differences * parameters.factors.transpose();

    Eigen::ArrayXXd by_distance(count, components);
    Eigen::ArrayXd none = Eigen::ArrayXd::Ones(count);
    for (sca::Index k = 0; k < components; ++k) {
      Eigen::ArrayXd distance = Eigen::ArrayXd::Zero(count);
      for (sca::Index row = k * rank; row < (k + 1) * rank; ++row) {
        distance += projected.col(row).array().square();
      }
      const Eigen::ArrayXd growth = distance.exp();
      const Eigen::ArrayXd fires = heard[k] * (1 + odds[k]) / (growth + odds[k]);
      none *= 1 - fires;
      by_distance.col(k) = fires / (1 - fires) * growth / (growth + odds[k]);
    }
    loss -= (similar * (1 - none) + (1 - similar) * none).log().sum();
    by_distance.colwise() *= (similar * none / (1 - none + 1e-300) - (1 - similar)).eval();
    for (sca::Index row = 0; row < projected.cols(); ++row) {
      projected.col(row).array() *= by_distance.col(row / rank);
    }
    gradient.noalias() += projected.transpose() * differences;
  }
  gradient *= 2 / static_cast<double>(pairs.size());
  return loss / static_cast<double>(pairs.size());
}
