#pragma once

#include <algorithm>

#include "sca/support/lanes.hpp"

// First guesses at a model's shape, from the size of the problem alone.
namespace sca::detail {

struct Problem {
  bool has_rank = true;
  Index items = 0;
  Index features = 0;  ///< Those that vary.
  Index columns = 0;   ///< All of them, as a fitted model stores a weight for each.
  Index pairs = 0;
  int groups = 0;        ///< The classes behind mined pairs, or 0.
  double base_loss = 0;  ///< The loss of always answering with the base rate.
};

/// Defaults keep a model to about this many numbers. L-BFGS holds some thirty copies of them.
inline constexpr Index parameter_budget = Index{1} << 23U;

/// More than most problems need, as a spare component is easier to remove than one is to add.
inline int default_components(const Problem& problem) {
  const Index wanted = problem.groups > 0 ? std::clamp(2 * problem.groups, 4, 16) : 10;
  const Index affordable = parameter_budget / (problem.columns * (problem.has_rank ? 8 : 1));
  return static_cast<int>(std::max<Index>(std::min(wanted, affordable), 1));
}

/// A rank at which each component can cover twice its share of the features, in whole lanes.
inline Index default_rank(const Problem& problem, Index components) {
  const Index wanted =
      std::clamp<Index>(2 * problem.features / components, 1, components <= 2 ? 64 : 32);
  const Index affordable = std::max<Index>(parameter_budget / (components * problem.columns), 2);
  return std::min(padded(wanted), affordable);
}

inline constexpr double weakest_ridge = 1e-5;

/// Mined pairs follow from the items, so it is the items that limit what can be learned from them.
inline double default_ridge(const Problem& problem) {
  const double ridge = problem.groups > 0 ? 0.04 * static_cast<double>(problem.features) /
                                                static_cast<double>(problem.items)
                                          : 0.3 / static_cast<double>(problem.pairs);
  return std::clamp(ridge, weakest_ridge, 0.01);
}

}  // namespace sca::detail
