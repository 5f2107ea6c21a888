#pragma once

#include <cmath>
#include <sstream>
#include <vector>

#include "sca/relational/detail/scoring/factors.hpp"

namespace sca::relational::detail {

/// One run of an engine at one ridge.
struct RidgeRun : TriedRidge {
  Factors factors{};
  std::vector<double> history{};
  StopReason stop = StopReason::converged;
};

inline void begin_run(Monitor& monitor, double ridge, const FitReport& so_far) {
  // The number of ridges is not known ahead, so each leaves a part of the search's progress open.
  constexpr double search_share = 0.85, left_open = 0.65;
  std::ostringstream stage;
  stage.precision(3);
  stage << "trying ridge " << ridge;
  const auto tried = static_cast<double>(so_far.candidates.size());
  monitor.begin(stage.str(), search_share * (1 - std::pow(left_open, tried + 1)));
}

inline void begin_last_run(Monitor& monitor) { monitor.begin("training on all cells", 1); }

}  // namespace sca::relational::detail
