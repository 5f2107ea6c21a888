#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "sca/relational/detail/engines/adagrad.hpp"
#include "sca/relational/detail/objective/objective.hpp"
#include "sca/support/random.hpp"

namespace sca::relational::detail {

/// Adagrad on batches of one relation's listed cells, for the method sgd. A step touches only the
/// rows in its batch and its sample, so an epoch's cost follows the listed cells.
class Minibatches {
 public:
  /// `unit` is the size of a typical factor.
  Minibatches(const RidgeProblem& problem, Factors& factors, float unit, Random& random)
      : problem_(problem), factors_(factors), steps_(factors, rate * unit), random_(random) {}

  void run(const Watcher& watcher) {
    [[maybe_unused]] const FlushDenormals flush;
    std::vector<std::vector<Index>> orders(factors_.relations());
    std::vector<std::pair<int, Index>> batches;
    for (int r = 0; r < factors_.relations(); ++r) {
      const Cells& cells = problem_.cells[r];
      for (Index e = 0; e < cells.size(); ++e) {
        if (cells.weights[e] > 0) orders[r].push_back(e);
      }
      for (Index k = 0; k < batch_count(orders[r]); ++k) batches.emplace_back(r, k);
    }
    steps_in_epoch_ = std::ssize(batches);
    Factors average = factors_;
    for (int epoch = 0;; ++epoch) {
      double sum = 0;
      for (std::vector<Index>& order : orders) random_.shuffle(order);
      random_.shuffle(batches);
      for (const auto& [r, k] : batches) {
        const Index count = batch_count(orders[r]), size = std::ssize(orders[r]);
        Cells batch{problem_.cells[r].arity};
        for (Index e = k * size / count; e < (k + 1) * size / count; ++e) {
          batch.add(problem_.cells[r], orders[r][e]);
        }
        sum += step(r, batch, 1.0 / static_cast<double>(count));
      }
      update_average(average, factors_, epoch);
      if (!watcher(average, sum + penalty(problem_, factors_, nullptr))) break;
    }
    factors_ = std::move(average);
  }

 private:
  static constexpr float rate = 0.25F;  ///< A first step, as a share of a typical factor.
  /// A tile of zeros of this size stays in the cache.
  static constexpr Index batch_size = 256, sampled_columns = 256;

  static Index batch_count(const std::vector<Index>& order) {
    return std::max<Index>(1, divide_up(std::ssize(order), batch_size));
  }

  /// `share` is the part of the relation's epoch that this batch is.
  double step(int r, const Cells& batch, double share) {
    const Relation& relation = factors_.relation(r);
    std::vector<Positions> touched(batch.arity);
    const auto touch = [&](const Positions& cells) {
      for (std::size_t k = 0; k < cells.size(); ++k) touched[k % batch.arity].push_back(cells[k]);
    };
    double sum = listed_loss(factors_, r, batch, &steps_.gradient);
    if (relation.unlisted == Unlisted::zero) {
      const Positions& columns = touched.back() =
          sample_rows(factors_.embedding(r, batch.arity - 1), sampled_columns, random_);
      Positions rows(batch_size * batch.arity, columns[0]);
      for (Index k = 0; k < std::ssize(rows); ++k) {
        const int mode = static_cast<int>(k % batch.arity);
        if (mode + 1 < batch.arity) rows[k] = random_.below(factors_.entities(r, mode));
      }
      const double scale = share * all_cells(factors_, r) / (batch_size * std::ssize(columns));
      sum += tile_loss(problem_, factors_, r, rows, columns, scale, &steps_.gradient);
      touch(rows);
    }
    touch(batch.positions);

    // Each row pays its ridge once an epoch.
    const auto part = [&](double ridge) { return static_cast<float>(ridge / steps_in_epoch_); };
    steps_.begin();
    for (int mode = 0; mode < batch.arity; ++mode) {
      steps_.move(factors_, relation.types[mode], touched[mode], part(problem_.ridge));
      steps_.move(factors_, factors_.bias_block(r, mode), touched[mode],
                  part(RidgeProblem::bias_ridge));
    }
    steps_.move_whole(factors_, factors_.core_block(r), part(problem_.ridge));
    steps_.move_whole(factors_, factors_.mean_block(r));
    return sum;
  }

  const RidgeProblem& problem_;
  Factors& factors_;
  Adagrad steps_;
  Random& random_;
  Index steps_in_epoch_ = 1;
};

}  // namespace sca::relational::detail
