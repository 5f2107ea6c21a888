#pragma once

#include "sca/similarity/parameters.hpp"

namespace sca {

/// A mean loss as a function of a model's parameters. Every trainer lowers one of these.
class Objective {
 public:
  virtual ~Objective() = default;

  /// Returns the loss, and writes `gradient`, which must have the shape of `parameters`.
  virtual double operator()(const Parameters& parameters, Parameters& gradient) = 0;
};

/// What an M-step lowers: the paper's equation 8, negated, under the posteriors of one E-step. Its
/// gradient covers the factors, the weights of views and the biases.
class ExpectedLoss : public Objective {
 public:
  /// For full metrics: the gradient in the matrices M, stacked, in place of that in their factors.
  virtual Eigen::MatrixXd matrix_gradient(const Parameters& parameters) = 0;
};

}  // namespace sca
