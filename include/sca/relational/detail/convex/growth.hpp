#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "sca/relational/detail/convex/matrix_gap.hpp"
#include "sca/relational/detail/convex/solver.hpp"
#include "sca/relational/detail/engines/alternation.hpp"
#include "sca/relational/detail/objective/start.hpp"

namespace sca::relational::detail {

/// Matrices under the trace norm: rounds of ALS, with as many columns as the ridge leaves alive.
///
/// Near zero, ALS grows and shrinks a column very slowly. So after each round the columns turn to
/// their principal axes, and each takes a Newton step in its squared length, where the objective
/// is convex. A column that this ends is kept, tiny, as a spare: ALS is then a power iteration on
/// it, which finds the next column that would pay.
class Growth : public ConvexSolver {
 public:
  Growth(const Schema& schema, int rank, const FitOptions& options)
      : schema_(schema),
        threads_(options.threads),
        random_(options.seed),
        factors_(schema, {.rank = rank, .core = Core::identity}) {
    for (int r = 0; r < factors_.relations(); ++r) {
      Relation relation = schema.relations()[r];
      if (lists_zeros(relation)) relation.unlisted = Unlisted::missing;
      listed_.add_relation(schema.relation_names()[r], type_names(relation), relation);
    }
  }

  /// The bound that ALS puts on such zeros is not the loss, and a certificate must visit them all.
  static bool lists_zeros(const Relation& relation) {
    return relation.unlisted == Unlisted::zero && relation.loss != Loss::gaussian;
  }

  void use(const std::vector<Cells>& cells) override {
    const bool first = cells_.empty();
    cells_ = cells;
    const Factors given = leading(schema_, 0, 1);
    for (int r = 0; r < given.relations(); ++r) {
      if (lists_zeros(given.relation(r))) cells_[r] = every_cell(given, r, cells[r]);
    }
    factors_ = leading(listed_, factors_.columns(), factors_.columns());
    scale_ = score_scale(factors_, cells_);
    if (first) randomize(factors_, cells_, static_cast<float>(0.01 * std::sqrt(scale_)), random_);
  }

  double critical_ridge() override {
    return MatrixGap({cells_, 1}, leading(listed_, 0, 1), random_).critical_ridge();
  }

  Solution solve(double ridge, double tolerance, const Proceed& proceed) override {
    const RidgeProblem problem{cells_, ridge, threads_};
    Alternation alternation(problem, factors_, Sweeps::aligned);
    // Sweeps would only add rounding to an objective of 0, and no gap is a small share of that.
    const bool exact = objective(problem, leading(listed_, 0, 1), nullptr) == 0;
    bool going = true;
    // Short rounds settle the rank. Longer ones, with more momentum, then close the gap.
    for (int length = first_round;;) {
      int sweeps = 0;
      const auto watcher = [&](const Factors&, double value) {
        going = proceed(value);
        return going && ++sweeps < length;
      };
      if (!exact) alternation.run(watcher, 1 - friction / static_cast<float>(length));
      if (sweeps == 0 && going) going = proceed(objective(problem, factors_, nullptr));
      turn();
      const int rank = exact ? 0 : resize_columns(problem);
      if (rank < factors_.columns()) length = std::min(length + round_growth, longest_round);
      MatrixGap gap(problem, leading(listed_, rank, rank), random_);
      const bool closed = gap.closes(tolerance);
      make_room(problem, rank);
      if (!closed && going) continue;
      if (!closed) gap.refine();
      Solution solution{leading(schema_, rank, rank), gap.certificate()};
      solution.certificate.ranks = {rank};
      return solution;
    }
  }

 private:
  /// The sweeps of a round. Its momentum dies down over about half of them.
  static constexpr int first_round = 4, round_growth = 3, longest_round = 22;
  static constexpr float friction = 2.2F;

  Ids type_names(const Relation& relation) const {
    return {schema_.type_names()[relation.types[0]], schema_.type_names()[relation.types[1]]};
  }

  /// The means, the biases and the first `kept` columns, among at least one and `columns` in all.
  Factors leading(const Schema& schema, Index kept, Index columns) const {
    Factors result(schema, {.rank = std::max<int>(columns, 1), .core = Core::identity});
    for (Index b = 0; b < std::ssize(result.blocks); ++b) {
      const Dense& from = factors_.blocks[b];
      Dense& to = result.blocks[b];
      if (b >= result.types()) {
        if (from.size() > 0) to = from;
        continue;
      }
      to.setZero(from.rows(), result.width());
      for (Index i = 0; i < to.rows(); ++i) std::copy_n(row(from, i), kept, row(to, i));
    }
    return result;
  }

  void transform(const Dense& matrix) {
    for (int type = 0; type < factors_.types(); ++type) {
      factors_.blocks[type] = product(factors_.blocks[type], matrix, threads_);
    }
  }

  /// To the principal axes, which changes no score.
  void turn() {
    const Index columns = factors_.columns();
    FeatureSums all(factors_.width());
    for (int type = 0; type < factors_.types(); ++type) {
      const Dense& rows = factors_.blocks[type];
      all.add(1, {rows, Dense::Zero(rows.rows(), 1), 0, all_positions(rows.rows())});
    }
    require(all.ff.allFinite(), "the fit overflowed: scale the values and weights towards 1");
    const Spectrum axes(Eigen::MatrixXd(all.ff.topLeftCorner(columns, columns)));
    Dense rotation = Dense::Zero(factors_.width(), factors_.width());
    for (Index k = 0; k < columns * columns; ++k) {
      rotation(k % columns, k / columns) = static_cast<float>(axes.vectors(k));
    }
    transform(rotation);
  }

  /// For each column, the sum over a type's rows of `a` times `b`.
  static Eigen::ArrayXd column_dots(const Dense& a, const Dense& b) {
    Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(a.cols());
    for (Index i = 0; i < a.rows(); ++i) {
      const float *x = row(a, i), *y = row(b, i);
      for (Index k = 0; k < a.cols(); ++k) sums[k] += double{x[k]} * y[k];
    }
    return sums;
  }

  Eigen::ArrayXd column_dots(const Factors& other) const {
    Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(factors_.width());
    for (int t = 0; t < other.types(); ++t)
      sums += column_dots(factors_.blocks[t], other.blocks[t]);
    return sums;
  }

  /// A bound on the loss's curvature in each column's squared length.
  Eigen::ArrayXd curvatures(const Eigen::ArrayXd& lengths) const {
    const Index width = factors_.width();
    const Eigen::ArrayXf unit = (1 / lengths.max(1e-30)).cast<float>();
    Eigen::ArrayXd total = Eigen::ArrayXd::Zero(width);
    for (int r = 0; r < factors_.relations(); ++r) {
      const Relation& relation = factors_.relation(r);
      const Dense &left = factors_.embedding(r, 0), &right = factors_.embedding(r, 1);
      const Cells& cells = cells_[r];
      const float zeros = relation.unlisted == Unlisted::zero ? 1 : 0;
      Eigen::ArrayXf sum = Eigen::ArrayXf::Zero(width);
      for (Index e = 0; e < cells.size(); ++e) {
        const float most = cells.weights[e] * curvature_of(relation.loss, 0, cells.values[e]);
        const float *a = row(left, cells[e][0]), *b = row(right, cells[e][1]);
        for (Index k = 0; k < width; k += lane_count) {
          lanes(&sum[k]) +=
              (most - zeros) * (lanes(a + k) * lanes(b + k) * lanes(&unit[k])).square();
        }
      }
      total += relation.weight * sum.cast<double>();
      if (zeros == 0) continue;
      total += relation.weight * column_dots(left, left) * column_dots(right, right) /
               lengths.max(1e-30).square();
    }
    return total;
  }

  /// Takes the Newton steps, puts the living columns first, and returns how many they are.
  int resize_columns(const RidgeProblem& problem) {
    Factors gradient = factors_;
    gradient.set_zero();
    const double before = objective(problem, factors_, &gradient);
    const Eigen::ArrayXd lengths = column_dots(factors_), slopes = column_dots(gradient);
    const Eigen::ArrayXd bends = curvatures(lengths);
    const Factors start = factors_;
    const double spare = spare_length(problem);
    // Columns that share their cells overshoot together.
    for (double share = 1;; share /= 4) {
      Dense moves = Dense::Zero(factors_.width(), factors_.width());
      int rank = 0;
      for (Index k = 0, last = factors_.columns(); k < factors_.columns(); ++k) {
        if (!(lengths[k] > 1e-30)) continue;
        const double step = -slopes[k] / (2 * lengths[k] * std::max(bends[k], 1e-30));
        const bool alive = lengths[k] + step > spare;
        const double length = alive ? lengths[k] + share * step : spare;
        moves(k, alive ? rank++ : --last) = static_cast<float>(std::sqrt(length / lengths[k]));
      }
      transform(moves);
      if (share < 0.01 || objective(problem, factors_, nullptr) <= before * (1 + 1e-5)) return rank;
      factors_ = start;
    }
  }

  /// A squared length at which a column changes no slope by enough to matter.
  double spare_length(const RidgeProblem& problem) const {
    float most = 0;
    for (int r = 0; r < factors_.relations(); ++r) {
      most = std::max(most, RowSweep::greatest_curvature(factors_.relation(r), cells_[r]));
    }
    return 1e-6 * std::min(problem.ridge / most, scale_);
  }

  /// Keeps some spares, and draws any that are new or have vanished.
  void make_room(const RidgeProblem& problem, int rank) {
    const Index now = factors_.columns();
    const Index wanted = rank + 2 > now ? 2 * now : rank + 4 + rank / 10;
    const Index columns = std::min<Index>(padded(wanted), max_rank);
    factors_ = leading(listed_, std::min(now, columns), columns);
    const Eigen::ArrayXd lengths = column_dots(factors_);
    if (std::ranges::count(lengths.head(columns), 0.0) == 0) return;
    Factors fresh = factors_;
    double entities = 0;
    for (int type = 0; type < fresh.types(); ++type) entities += fresh.blocks[type].rows();
    randomize(fresh, cells_, std::sqrt(spare_length(problem) / entities), random_);
    for (int type = 0; type < fresh.types(); ++type) {
      for (Index k = rank; k < columns; ++k) {
        if (lengths[k] == 0) factors_.blocks[type].col(k) = fresh.blocks[type].col(k);
      }
    }
  }

  const Schema& schema_;
  Schema listed_;  ///< The relations once their zeros are listed. It has no ids.
  int threads_;
  Random random_;
  Factors factors_;
  std::vector<Cells> cells_;
  double scale_ = 1;
};

}  // namespace sca::relational::detail
