#pragma once

#include <algorithm>
#include <vector>

#include "sca/relational/detail/engines/row_problem.hpp"
#include "sca/relational/detail/scoring/choices.hpp"

namespace sca::relational::detail {

/// Alternating least squares on choices. Before a type's rows move, all embeddings are turned so
/// that the zeros' part of the Hessian is diagonal. A row then costs its cells times the rank.
class Implicit {
 public:
  /// Only the matrices whose preference has a weight take part.
  Implicit(const std::vector<Cells>& cells, const std::vector<Preference>& preferences,
           const Factors& shape, int threads)
      : threads_(threads), uses_(shape.types()), mean_cells_(shape.types()) {
    for (int r = 0; r < shape.relations(); ++r) {
      const Preference& preference = preferences[r];
      const std::vector<int>& types = shape.relation(r).types;
      for (int mode = 0; mode < 2 && preference.weight > 0; ++mode) {
        const Index entities = shape.entities(r, mode);
        uses_[types[mode]].emplace_back(cells[r], mode, entities, types[1 - mode], preference);
        mean_cells_[types[mode]] += static_cast<float>(cells[r].size()) / entities;
      }
    }
  }

  const std::vector<float>& mean_cells() const { return mean_cells_; }

  static Dense gram(const Dense& rows, int threads) {
    constexpr Index rows_at_once = 1024, most_parts = 64;
    const Index width = rows.cols();
    const Index parts = std::min(divide_up(rows.rows(), rows_at_once), most_parts);
    std::vector<Dense> sums(parts, Dense::Zero(width, width));
    parallel_for(parts, threads, [&](Index part) {
      for (Index i = part * rows_at_once; i < rows.rows(); i += parts * rows_at_once) {
        const Dense some = rows.middleRows(i, std::min(rows_at_once, rows.rows() - i));
        sums[part] += product(transposed(some), some);
      }
    });
    return ordered_sum(std::move(sums));
  }

  /// Returns the mean squared error of the listed cells before their last moves.
  double sweep(Factors& factors, const ChoiceSettings& settings, bool first) const {
    [[maybe_unused]] const FlushDenormals flush;
    Eigen::Array2d sums = Eigen::Array2d::Zero();
    for (int type = 0; type < factors.types(); ++type) {
      if (uses_[type].empty()) continue;
      const bool coupled = std::ranges::contains(uses_[type], type, &Use::partner);
      const Eigen::ArrayXf zeros = align(factors, type);
      const Dense own = coupled ? factors.blocks[type] : Dense();
      const Sweep shared{type, settings, zeros, own,
                         coupled ? coupled_share
                         : first ? 1
                                 : over_relaxation};
      const Index rows = factors.blocks[type].rows();
      std::vector<Eigen::Array2d> parts(divide_up(rows, rows_a_task));
      parallel_ranges(rows, rows_a_task, threads_, [&](Index from, Index count) {
        parts[from / rows_a_task] = move_rows(factors, shared, from, from + count);
      });
      sums = ordered_sum(std::move(parts));
    }
    return sums[0] / std::max(sums[1], 1.0);
  }

 private:
  /// Stepping past each row's least saves sweeps. Rows that meet in a cell move at once, and would
  /// overshoot together.
  static constexpr float over_relaxation = 1.3F, coupled_share = 0.8F;
  /// Each row starts from its last solution, and a third step changes no ranking.
  static constexpr int conjugate_steps = 2;
  static constexpr Index rows_a_task = 256;

  /// A mode of a relation that a type fills, with its cells by entity.
  struct Use {
    struct Cell {
      std::int32_t partner;
      float target, emphasis;
    };

    int partner;
    float weight;
    std::vector<Index> starts;
    std::vector<Cell> cells;

    Use(const Cells& given, int mode, Index entities, int type, const Preference& preference)
        : partner(type), weight(preference.weight), starts(entities + 2), cells(given.size()) {
      for (Index e = 0; e < given.size(); ++e) ++starts[given[e][mode] + 2];
      std::partial_sum(starts.begin(), starts.end(), starts.begin());
      for (Index e = 0; e < given.size(); ++e) {
        cells[starts[given[e][mode] + 1]++] = {
            given[e][1 - mode], preference.target(given.values[e]),
            given.weights[e] * preference.emphasis(given.values[e])};
      }
    }
  };

  struct Sweep {
    int type;
    ChoiceSettings settings;
    const Eigen::ArrayXf& zeros;  ///< The diagonal of their Hessian.
    const Dense& own;             ///< The rows before the sweep, if they meet each other.
    float share;
  };

  /// Turning all embeddings alike changes no score. Returns the diagonal that is left.
  Eigen::ArrayXf align(Factors& factors, int type) const {
    const Index width = factors.width(), columns = factors.columns();
    Dense sum = Dense::Zero(width, width), axes = sum;
    for (const Use& use : uses_[type])
      sum += use.weight * gram(factors.blocks[use.partner], threads_);
    const Spectrum spectrum(Eigen::MatrixXd(sum.topLeftCorner(columns, columns).cast<double>()));
    axes.topLeftCorner(columns, columns) = spectrum.vectors.cast<float>();
    for (int other = 0; other < factors.types(); ++other) {
      Dense& rows = factors.blocks[other];
      parallel_ranges(rows.rows(), 4 * rows_a_task, threads_, [&](Index from, Index count) {
        rows.middleRows(from, count) = product(Dense(rows.middleRows(from, count)), axes);
      });
    }
    // The floor is what rounding leaves off the diagonal.
    Eigen::ArrayXf diagonal =
        Eigen::ArrayXf::Constant(width, 1e-6F * static_cast<float>(spectrum.values[0]) + 1e-12F);
    diagonal.head(columns) += spectrum.values.cast<float>().array().max(0);
    return diagonal;
  }

  /// Returns the sum of the squared errors of the rows' cells, and their number.
  SCA_KERNEL Eigen::Array2d move_rows(Factors& factors, const Sweep& sweep, Index from,
                                      Index end) const {
    const Index width = factors.width();
    RowProblem parabola(width);
    Eigen::ArrayXf shared(width);
    Eigen::Array2d sums = Eigen::Array2d::Zero();
    for (Index i = from; i < end; ++i) {
      Index count = 0, at = 0;
      for (const Use& use : uses_[sweep.type]) count += use.starts[i + 1] - use.starts[i];
      float* u = row(factors.blocks[sweep.type], i);
      if (count == 0) {
        std::fill_n(u, width, 0.0F);
        continue;
      }
      parabola.reset(count);
      shared = sweep.zeros +
               sweep.settings.ridge_for(static_cast<float>(count), mean_cells_[sweep.type]);
      add_times(u, shared.data(), parabola.gradient(), width);
      float errors = 0;
      for (const Use& use : uses_[sweep.type]) {
        const Dense& partners = use.partner == sweep.type ? sweep.own : factors.blocks[use.partner];
        for (Index e = use.starts[i]; e < use.starts[i + 1]; ++e, ++at) {
          prefetch(partners,
                   use.cells[std::min(e + cells_ahead, std::ssize(use.cells) - 1)].partner);
          const auto& [partner, target, emphasis] = use.cells[e];
          const float* v = row(partners, partner);
          for (Index k = 0; k < width; k += lane_count)
            lanes(&parabola.features[at * width + k]) = lanes(v + k);
          const float score = dot(u, v, width), weight = sweep.settings.weight_for(emphasis);
          // The zeros count this cell too, so that is taken off.
          parabola.slopes[at] = use.weight * (weight * (score - target) - score);
          parabola.curvatures[at] = use.weight * (weight - 1);
          errors += (score - target) * (score - target);
        }
      }
      parabola.solve_aligned(shared.data(), conjugate_steps);
      add_scaled(sweep.share, parabola.step(), u, width);
      sums += Eigen::Array2d(errors, static_cast<double>(count));
    }
    return sums;
  }

  /// Partners lie anywhere in memory, so they are asked for this many cells early.
  static constexpr Index cells_ahead = 8;
  static void prefetch(const Dense& rows, Index i) {
    for (Index k = 0; k < rows.cols(); k += lane_count) __builtin_prefetch(row(rows, i) + k);
  }

  int threads_;
  std::vector<std::vector<Use>> uses_;  ///< By type.
  std::vector<float> mean_cells_;
};

}  // namespace sca::relational::detail
