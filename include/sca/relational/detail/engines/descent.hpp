#pragma once

#include <vector>

#include "sca/relational/detail/objective/objective.hpp"
#include "sca/support/lbfgs.hpp"

namespace sca::relational::detail {

/// L-BFGS on the exact objective, over all the factors at once.
inline void descend(const RidgeProblem& problem, Factors& factors, const Watcher& watcher) {
  std::vector<float*> free, slopes;
  Factors gradient = factors;
  for (Index b = 0; b < std::ssize(factors.blocks); ++b) {
    const Dense mask = factors.mask(b);
    for (Index k = 0; k < factors.blocks[b].size(); ++k) {
      if (mask(k % mask.size()) == 0) continue;
      free.push_back(factors.blocks[b].data() + k);
      slopes.push_back(gradient.blocks[b].data() + k);
    }
  }
  Eigen::VectorXd x(free.size());
  for (Index k = 0; k < x.size(); ++k) x[k] = *free[k];
  const auto move_to = [&](const Eigen::VectorXd& point) {
    for (Index k = 0; k < point.size(); ++k) *free[k] = static_cast<float>(point[k]);
  };
  minimize(
      [&](const Eigen::VectorXd& point, Eigen::VectorXd& slope) {
        move_to(point);
        gradient.set_zero();
        const double value = objective(problem, factors, &gradient);
        for (Index k = 0; k < point.size(); ++k) slope[k] = *slopes[k];
        return value;
      },
      x,
      [&](const Eigen::VectorXd& point, double value) {
        move_to(point);
        return watcher(factors, value);
      });
  move_to(x);
}

}  // namespace sca::relational::detail
