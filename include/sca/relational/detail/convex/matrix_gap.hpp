#pragma once

#include <utility>
#include <vector>

#include "sca/relational/detail/convex/dual.hpp"
#include "sca/relational/detail/convex/lanczos.hpp"
#include "sca/relational/detail/convex/unfolding.hpp"

namespace sca::relational::detail {

/// The duality gap of factors of matrices, in double. Stack all types, and let G hold the slope of
/// each cell. No column pays for its ridge if G + G' has no eigenvalue below -ridge.
class MatrixGap {
 public:
  /// Only Gaussian relations may have unlisted zeros.
  MatrixGap(const RidgeProblem& problem, const Factors& factors, Random& random)
      : ridge_(problem.ridge),
        objective_(penalty(problem, factors, nullptr)),
        starts_(starts_of(factors)),
        lanczos_([this](const Eigen::VectorXd& x) { return times(x); }, starts_.back(), random) {
    for (int r = 0; r < factors.relations(); ++r) add(factors, r, problem.cells[r]);
  }
  MatrixGap(const MatrixGap&) = delete;
  MatrixGap& operator=(const MatrixGap&) = delete;

  /// Works until the gap is known to be within `tolerance` or not.
  bool closes(double tolerance) {
    constexpr Index most_steps = 4000;
    const auto short_of = [&](double share) {
      return !Certificate{objective_, dual_.best_bound(share)}.closed(0.999 * tolerance);
    };
    if (short_of(1)) return false;
    const double floor = -ridge_ / last_share(short_of);
    while (lanczos_.judge(floor) == Lanczos::Outcome::open && lanczos_.steps() < most_steps) {
      lanczos_.advance(8);
    }
    return certificate().closed(tolerance);
  }

  /// Tightens the bound of a gap that stays open.
  void refine() { lanczos_.advance(200); }

  Certificate certificate() const {
    return {objective_, dual_.best_bound(last_share([&](double share) {
              return lanczos_.judge(-ridge_ / share) == Lanczos::Outcome::proven;
            }))};
  }

  /// About the least ridge at which no column pays, if that is below the problem's own.
  double critical_ridge() {
    lanczos_.advance(24);
    return ridge_ / last_share(
                        [&](double share) {
                          return lanczos_.judge(-ridge_ / share) != Lanczos::Outcome::refuted;
                        },
                        1e30);
  }

 private:
  /// One relation's part of G: `slopes` at the cells, plus left' right if it has unlisted zeros.
  struct Block {
    const Cells* cells;
    Index first_row, first_column;
    Eigen::VectorXd slopes{};
    Eigen::MatrixXd left{}, right{};

    /// y += G x, and v += G' u.
    void apply(const double* x, double* y, const double* u, double* v) const {
      const std::int32_t* cell = cells->positions.data();
      for (Index e = 0, count = slopes.size(); e < count;) {
        const std::int32_t i = cell[2 * e];
        const double given = u[i];
        double sum = 0;
        for (; e < count && cell[2 * e] == i; ++e) {
          const double slope = slopes[e];
          sum += slope * x[cell[2 * e + 1]];
          v[cell[2 * e + 1]] += slope * given;
        }
        y[i] += sum;
      }
      if (left.size() == 0) return;
      through(right, x, left, y);
      through(left, u, right, v);
    }

    static void through(const Eigen::MatrixXd& from, const double* x, const Eigen::MatrixXd& to,
                        double* y) {
      Eigen::VectorXd sum = Eigen::VectorXd::Zero(from.rows());
      for (Index j = 0; j < from.cols(); ++j) sum += x[j] * from.col(j);
      for (Index i = 0; i < to.cols(); ++i) y[i] += to.col(i).dot(sum);
    }
  };

  /// The greatest share up to `most` for which `holds`, which fails from some share on.
  static double last_share(const std::function<bool(double)>& holds, double most = 1) {
    double low = 1e-60;
    for (int step = 0; step < 60; ++step) {
      const double middle = std::sqrt(low * most);
      (holds(middle) ? low : most) = middle;
    }
    return low;
  }

  static std::vector<Index> starts_of(const Factors& factors) {
    std::vector<Index> starts{0};
    for (int t = 0; t < factors.types(); ++t) {
      starts.push_back(starts.back() + factors.blocks[t].rows());
    }
    return starts;
  }

  /// A column for each entity, such that a score is the product of two. The first mode ends with
  /// its bias plus the mean, and 1. The second ends with 1, and its bias.
  static Eigen::MatrixXd side(const Factors& factors, int r, int mode) {
    const Index rank = factors.columns();
    Eigen::MatrixXd result(rank + 2, factors.entities(r, mode));
    for (Index i = 0; i < result.cols(); ++i) {
      std::copy_n(row(factors.embedding(r, mode), i), rank, &result(0, i));
      result(rank + mode, i) = double{factors.bias(r, mode)(i)} + (mode == 0 ? factors.mean(r) : 0);
      result(rank + 1 - mode, i) = 1;
    }
    return result;
  }

  void add(const Factors& factors, int r, const Cells& cells) {
    const Relation& relation = factors.relation(r);
    const bool zeros = relation.unlisted == Unlisted::zero;
    Eigen::MatrixXd left = side(factors, r, 0), right = side(factors, r, 1);
    Eigen::VectorXd scores(cells.size());
    for (Index e = 0; e < cells.size(); ++e) {
      scores[e] = left.col(cells[e][0]).dot(right.col(cells[e][1]));
    }
    ZeroScores unlisted;
    if (zeros) {
      const Eigen::MatrixXd a = gram(left), b = gram(right);
      const Index last = a.cols() - 1;
      unlisted = {all_cells(factors, r) - static_cast<double>(cells.size()),
                  a.col(last).dot(b.col(last - 1)) - scores.sum(),
                  std::max(a.cwiseProduct(b).sum() - scores.squaredNorm(), 0.0)};
    }
    objective_ += precise_loss(relation, cells, scores, unlisted);
    auto [slopes, shift] = dual_.add(relation, cells, scores, unlisted);
    Block block{&cells, starts_[relation.types[0]], starts_[relation.types[1]], std::move(slopes)};
    if (zeros) {
      block.slopes.array() -= relation.weight * (scores.array() + shift);
      left.row(factors.columns()).array() += shift;
      block.left = relation.weight * left;
      block.right = right;
    }
    if (relation.biases) {
      const Eigen::VectorXd ones = Eigen::VectorXd::Ones(starts_.back());
      Eigen::VectorXd sums = Eigen::VectorXd::Zero(left.cols() + right.cols());
      block.apply(ones.data(), sums.data(), ones.data(), sums.data() + left.cols());
      dual_.add_biases(sums);
    }
    blocks_.push_back(std::move(block));
  }

  Eigen::VectorXd times(const Eigen::VectorXd& x) const {
    Eigen::VectorXd y = Eigen::VectorXd::Zero(x.size());
    for (const Block& block : blocks_) {
      const Index i = block.first_row, j = block.first_column;
      block.apply(x.data() + j, y.data() + i, x.data() + i, y.data() + j);
    }
    return y;
  }

  double ridge_, objective_;
  std::vector<Index> starts_;  ///< Where each type begins in the stack, and where the last ends.
  std::vector<Block> blocks_;
  Dual dual_;
  Lanczos lanczos_;
};

}  // namespace sca::relational::detail
