#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>

namespace sca::detail {

template <std::floating_point Scalar>
Scalar sigmoid(Scalar log_odds) {
  return 1 / (1 + std::exp(-log_odds));
}

inline double logit(double probability) { return std::log(probability / (1 - probability)); }

/// log(1 + e^x), which does not overflow.
template <std::floating_point Scalar>
Scalar softplus(Scalar x) {
  return std::max(x, Scalar(0)) + std::log1p(std::exp(-std::abs(x)));
}

}  // namespace sca::detail
