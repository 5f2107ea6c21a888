#pragma once

#include <algorithm>
#include <ostream>
#include <vector>

namespace sca::relational {

/// How far a convex fit can be from the global optimum.
struct Certificate {
  /// The gap, as a share of the objective, at which a fit has converged.
  static constexpr double tolerance = 1e-4;

  double objective = 0;
  double lower_bound = 0;  ///< No model has a smaller objective.
  /// The rank found, or that of each mode of a tensor. At 0, a model keeps one column of zeros.
  std::vector<int> ranks{};

  double gap() const { return std::max(objective - lower_bound, 0.0); }
  bool closed(double share = tolerance) const { return gap() <= share * objective; }
};

inline std::ostream& operator<<(std::ostream& out, const Certificate& certificate) {
  out << "The objective, " << certificate.objective;
  for (const char* before = " at rank "; const int rank : certificate.ranks) {
    out << before << rank;
    before = " x ";
  }
  if (certificate.closed()) {
    return out << ", is within " << certificate.gap() << " of the global optimum.\n";
  }
  return out << ", is not proven optimal: it may be " << certificate.gap()
             << " too high. More iterations or a greater ridge may close the gap.\n";
}

}  // namespace sca::relational
