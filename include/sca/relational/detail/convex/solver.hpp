#pragma once

#include <functional>
#include <vector>

#include "sca/relational/detail/scoring/factors.hpp"

namespace sca::relational::detail {

/// Solves a convex model at one ridge after another, each from where the last one ended.
class ConvexSolver {
 public:
  /// Sees the objective after each iteration, and returns whether to go on.
  using Proceed = std::function<bool(double)>;

  struct Solution {
    Factors factors;
    Certificate certificate;  ///< Of just these factors, as they are rounded.
  };

  virtual ~ConvexSolver() = default;

  /// The merged cells to fit from now on.
  virtual void use(const std::vector<Cells>& cells) = 0;

  /// Before any solve, about the least ridge that leaves rank 0.
  virtual double critical_ridge() = 0;

  /// Runs until the gap is within `tolerance` of the objective, or `proceed` says no.
  virtual Solution solve(double ridge, double tolerance, const Proceed& proceed) = 0;
};

}  // namespace sca::relational::detail
