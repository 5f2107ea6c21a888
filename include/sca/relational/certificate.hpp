#pragma once

#include <ostream>

namespace sca::relational {

/// How far a convex fit can be from the global optimum.
struct Certificate {
  double objective = 0;
  double lower_bound = 0;  ///< No model has a smaller objective.

  double gap() const { return objective - lower_bound; }
};

inline std::ostream& operator<<(std::ostream& out, const Certificate& certificate) {
  return out << "The objective, " << certificate.objective << ", is within " << certificate.gap()
             << " of the global optimum.\n";
}

}  // namespace sca::relational
