#pragma once

#include <algorithm>
#include <vector>

#include "sca/relational/detail/engines/row_problem.hpp"
#include "sca/relational/detail/objective/objective.hpp"

namespace sca::relational::detail {

enum class Sweeps {
  plain,
  /// Every cell of a relation, listed or not, is given its greatest curvature, which is EM's
  /// filling in by the present scores.
  filled,
  aligned,  ///< For a ridge above 0, and columns that lie near their principal axes.
};

/// Moves all rows of one type, and their biases, to the least of the parabolas that lie over the
/// loss with everything else held. The rows do not see each other's moves, so any thread may
/// take any row.
class RowSweep {
 public:
  RowSweep(const RidgeProblem& problem, const Factors& factors, int type, Sweeps kind)
      : problem_(problem),
        type_(type),
        fill_(kind == Sweeps::filled),
        aligned_(kind == Sweeps::aligned) {
    for (int r = 0; r < factors.relations(); ++r) {
      for (int mode = 0; mode < factors.relation(r).arity(); ++mode) {
        if (factors.relation(r).types[mode] != type) continue;
        uses_.push_back({r, mode, CellsByMode(problem.cells[r], mode, factors.entities(r, mode))});
        aligned_ = aligned_ && factors.relation(r).unlisted == Unlisted::missing;
      }
    }
  }

  /// No cell of a relation curves more than this.
  static float greatest_curvature(const Relation& relation, const Cells& cells) {
    float most = relation.unlisted == Unlisted::zero ? curvature_of(relation.loss, 0, 0) : 0;
    for (Index e = 0; e < cells.size(); ++e) {
      most = std::max(most, cells.weights[e] * curvature_of(relation.loss, 0, cells.values[e]));
    }
    return most * static_cast<float>(relation.weight);
  }

  /// `share` of each row's step is taken.
  void run(Factors& factors, const Groups& groups, const std::vector<Parabolas>& zeros,
           float share) const {
    const Index width = factors.width();
    const Dense mask = factors.mask(type_);
    FeatureSums ridge(width);
    ridge.ff.matrix().diagonal().setConstant(problem_.ridge);
    std::vector<Eigen::ArrayXXd> sums(groups.count, ridge.ff);
    Eigen::ArrayXXd filled = ridge.ff;
    std::vector<Partners> partners;
    for (const ModeUse& use : uses_) {
      const Relation& relation = factors.relation(use.r);
      Partners& found = partners.emplace_back(Sides(factors, use.r, use.mode == 0 ? 1 : 0));
      if (fill_) {
        filled += double{greatest_curvature(relation, use.listed.cells)} *
                  found.sides.blocks(Groups(factors), use.mode)[0].ff;
      }
      if (relation.unlisted == Unlisted::missing) continue;
      found.zeros = &zeros[use.r];
      for (const FeatureSums& m : zeros[use.r].on_rows(found.sides, groups, use.mode)) {
        sums[found.by_group.size()] += m.ff;
        found.by_group.push_back({m.f.cast<float>(), m.fo.cast<float>(), m.count, m.o});
      }
    }
    Shared shared{groups, partners, {}, {}, Dense::Constant(1, width, problem_.ridge), share};
    for (const Eigen::ArrayXXd& sum : sums) {
      if (aligned_) break;
      shared.zeros_and_ridge.emplace_back(sum.transpose().cast<float>());
      shared.inverses.push_back(shared_inverse(fill_ ? filled : sum, mask));
    }
    parallel_ranges(factors.blocks[type_].rows(), 128, problem_.threads, [&](Index from, Index n) {
      RowProblem parabola(width);
      for (Index i = from; i < from + n; ++i) move_row(factors, shared, i, parabola);
    });
  }

 private:
  /// Each row starts from its last solution, so few steps are enough.
  static constexpr int conjugate_steps = 2;

  /// A mode of a relation that this type fills.
  struct ModeUse {
    int r, mode;
    CellsByMode listed;
  };

  /// What a use's other modes bring to a sweep.
  struct Partners {
    struct Sums {
      Eigen::ArrayXf f, fo;
      double count, o;
    };

    explicit Partners(Sides given) : sides(std::move(given)) {}

    Sides sides;
    const Parabolas* zeros = nullptr;
    std::vector<Sums> by_group;
  };

  struct Shared {
    const Groups& groups;
    const std::vector<Partners>& partners;
    std::vector<Dense> zeros_and_ridge, inverses;  ///< By group.
    Dense ridges;
    float share;
  };

  /// Writes the listed cells of entity i in one use into `parabola`, from `first` on. The sums of
  /// the zeros count these cells too, so that is taken off here.
  SCA_FLATTEN static void list_cells(const Factors& factors, const Groups& groups,
                                     const ModeUse& use, const Partners& partners, Index i,
                                     Index first, RowProblem& parabola) {
    const Relation& relation = factors.relation(use.r);
    const Cells& cells = use.listed.cells;
    const Sides& sides = partners.sides;
    const Index width = factors.width(), begin = use.listed.starts[i];
    const Index count = use.listed.starts[i + 1] - begin;
    if (count == 0) return;
    float* features = parabola.features.data() + first * width;
    float* slopes = parabola.slopes.data() + first;
    std::fill_n(slopes, count, sides.mean() + sides.biases[use.mode](i));
    for (int mode = 0, seen = 0; mode < cells.arity; ++mode) {
      if (mode == use.mode) continue;
      const float *rows = sides.rows(mode).data(), *biases = sides.biases[mode].data();
      const std::int32_t* partner = cells[begin] + mode;
      for (Index e = 0, arity = cells.arity; e < count; ++e, partner += arity) {
        slopes[e] += biases[*partner];
        const float* from = rows + *partner * width;
        for (Index k = 0; k < width; k += lane_count) {
          auto to = lanes(features + e * width + k);
          seen > 0 ? to *= lanes(from + k) : to = lanes(from + k);
        }
      }
      ++seen;
    }
    const float* u = row(sides.rows(use.mode), i);
    for (Index e = 0; e < count; ++e) {
      const float score = slopes[e] + dot(features + e * width, u, width);
      const float value = cells.values[begin + e];
      const float weight = static_cast<float>(relation.weight) * cells.weights[begin + e];
      float slope = weight * slope_of(relation.loss, score, value);
      float curvature = weight * curvature_of(relation.loss, score, value);
      if (partners.zeros) {
        const float counted = partners.zeros->curvature(groups, relation, cells[begin + e]);
        slope -= counted * score + partners.zeros->slope;
        curvature -= counted;
      }
      slopes[e] = slope;
      parabola.curvatures[first + e] = curvature;
    }
  }

  SCA_KERNEL void move_row(Factors& factors, const Shared& shared, Index i,
                           RowProblem& parabola) const {
    const Index width = factors.width();
    const int group = shared.groups.of[type_][i];
    const auto cells_of = [i](const ModeUse& use) {
      return use.listed.starts[i + 1] - use.listed.starts[i];
    };
    Index count = 0;
    for (const ModeUse& use : uses_) count += cells_of(use);
    parabola.reset(count);

    float* u = row(factors.blocks[type_], i);
    const auto ridge = static_cast<float>(problem_.ridge);
    aligned_ ? add_scaled(ridge, u, parabola.gradient(), width)
             : add_rows(u, shared.zeros_and_ridge[group].data(), width, parabola.gradient(), width);
    for (Index k = 0, first = 0; k < std::ssize(uses_); first += cells_of(uses_[k++])) {
      const Partners& partners = shared.partners[k];
      list_cells(factors, shared.groups, uses_[k], partners, i, first, parabola);
      if (!partners.zeros) continue;
      const float bias = factors.bias(uses_[k].r, uses_[k].mode)(i);
      add_scaled(bias, partners.by_group[group].f.data(), parabola.gradient(), width);
      add_scaled(1, partners.by_group[group].fo.data(), parabola.gradient(), width);
    }
    aligned_ ? parabola.solve_aligned(shared.ridges.data(), 1)
             : parabola.solve(shared.inverses[group], fill_ ? 0 : conjugate_steps);

    for (Index k = 0, first = 0; k < std::ssize(uses_); first += cells_of(uses_[k++])) {
      if (!factors.relation(uses_[k].r).biases) continue;
      float& bias = factors.bias(uses_[k].r, uses_[k].mode)(i);
      double slope = RidgeProblem::bias_ridge * bias;
      double curvature = RidgeProblem::bias_ridge;
      for (Index e = first, end = first + cells_of(uses_[k]); e < end; ++e) {
        slope += parabola.slopes[e] + parabola.curvatures[e] * parabola.changes[e];
        curvature += parabola.curvatures[e];
      }
      if (shared.partners[k].zeros) {
        const auto& [f, fo, cells, o] = shared.partners[k].by_group[group];
        slope += dot(f.data(), u, width) + dot(f.data(), parabola.step(), width) + cells * bias + o;
        curvature += cells;
      }
      bias -= shared.share * static_cast<float>(slope / curvature);
    }
    add_scaled(shared.share, parabola.step(), u, width);
  }

  const RidgeProblem& problem_;
  int type_;
  bool fill_, aligned_;
  std::vector<ModeUse> uses_;
};

}  // namespace sca::relational::detail
