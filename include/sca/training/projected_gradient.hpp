#pragma once

#include "sca/training/m_step.hpp"

// After the header above, which wraps the first include of Eigen.
#include <Eigen/Eigenvalues>

namespace sca {

/// The paper's other M-step, for full metrics of full rank: gradient steps on each M itself, with
/// negative eigenvalues then set to zero. It is slower than LbfgsStep, but convex in M.
struct ProjectedGradientStep {
  int iterations = 10;

  template <class = void>  // So that it is compiled only if used.
  void operator()(ExpectedLoss& loss, const Penalties& penalties, Parameters& parameters) const {
    const Index rank = parameters.diagonal ? 0 : parameters.rank();
    detail::require(rank >= parameters.features(),
                    "the projected-gradient M-step needs full metrics of rank ",
                    parameters.features(), ", not ", rank);
    Parameters gradient = parameters;
    const auto objective = [&](const Parameters& at) {
      const double value = loss(at, gradient);
      return value + detail::metric_penalty(penalties, at, gradient);
    };
    double value = objective(parameters);
    double step = 1;
    for (int iteration = 0; iteration < iterations; ++iteration) {
      const Eigen::MatrixXd by_matrices = loss.matrix_gradient(parameters);
      const Eigen::VectorXd by_biases = gradient.biases;
      for (step *= 2;; step /= 2) {
        if (step < 1e-12) return;
        Parameters trial = descend(penalties, parameters, by_matrices, by_biases, step);
        const double trial_value = objective(trial);
        if (trial_value < value) {
          value = trial_value;
          parameters = std::move(trial);
          break;
        }
      }
    }
  }

 private:
  template <class = void>
  static Parameters descend(const Penalties& penalties, Parameters parameters,
                            const Eigen::MatrixXd& by_matrices, const Eigen::VectorXd& by_biases,
                            double step) {
    const Index size = parameters.features();
    Eigen::MatrixXd by_diagonals;
    detail::diagonal_penalty(penalties, parameters.diagonals(), by_diagonals);
    for (Index k = 0; k < parameters.components(); ++k) {
      auto factor = parameters.factor(k);
      Eigen::MatrixXd matrix = factor.transpose().lazyProduct(factor);
      matrix -= step * by_matrices.middleRows(k * size, size);
      matrix.diagonal() -= step * by_diagonals.row(k).transpose();
      const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(matrix);
      factor.setZero();  // It has spare rows if some feature is constant.
      factor.topRows(size) = solver.eigenvalues().cwiseMax(0).cwiseSqrt().asDiagonal() *
                             solver.eigenvectors().transpose();
    }
    parameters.biases =
        (parameters.biases - step * by_biases).cwiseMax(-bias_limit).cwiseMin(bias_limit);
    return parameters;
  }
};

}  // namespace sca
