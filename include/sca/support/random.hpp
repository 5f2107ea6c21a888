#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <random>
#include <vector>

#include "sca/support/eigen.hpp"

namespace sca {

/// Seeded random numbers. The standard distributions differ between standard libraries, so only
/// the engine is taken from <random>.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// Uniform on [0, 1).
  double uniform() { return static_cast<double>(engine_() >> 11U) * 0x1p-53; }

  /// Uniform on 0 to count - 1.
  Index below(Index count) { return static_cast<Index>(engine_() % count); }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  Eigen::MatrixXd normal(Index rows, Index columns) {
    Eigen::MatrixXd values(rows, columns);
    for (Index i = 0; i < values.size(); ++i) values(i) = normal();
    return values;
  }

  template <class Value>
  void shuffle(std::vector<Value>& values) {
    for (Index i = std::ssize(values); i > 1; --i) std::swap(values[i - 1], values[below(i)]);
  }

  std::vector<Index> permutation(Index count) {
    std::vector<Index> order(count);
    std::iota(order.begin(), order.end(), 0);
    shuffle(order);
    return order;
  }

 private:
  std::mt19937_64 engine_;
};

namespace detail {

/// Bits that look random, and are the same for the same `bits`.
constexpr std::uint64_t scramble(std::uint64_t bits) {
  for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 31U) * 0x9e3779b97f4a7c15U;
  return bits ^ bits >> 32U;
}

}  // namespace detail
}  // namespace sca
