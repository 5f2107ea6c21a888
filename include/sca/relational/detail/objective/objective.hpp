#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "sca/relational/detail/objective/zeros.hpp"

// What every engine lowers: the weighted loss of all cells, plus a ridge on each block.
// A function that takes a gradient adds to it, unless it is null.
namespace sca::relational::detail {

struct RidgeProblem {
  const std::vector<Cells>& cells;  ///< Merged, for each relation.
  double ridge = 0;
  int threads = 1;

  /// A bias has the units of a value, so its ridge is a number of cells, whatever their scale.
  static constexpr double bias_ridge = 3;

  double ridge_of(const Factors& factors, Index block) const {
    if (!factors.is_offset(block)) return ridge;
    for (int r = 0; r < factors.relations(); ++r) {
      if (block == factors.mean_block(r)) return 0;
    }
    return bias_ridge;
  }
};

/// Sees the factors and the objective after each iteration, and returns whether to go on.
using Watcher = std::function<bool(const Factors&, double)>;

/// The number of cells in a relation, which may be past any integer type.
inline double all_cells(const Factors& factors, int r) {
  double count = 1;
  for (int m = 0; m < factors.relation(r).arity(); ++m) count *= factors.entities(r, m);
  return count;
}

/// All cells of a relation, in order. Those that are missing have weight 0.
inline Cells every_cell(const Factors& shape, int r, const Cells& listed) {
  const float unlisted = shape.relation(r).unlisted == Unlisted::zero ? 1 : 0;
  Cells all{listed.arity};
  Positions cell(listed.arity);
  for (Index e = 0, mode = 0; mode >= 0;) {
    const bool found = e < listed.size() && std::equal(cell.begin(), cell.end(), listed[e]);
    found ? all.add(listed, e++) : all.add(cell.data(), 0, unlisted);
    for (mode = all.arity - 1; mode >= 0 && ++cell[mode] == shape.entities(r, mode); --mode) {
      cell[mode] = 0;
    }
  }
  return all;
}

inline double penalty(const RidgeProblem& problem, const Factors& factors, Factors* gradient) {
  double sum = 0;
  for (Index b = 0; b < std::ssize(factors.blocks); ++b) {
    const double ridge = problem.ridge_of(factors, b);
    sum += ridge / 2 * factors.blocks[b].cast<double>().squaredNorm();
    if (gradient) gradient->blocks[b] += static_cast<float>(ridge) * factors.blocks[b];
  }
  return sum;
}

inline double listed_loss(const Factors& factors, int r, const Cells& cells, Factors* gradient) {
  const Relation& relation = factors.relation(r);
  double sum = 0;
  for_each_score(factors, r, cells, gradient, [&](Index e, float score) {
    const auto weight = static_cast<float>(relation.weight) * cells.weights[e];
    if (weight == 0) return 0.0F;
    sum += weight * loss_of(relation.loss, score, cells.values[e]);
    return gradient ? weight * slope_of(relation.loss, score, cells.values[e]) : 0;
  });
  return sum;
}

/// `scale` times the loss of the unlisted cells in a tile: `rows` are cells whose last mode is
/// open, and `columns` are sorted entities for it.
inline double tile_loss(const RidgeProblem& problem, const Factors& factors, int r,
                        const Positions& rows, const Positions& columns, double scale,
                        Factors* gradient) {
  const Cells& listed = problem.cells[r];
  const int last = listed.arity - 1;
  const bool squared = factors.relation(r).loss == Loss::gaussian;
  const bool whole = std::ssize(columns) == factors.entities(r, last);
  const auto weight = static_cast<float>(scale * factors.relation(r).weight);
  OpenCells open(factors, r, last, rows);
  Dense tile = open.scores(columns, problem.threads);
  Eigen::Array<float, 1, Eigen::Dynamic> small(tile.cols());
  double sum = 0;
  for (Index i = 0; i < tile.rows(); ++i) {
    auto x = tile.row(i).array();
    // A listed cell gets a score at which a zero has no loss and no slope.
    for (auto [e, end] = find_cells(listed, &rows[i * listed.arity], last); e < end; ++e) {
      const std::int32_t entity = listed[e][last];
      const Index at = whole ? entity : std::ranges::lower_bound(columns, entity) - columns.begin();
      if (at < tile.cols() && columns[at] == entity) x[at] = squared ? 0 : 2 * far_below;
    }
    if (factors.loop(r) != 0) {
      const auto own = std::ranges::lower_bound(columns, rows[i * listed.arity]);
      if (own != columns.end() && *own == rows[i * listed.arity])
        x[own - columns.begin()] += factors.loop(r);
    }
    if (squared) {
      sum += x.square().sum() / 2;
      x *= weight;
    } else {
      small = (-x.abs()).max(2 * far_below).exp();
      sum += (x.max(0.0F) + small.log1p()).sum();
      x = weight * x.min(0.0F).max(2 * far_below).exp() / (1 + small);
    }
  }
  if (gradient) {
    open.pull(columns, tile, *gradient, problem.threads);
    open.finish(*gradient);
  }
  return weight * sum;
}

/// The loss of every unlisted cell, one tile at a time.
inline double visited_zeros(const RidgeProblem& problem, const Factors& factors, int r,
                            Factors* gradient) {
  constexpr Index rows_at_once = 128;
  const int arity = problem.cells[r].arity;
  const Positions columns = all_positions(factors.entities(r, arity - 1));
  Positions cell(arity), rows;
  double sum = 0;
  for (int mode = 0; mode >= 0;) {
    rows.insert(rows.end(), cell.begin(), cell.end());
    for (mode = arity - 2; mode >= 0 && ++cell[mode] == factors.entities(r, mode); --mode) {
      cell[mode] = 0;
    }
    if (mode >= 0 && std::ssize(rows) < rows_at_once * arity) continue;
    sum += tile_loss(problem, factors, r, rows, columns, 1, gradient);
    rows.clear();
  }
  return sum;
}

/// The loss of a relation whose unlisted cells are zero, under the `parabolas` that this chooses.
inline double bounded_loss(const RidgeProblem& problem, const Factors& factors, int r,
                           const Groups& groups, Parabolas& parabolas) {
  const Relation& relation = factors.relation(r);
  const Cells& cells = problem.cells[r];
  const Eigen::VectorXf scores = scores_of(factors, r, cells);
  parabolas = Parabolas(factors, r, groups, cells, scores);
  double sum = 0;
  for (Index e = 0; e < cells.size(); ++e) {
    sum += cells.weights[e] * loss_of(relation.loss, scores[e], cells.values[e]);
  }
  return relation.weight * sum + parabolas.loss;
}

/// The gradient of that loss, right only in the core, the mean and the first `modes`.
inline void pull_bounded(const RidgeProblem& problem, const Factors& factors, int r,
                         const Groups& groups, const Parabolas& parabolas, int modes,
                         Factors& gradient) {
  const Relation& relation = factors.relation(r);
  const Cells& cells = problem.cells[r];
  parabolas.pull(factors, r, groups, modes, gradient);
  for_each_score(factors, r, cells, &gradient, [&](Index e, float score) {
    const auto weight = static_cast<float>(relation.weight) * cells.weights[e];
    return weight * slope_of(relation.loss, score, cells.values[e]) -
           parabolas.curvature(groups, relation, cells[e]) * score - parabolas.slope;
  });
}

/// The exact objective.
inline double objective(const RidgeProblem& problem, const Factors& factors, Factors* gradient) {
  [[maybe_unused]] const FlushDenormals flush;
  const Groups one(factors);
  double sum = penalty(problem, factors, gradient);
  for (int r = 0; r < factors.relations(); ++r) {
    const Relation& relation = factors.relation(r);
    const bool zeros = relation.unlisted == Unlisted::zero;
    if (zeros && relation.loss == Loss::gaussian) {
      Parabolas exact;
      sum += bounded_loss(problem, factors, r, one, exact);
      if (gradient) pull_bounded(problem, factors, r, one, exact, relation.arity(), *gradient);
    } else {
      sum += listed_loss(factors, r, problem.cells[r], gradient);
      if (zeros) sum += visited_zeros(problem, factors, r, gradient);
    }
  }
  return sum;
}

}  // namespace sca::relational::detail
