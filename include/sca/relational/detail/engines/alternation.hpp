#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include "sca/relational/detail/engines/row_sweep.hpp"

namespace sca::relational::detail {

/// ALS and EM: sweeps over each type's rows, and then the cores. The objective, with Bernoulli and
/// Poisson zeros under their bound, never rises.
class Alternation {
 public:
  Alternation(const RidgeProblem& problem, Factors& factors, Sweeps kind)
      : problem_(problem),
        factors_(factors),
        groups_(factors, group_count(factors)),
        zeros_(factors.relations()),
        coupled_(factors.types()) {
    for (int type = 0; type < factors.types(); ++type) {
      sweeps_.emplace_back(problem, factors, type, kind);
      for (int r = 0; r < factors.relations(); ++r) {
        if (std::ranges::count(factors.relation(r).types, type) > 1) coupled_[type] = true;
      }
    }
  }

  /// With `momentum`, each sweep starts past the last by this share of its move, unless that harms.
  void run(const Watcher& watcher, float momentum = 0) {
    [[maybe_unused]] const FlushDenormals flush;
    const bool any_coupled = std::ranges::count(coupled_, true) > 0;
    double value = evaluate();
    // Rows that met random cores would shrink towards zero, which is a local minimum.
    move_cores();
    float share = first_coupled_share;
    Factors earlier;
    for (int iteration = 0; share > least_coupled_share; ++iteration) {
      Factors before = any_coupled || momentum > 0 ? factors_ : Factors();
      const bool pushed = !earlier.blocks.empty();
      for (std::size_t b = 0; b < earlier.blocks.size(); ++b) {
        factors_.blocks[b] += momentum * (before.blocks[b] - earlier.blocks[b]);
      }
      sweep(share, iteration == 0 ? 1 : over_relaxation - momentum / 4);
      const double next = evaluate();
      // Near the optimum a gain is smaller than the rounding of the objective.
      if ((any_coupled || pushed) && !(next <= value * (momentum > 0 ? 1 + 1e-7 : 1))) {
        factors_ = std::move(before);
        earlier = {};
        evaluate();
        if (!pushed) share /= 2;
        continue;
      }
      if (momentum > 0) earlier = std::move(before);
      value = groups_.count > 1 && iteration % sweeps_between_cuts == 0 ? regroup(next) : next;
      if (!watcher(factors_, value)) return;
    }
  }

 private:
  /// Stepping past each row's least halves the sweeps. Up to 1.5, the objective still falls.
  /// Momentum does part of that job.
  static constexpr float over_relaxation = 1.4F;
  /// Rows that meet in one cell move at once, and may overshoot together. They take this share of
  /// their step, which halves at each overshoot until nothing is left to gain.
  static constexpr float first_coupled_share = 0.75F, least_coupled_share = 1e-3F;
  /// A new cut into groups costs about a sweep, and mean scores drift slowly.
  static constexpr int sweeps_between_cuts = 4;
  /// More blocks tighten the bound by too little to show in the predictions.
  static constexpr int most_blocks = 256;

  static bool bounded(const Relation& relation) {
    return relation.unlisted == Unlisted::zero && relation.loss != Loss::gaussian;
  }

  /// As many as give a relation at most most_blocks, if any relation needs them.
  static int group_count(const Factors& factors) {
    int arity = 2;
    bool needed = false;
    for (int r = 0; r < factors.relations(); ++r) {
      arity = std::max(arity, factors.relation(r).arity());
      needed = needed || bounded(factors.relation(r));
    }
    return needed ? static_cast<int>(std::pow(most_blocks + 0.5, 1.0 / arity)) : 1;
  }

  /// Also moves the parabolas of the zeros to the present factors.
  double evaluate() {
    double sum = penalty(problem_, factors_, nullptr);
    for (int r = 0; r < factors_.relations(); ++r) {
      sum += factors_.relation(r).unlisted == Unlisted::zero
                 ? bounded_loss(problem_, factors_, r, groups_, zeros_[r])
                 : listed_loss(factors_, r, problem_.cells[r], nullptr);
    }
    return sum;
  }

  void sweep(float coupled_share, float share) {
    for (int type = 0; type < factors_.types(); ++type) {
      sweeps_[type].run(factors_, groups_, zeros_, coupled_[type] ? coupled_share : share);
    }
    move_cores();
    // The mean has no ridge, so it takes over what the biases have in common.
    for (int r = 0; r < factors_.relations(); ++r) {
      for (int mode = 0; mode < factors_.relation(r).arity(); ++mode) {
        const float common = factors_.bias(r, mode).mean();
        factors_.bias(r, mode).array() -= common;
        factors_.mean(r) += common;
      }
    }
  }

  /// With every cell at its relation's greatest curvature, a core's Hessian is the Kronecker
  /// product of two Gram matrices, which their eigenvectors make diagonal.
  void move_cores() {
    std::map<int, Spectrum> grams;
    const Index columns = factors_.columns();
    const auto gram = [&](int type) -> const Spectrum& {
      if (grams.contains(type)) return grams.at(type);
      const Dense& rows = factors_.blocks[type];
      const Dense square = product(transposed(rows), rows).topLeftCorner(columns, columns);
      return grams.emplace(type, Eigen::MatrixXd(square.cast<double>())).first->second;
    };
    Factors gradient;
    for (int r = 0; r < factors_.relations(); ++r) {
      if (factors_.core_kind(r) != Core::full) continue;
      if (gradient.blocks.empty()) (gradient = factors_).set_zero();
      const Relation& relation = factors_.relation(r);
      if (relation.unlisted == Unlisted::zero) {
        pull_bounded(problem_, factors_, r, groups_, zeros_[r], 1, gradient);
      } else {
        listed_loss(factors_, r, problem_.cells[r], &gradient);
      }
      gradient.core(r) += static_cast<float>(problem_.ridge) * factors_.core(r);

      const Spectrum &left = gram(relation.types[0]), &right = gram(relation.types[1]);
      const Dense a = left.vectors.cast<float>(), b = right.vectors.cast<float>();
      const double most = RowSweep::greatest_curvature(relation, problem_.cells[r]);
      const double floor = 1e-7 * most * left.values[0] * right.values[0] + 1e-30;
      Dense step = gradient.core(r).topLeftCorner(columns, columns);
      step = product(product(transposed(a), step), b);
      for (Index i = 0; i < columns; ++i) {
        for (Index j = 0; j < columns; ++j) {
          step(i, j) /= static_cast<float>(
              std::max(most * left.values[i] * right.values[j] + problem_.ridge, floor));
        }
      }
      factors_.core(r).topLeftCorner(columns, columns) -= product(product(a, step), transposed(b));
    }
  }

  /// The bound is tight where a block's scores are alike, so entities are cut into even bands of
  /// their mean score. The new cut is kept only if it lowers the objective from `value`.
  double regroup(double value) {
    const Groups one(factors_), before = groups_;
    std::vector<Eigen::ArrayXf> keys(factors_.types());
    for (int type = 0; type < factors_.types(); ++type) keys[type].setZero(one.of[type].size());
    for (int r = 0; r < factors_.relations(); ++r) {
      if (!bounded(factors_.relation(r))) continue;
      const Sides sides(factors_, r, 0);
      for (int mode = 0; mode < factors_.relation(r).arity(); ++mode) {
        const FeatureSums partners = sides.blocks(one, mode)[0];
        const Eigen::ArrayXf mean = (partners.f / partners.count).cast<float>();
        Eigen::ArrayXf& key = keys[factors_.relation(r).types[mode]];
        for (Index i = 0; i < key.size(); ++i) {
          key[i] += dot(row(sides.rows(mode), i), mean.data(), mean.size()) + sides.biases[mode](i);
        }
      }
    }
    for (int type = 0; type < factors_.types(); ++type) {
      const Eigen::ArrayXf& key = keys[type];
      const float least = key.minCoeff(), band = (key.maxCoeff() - least) / groups_.count;
      if (!(band > 0) || !key.allFinite()) continue;
      Positions cut(key.size());
      for (Index i = 0; i < key.size(); ++i) {
        cut[i] = std::min(static_cast<int>((key[i] - least) / band), groups_.count - 1);
      }
      groups_.assign(type, std::move(cut));
    }
    if (const double next = evaluate(); next < value) return next;
    groups_ = before;
    return evaluate();
  }

  const RidgeProblem& problem_;
  Factors& factors_;
  Groups groups_;
  std::vector<Parabolas> zeros_;
  std::vector<bool> coupled_;
  std::vector<RowSweep> sweeps_;
};

}  // namespace sca::relational::detail
