#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <numbers>

#include "sca/support/across_lanes.hpp"

// The exponential and the logarithm for inference. Eigen's spend half of their time on infinities
// and denormals, which cannot arise there. In float these are right to within 3e-7.
namespace sca::detail {

using FloatRow = Tile<float>::Row;
using BitsRow = decltype(FloatRow() < FloatRow());

inline constexpr int mantissa_bits = 23;

template <class Map>
SCA_FLATTEN Lanes<float> map_rows(const Lanes<float>& values, const Map& map) {
  using Floats = Tile<float>;
  Lanes<float> result;
  unrolled<lane_count / Floats::width>([&](int i) {
    Floats::store(map(Floats::load(values.data() + i * Floats::width)),
                  result.data() + i * Floats::width);
  });
  return result;
}

/// e^x for x up to 88. In float it is 0 below -87.7.
template <class Scalar>
SCA_FLATTEN Lanes<Scalar> quick_exp(const Lanes<Scalar>& values) {
  if constexpr (std::same_as<Scalar, float>) {
    return map_rows(values.max(-88.0F), [](FloatRow x) {
      // x = n log 2 + r. The first part of log 2 is short, so that its product with n is exact.
      const auto exponent =
          __builtin_convertvector(x * std::numbers::log2e_v<float> + 127.5F, BitsRow);
      const auto n = __builtin_convertvector(exponent - 127, FloatRow);
      const FloatRow r = x - n * 0.693359375F + n * 2.12194440e-4F;
      const FloatRow square = r * r;
      // The polynomial has the least worst relative error for |r| up to half of log 2.
      const FloatRow rest =
          (0.499992307F + r * 0.166671151F) + square * (0.0418902744F + r * 0.00831250822F);
      return (1.0F + r + square * rest) * std::bit_cast<FloatRow>(exponent << mantissa_bits);
    });
  } else {
    return values.exp();
  }
}

/// log x, for x that is positive, finite and not denormal.
template <class Scalar>
SCA_FLATTEN Lanes<Scalar> quick_log(const Lanes<Scalar>& values) {
  if constexpr (std::same_as<Scalar, float>) {
    return map_rows(values, [](FloatRow x) {
      // x = 2^n m, with m within a factor of root 2 of 1, and log m = 2 artanh((m - 1) / (m + 1)).
      constexpr auto lowest = std::bit_cast<std::int32_t>(std::numbers::sqrt2_v<float> / 2);
      const BitsRow n = (std::bit_cast<BitsRow>(x) - lowest) >> mantissa_bits;
      const auto m = std::bit_cast<FloatRow>(std::bit_cast<BitsRow>(x) - (n << mantissa_bits));
      const FloatRow s = (m - 1.0F) / (m + 1.0F);
      const FloatRow square = s * s;
      const FloatRow series =
          2.0F + square * (2.0F / 3 + square * (2.0F / 5 + square * (2.0F / 7)));
      return __builtin_convertvector(n, FloatRow) * std::numbers::ln2_v<float> + s * series;
    });
  } else {
    return values.log();
  }
}

}  // namespace sca::detail
