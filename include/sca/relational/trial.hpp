#pragma once

#include <cmath>
#include <sstream>
#include <vector>

#include "sca/relational/factors.hpp"

namespace sca::relational::detail {

/// One run of an engine at one ridge.
struct Trial : Candidate {
  Factors factors{};
  std::vector<double> history{};
  StopReason stop = StopReason::converged;
};

inline void begin_trial(Monitor& monitor, double ridge, const FitReport& so_far) {
  std::ostringstream stage;
  stage.precision(3);
  stage << "trying ridge " << ridge;
  const auto tried = static_cast<double>(so_far.candidates.size());
  monitor.begin(stage.str(), 0.85 * (1 - std::pow(0.65, tried + 1)));
}

inline void begin_last_trial(Monitor& monitor) { monitor.begin("training on all cells", 1); }

}  // namespace sca::relational::detail
