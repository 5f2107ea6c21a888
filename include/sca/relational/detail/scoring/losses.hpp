#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <utility>

#include "sca/relational/schema.hpp"
#include "sca/support/lanes.hpp"
#include "sca/support/logistic.hpp"

namespace sca::relational::detail {

/// Below this, softplus and sigmoid are both exp, and their ratio would be 0 / 0.
inline constexpr float far_below = -30;

/// The expected value of a cell.
inline float expectation(Loss loss, float score) {
  if (loss == Loss::gaussian) return score;
  return loss == Loss::bernoulli ? sigmoid(score) : softplus(score);
}

/// The mean and the variance of an observation whose score is Gaussian. `noise` is that of the
/// Gaussian loss. The others sum over 16 scores, from 4 deviations below the mean to 4 above.
inline std::pair<double, double> predictive(Loss loss, double score, double variance,
                                            double noise) {
  if (loss == Loss::gaussian) return {score, variance + noise};
  const Lanes<float> steps = Lanes<float>::LinSpaced(-4, 4), weights = (steps.square() / -2).exp();
  const Lanes<float> x =
      static_cast<float>(score) + static_cast<float>(std::sqrt(variance)) * steps;
  const Lanes<float> small = (-x.abs()).max(2 * far_below).exp();
  const Lanes<float> means = loss == Loss::bernoulli
                                 ? Lanes<float>((x < 0).select(small, 1) / (1 + small))
                                 : Lanes<float>(x.max(0.0F) + small.log1p());
  const float mean = (weights * means).sum() / weights.sum();
  if (loss == Loss::bernoulli) return {mean, mean * (1 - mean)};
  return {mean, mean + (weights * (means - mean).square()).sum() / weights.sum()};
}

/// The score whose expectation is `value`, kept finite.
inline double score_for(Loss loss, double value) {
  if (loss == Loss::gaussian) return value;
  value = std::max(value, 1e-9);
  if (loss == Loss::poisson) return value + std::log(-std::expm1(-value));
  return std::log(value / std::max(1 - value, 1e-9));
}

/// The negative log-likelihood, up to a constant. Poisson's is half the deviance.
template <std::floating_point Scalar>
double loss_of(Loss loss, Scalar score, float value) {
  if (loss == Loss::gaussian) return 0.5 * (double{score} - value) * (double{score} - value);
  const double rate = softplus(score);
  if (loss == Loss::bernoulli) return rate - double{value} * score;
  if (value == 0) return rate;
  return rate - value +
         value * (std::log(double{value}) - (score < far_below ? score : std::log(rate)));
}

inline float slope_of(Loss loss, float score, float value) {
  if (loss != Loss::poisson) return expectation(loss, score) - value;
  return score < far_below ? -value : sigmoid(score) * (1 - value / softplus(score));
}

/// The curvature of a parabola that touches the loss at `score` and lies above it everywhere:
/// Jaakkola and Jordan's for Bernoulli, Seeger and Bouchard's for Poisson. It is greatest at 0.
inline float curvature_of(Loss loss, float score, float value) {
  if (loss == Loss::gaussian) return 1;
  if (loss == Loss::poisson) return 0.25F + 0.17F * value;
  return std::abs(score) < 1e-3F ? 0.25F : std::tanh(score / 2) / (2 * score);
}

/// The curvature that the loss has on average, if the score is right.
inline float information_of(Loss loss, float score) {
  if (loss == Loss::gaussian) return 1;
  const float chance = sigmoid(std::max(score, far_below));
  return chance *
         (loss == Loss::bernoulli ? 1 - chance : chance / softplus(std::max(score, far_below)));
}

}  // namespace sca::relational::detail
