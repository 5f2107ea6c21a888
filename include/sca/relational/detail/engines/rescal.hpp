#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "sca/relational/detail/objective/objective.hpp"
#include "sca/support/orthonormal.hpp"
#include "sca/support/spectrum.hpp"

namespace sca::relational::detail {

/// RESCAL's own updates (Nickel, Tresp and Kriegel), for when they apply: all cells of every
/// matrix count alike, so each step has a closed form. The embeddings stay on their principal axes.
class Rescal {
 public:
  static bool suits(const RidgeProblem& problem, const Factors& factors) {
    for (int r = 0; r < factors.relations(); ++r) {
      const Relation& relation = factors.relation(r);
      if (factors.core_kind(r) != Core::full || relation.loss != Loss::gaussian ||
          relation.unlisted != Unlisted::zero || relation.biases || relation.weight != 1 ||
          std::ranges::count(problem.cells[r].weights, 1.0F) < problem.cells[r].size()) {
        return false;
      }
    }
    return factors.types() == 1 && factors.columns() == factors.rank() && problem.ridge > 0;
  }

  Rescal(const RidgeProblem& problem, Factors& factors)
      : problem_(problem), factors_(factors), rows_(factors.blocks[0]) {}

  /// Turns random embeddings towards the leading eigenvectors of the matrices' symmetric sum.
  void start() {
    constexpr int power_steps = 2;
    for (int step = 0; step < power_steps; ++step) {
      Dense sum = Dense::Zero(rows_.rows(), rows_.cols());
      for (int r = 0; r < factors_.relations(); ++r) {
        for (const int mode : {0, 1}) add_listed(r, mode, rows_, sum);
      }
      rows_ += sum / std::max(sum.norm() / rows_.norm(), 1e-20F) * start_pull;
    }
    Eigen::MatrixXf columns = rows_;
    orthonormalize(columns);
    // With less, the ridge would pull the first cores into the local minimum at zero.
    rows_ = columns * static_cast<float>(std::sqrt(problem_.ridge));
  }

  /// The objective never rises, as a step that overshoots is halved.
  void run(const Watcher& watcher) {
    [[maybe_unused]] const FlushDenormals flush;
    constexpr float least_share = 1e-3F;
    for (double value = move_cores();;) {
      const Factors before = factors_;
      const Dense step = best_rows() - rows_;
      for (float share = 1;; share /= 2) {
        rows_ = before.blocks[0] + share * step;
        if (const double next = move_cores(); next <= value) {
          value = next;
          break;
        }
        if (share < least_share) return void(factors_ = before);
      }
      if (!watcher(factors_, value)) return;
    }
  }

 private:
  static constexpr float start_pull = 3;

  /// out += Y rows, or Y' rows for mode 1.
  SCA_KERNEL void add_listed(int r, int mode, const Dense& rows, Dense& out) const {
    const Cells& cells = problem_.cells[r];
    for (Index e = 0; e < cells.size(); ++e) {
      add_scaled(cells.values[e], row(rows, cells[e][1 - mode]), row(out, cells[e][mode]),
                 rows.cols());
    }
  }

  Dense listed_times_rows(int r, int mode) const {
    Dense result = Dense::Zero(rows_.rows(), rows_.cols());
    add_listed(r, mode, rows_, result);
    return result;
  }

  /// In the columns that are fitted, and padded with zeros.
  Dense axes_of(const Dense& square, Eigen::ArrayXf& values) const {
    const Index columns = factors_.columns();
    const Spectrum spectrum(Eigen::MatrixXd(square.topLeftCorner(columns, columns).cast<double>()));
    Dense axes = Dense::Zero(square.rows(), square.cols());
    axes.topLeftCorner(columns, columns) = spectrum.vectors.cast<float>();
    values.setZero(square.rows());
    values.head(columns) = spectrum.values.cast<float>().cwiseMax(0);
    return axes;
  }

  /// Returns the objective, which the best cores give for free.
  double move_cores() {
    const auto ridge = static_cast<float>(problem_.ridge);
    rows_ = product(rows_, axes_of(product(transposed(rows_), rows_), squares_), problem_.threads);
    std::vector<double> parts(factors_.relations());
    parallel_for(factors_.relations(), problem_.threads, [&](Index k) {
      const int r = static_cast<int>(k);
      const Dense pull = product(transposed(rows_), listed_times_rows(r, 0));
      Dense& core = factors_.core(r);
      for (Index i = 0; i < core.rows(); ++i)
        core.row(i) = pull.row(i).array() / (squares_[i] * squares_.transpose() + ridge);
      const std::vector<float>& values = problem_.cells[r].values;
      parts[r] =
          Eigen::VectorXf::Map(values.data(), std::ssize(values)).cast<double>().squaredNorm() -
          pull.cwiseProduct(core).cast<double>().sum();
    });
    return (ordered_sum(std::move(parts)) + ridge * squares_.cast<double>().sum()) / 2;
  }

  /// With the embeddings on the other side of each core held.
  Dense best_rows() const {
    const Index width = rows_.cols();
    Dense pull = Dense::Zero(rows_.rows(), width), hessian = Dense::Zero(width, width);
    for (int r = 0; r < factors_.relations(); ++r) {
      for (const int mode : {0, 1}) {
        const Dense core = mode == 0 ? factors_.core(r).transpose() : factors_.core(r);
        const Dense scaled = squares_.sqrt().matrix().asDiagonal() * core;
        add_listed(r, mode, product(rows_, core, problem_.threads), pull);
        hessian += product(transposed(scaled), scaled);
      }
    }
    Eigen::ArrayXf values;
    const Dense axes = axes_of(hessian, values);
    const Dense scaled =
        axes * (values + static_cast<float>(problem_.ridge)).inverse().matrix().asDiagonal();
    return product(pull, product(scaled, transposed(axes)), problem_.threads);
  }

  const RidgeProblem& problem_;
  Factors& factors_;
  Dense& rows_;
  Eigen::ArrayXf squares_;  ///< Of each column of the embeddings.
};

}  // namespace sca::relational::detail
