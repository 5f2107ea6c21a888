#pragma once

#include "sca/similarity/parameters.hpp"

namespace sca::detail {

/// What the E-step finds, besides the posteriors that it keeps for the M-step.
struct Expectation {
  double loss = 0;
  Eigen::VectorXd reliabilities;  ///< Their exact EM update.
};

/// Past log-odds this far on the wrong side, a pair's loss grows only as their logarithm. Otherwise
/// one similar pair that is very far apart would outweigh all the rest. EM's losses are exact.
inline constexpr double gross_error = 16;

/// The negative log-likelihood of some pairs, averaged over their weights.
class Loss {
 public:
  virtual ~Loss() = default;

  /// Also sets the gradient if that is asked for.
  virtual double loss(const Parameters& parameters, Parameters* gradient) = 0;
};

/// A set of labelled pairs, as fitting sees it. The interface hides the metric, so that fitting is
/// compiled only once.
class Likelihood : public Loss {
 public:
  virtual Index features() const = 0;

  /// The E-step, for a model with no gates and no calibration.
  virtual Expectation expect(const Parameters& parameters) = 0;

  /// What the M-step lowers: the paper's equation 8, negated, under the last E-step's posteriors.
  /// It sets the gradient of the factors and the biases.
  virtual double expected_loss(const Parameters& parameters, Parameters& gradient) = 0;

  /// The gradient in the matrices M rather than in their factors, stacked. It is for full metrics
  /// only, and must directly follow the call that found the gradient in the factors.
  virtual Eigen::MatrixXd matrix_gradient() = 0;

  /// Each component's mean distance, with none counted as more than `cap`.
  virtual Eigen::VectorXd mean_distances(const Parameters& parameters, double cap) = 0;

  /// What each component alone explains of the similar pairs: its mean squared share. That is small
  /// for a dead component, and for one that only repeats another.
  virtual Eigen::VectorXd own_shares(const Parameters& parameters) = 0;

  /// The log-odds of the pairs, with their weights negated where they are dissimilar.
  struct Scores {
    Eigen::VectorXd log_odds;
    Eigen::VectorXd signed_weights;
  };
  virtual Scores scores(const Parameters& parameters) = 0;

  /// directions C, where C sums u v' + v u' over the pairs, with the signed weights, after the
  /// two labels are balanced. Its leading directions are those along which similar items agree.
  virtual Eigen::MatrixXd agreement(const Eigen::MatrixXd& directions) = 0;

  /// directions X', over the items that the pairs name.
  virtual Eigen::MatrixXd project(const Eigen::MatrixXd& directions) = 0;
};

}  // namespace sca::detail
