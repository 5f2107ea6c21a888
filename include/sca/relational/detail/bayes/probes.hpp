#pragma once

#include "sca/relational/detail/scoring/open_cells.hpp"
#include "sca/relational/detail/scoring/uncertainty.hpp"
#include "sca/support/random.hpp"

namespace sca::relational::detail {

/// Cells whose scores are followed along a chain. Numbers that move together, such as a column that
/// grows as its partner shrinks, change a score less than their own variances say. This finds by
/// how much.
class Probes {
 public:
  /// Each entity comes up as often as it does in the sorted `cells`. Where that is possible it has
  /// new partners, as scores that were trained on vary less than those that will be asked for.
  Probes(const Cells& cells, Random& random) : cells_{cells.arity} {
    Positions cell(cells.arity);
    for (int tries = 0; cells.size() > 0 && cells_.size() < 256; ++tries) {
      for (int m = 0; m < cells.arity; ++m) cell[m] = cells[random.below(cells.size())][m];
      if (tries > 10000 || !contains(cells, cell.data())) cells_.add(cell.data(), 0, 1);
    }
    means_.setZero(cells_.size());
  }

  void add(const Factors& drawn, int r) {
    const Eigen::VectorXd steps = scores_of(drawn, r, cells_).cast<double>() - means_;
    means_ += steps / ++count_;
    squares_ += steps.squaredNorm() * (1 - 1 / count_);
  }

  double correction(const Factors& means, const Uncertainty& uncertainty, int r) const {
    const double claimed = uncertainty.of_scores(means, r, cells_).sum();
    return claimed > 0 ? squares_ / count_ / claimed : 1;
  }

 private:
  Cells cells_;
  Eigen::VectorXd means_;
  double squares_ = 0, count_ = 0;
};

}  // namespace sca::relational::detail
