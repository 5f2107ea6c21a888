#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "sca/relational/detail/scoring/dense.hpp"
#include "sca/support/random.hpp"

// The distributions that Gibbs sampling draws from.
namespace sca::relational::detail {

/// Standard normal numbers, by Box and Muller's method on whole Lanes.
SCA_KERNEL inline void draw_normals(std::vector<Lanes<float>>& out, Random& random) {
  for (std::size_t k = 0; k < out.size(); k += 2) {
    Lanes<float> radius, angle;
    for (int lane = 0; lane < lane_count; ++lane) {
      const Index bits = random.below(Index{1} << 48);
      radius[lane] = static_cast<float>((bits >> 24) + 1);
      angle[lane] = static_cast<float>(bits & 0xFFFFFF);
    }
    radius = (-2 * (0x1p-24F * radius).log()).max(0.0F).sqrt();
    angle *= 0x1p-23F * std::numbers::pi_v<float>;
    out[k] = radius * angle.cos();
    if (k + 1 < out.size()) out[k + 1] = radius * angle.sin();
  }
}

/// With rate 1, by Marsaglia and Tsang's method.
inline double draw_gamma(double shape, Random& random) {
  if (shape == 1) return -std::log(1 - random.uniform());
  const double d = shape + (shape < 1 ? 2.0 : -1.0) / 3;
  const double shrink = shape < 1 ? std::pow(1 - random.uniform(), 1 / shape) : 1;
  while (true) {
    const double x = random.normal(), root = 1 + x / std::sqrt(9 * d), v = root * root * root;
    if (v <= 0) continue;
    const double u = 1 - random.uniform();
    if (u < 1 - 0.0331 * x * x * x * x || std::log(u) < x * x / 2 + d * (1 - v + std::log(v))) {
      return d * v * shrink;
    }
  }
}

/// The curvature that makes `weight` logistic observations Gaussian in their score (Polson, Scott
/// and Windle). It is a series of gammas. One more stands for all past the second, with their exact
/// mean and variance.
inline double draw_polya_gamma(double weight, double score, Random& random) {
  const double z = std::max(std::abs(score), 0.01), t = std::tanh(z / 2);
  double mean = t / (2 * z), variance = (2 * t - z * (1 - t * t)) / (4 * z * z * z), sum = 0;
  for (const double k : {0.5, 1.5}) {
    const double scale = 1 / (2 * std::numbers::pi * std::numbers::pi * k * k + z * z / 2);
    sum += scale * draw_gamma(weight, random);
    mean -= scale;
    variance -= scale * scale;
  }
  return sum + variance / mean * draw_gamma(weight * mean * mean / variance, random);
}

}  // namespace sca::relational::detail
