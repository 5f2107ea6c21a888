#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "sca/relational/detail/objective/objective.hpp"
#include "sca/support/random.hpp"

namespace sca::relational::detail {

/// Adagrad on batches of one relation's listed cells, for the methods sgd and softmax. A step
/// touches only the rows in its batch and its sample, so an epoch's cost follows the listed cells.
class Minibatches {
 public:
  /// `unit` is the size of a typical factor.
  Minibatches(const RidgeProblem& problem, Factors& factors, bool softmax, float unit,
              Random& random)
      : problem_(problem),
        factors_(factors),
        gradient_(factors),
        softmax_(softmax),
        rate_(0.25F * unit),
        random_(random) {
    gradient_.set_zero();
    for (Index b = 0; b < std::ssize(factors.blocks); ++b) {
      const bool cubed = softmax && factors.blocks[b].cols() > 1;
      states_.push_back({gradient_.blocks[b], factors.mask(b),
                         std::vector<Index>(factors.blocks[b].rows()),
                         cubed ? 0 : static_cast<float>(problem.ridge_of(factors, b))});
    }
  }

  void run(const Watcher& watcher) {
    [[maybe_unused]] const FlushDenormals flush;
    std::vector<std::vector<Index>> orders(factors_.relations());
    std::vector<std::pair<int, Index>> batches;
    for (int r = 0; r < factors_.relations(); ++r) {
      const Cells& cells = problem_.cells[r];
      for (Index e = 0; e < cells.size(); ++e) {
        if (cells.weights[e] > 0 && (!softmax_ || cells.values[e] > 0)) orders[r].push_back(e);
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
      // An average that leans to the later epochs takes out the noise of the steps.
      const float share = 4 / static_cast<float>(4 + epoch);
      for (std::size_t b = 0; b < average.blocks.size(); ++b) {
        average.blocks[b] += share * (factors_.blocks[b] - average.blocks[b]);
      }
      if (!watcher(average, softmax_ ? sum : sum + penalty(problem_, factors_, nullptr))) break;
    }
    factors_ = std::move(average);
  }

 private:
  static constexpr Index batch_size = 256;
  static constexpr Index sampled_columns = 256;
  static constexpr Index sampled_rivals = 1024;

  struct BlockSteps {
    Dense squares, mask;
    std::vector<Index> last_step;
    float ridge;
  };

  static Index batch_count(const std::vector<Index>& order) {
    return std::max<Index>(1, divide_up(std::ssize(order), batch_size));
  }

  /// All entities of a mode if they are few, and otherwise about `count` of them, sorted.
  Positions sample(int r, int mode, Index count) {
    const Index entities = factors_.entities(r, mode);
    if (entities <= count) return all_positions(entities);
    Positions some(count);
    for (std::int32_t& entity : some) entity = static_cast<std::int32_t>(random_.below(entities));
    std::ranges::sort(some);
    some.erase(std::unique(some.begin(), some.end()), some.end());
    return some;
  }

  /// `share` is the part of the relation's epoch that this batch is.
  double step(int r, const Cells& batch, double share) {
    const Relation& relation = factors_.relation(r);
    std::vector<Positions> touched(batch.arity);
    const auto touch = [&](const Positions& cells) {
      for (std::size_t k = 0; k < cells.size(); ++k) touched[k % batch.arity].push_back(cells[k]);
    };
    double sum = 0;
    if (softmax_) {
      for (int mode = 0; mode < batch.arity; ++mode) {
        touched[mode] = sample(r, mode, sampled_rivals);
        sum += softmax_loss(r, mode, batch, touched[mode]);
      }
      sum += cubed_penalty(r, batch);
    } else {
      sum += listed_loss(factors_, r, batch, &gradient_);
      if (relation.unlisted == Unlisted::zero) {
        const Positions& columns = touched.back() = sample(r, batch.arity - 1, sampled_columns);
        Positions rows(batch_size * batch.arity, columns[0]);
        for (Index k = 0; k < std::ssize(rows); ++k) {
          const int mode = static_cast<int>(k % batch.arity);
          if (mode + 1 < batch.arity) rows[k] = random_.below(factors_.entities(r, mode));
        }
        const double scale = share * all_cells(factors_, r) / (batch_size * std::ssize(columns));
        sum += tile_loss(problem_, factors_, r, rows, columns, scale, &gradient_);
        touch(rows);
      }
    }
    touch(batch.positions);

    ++steps_;
    for (int mode = 0; mode < batch.arity; ++mode) {
      move(relation.types[mode], touched[mode]);
      move(factors_.bias_block(r, mode), touched[mode]);
    }
    move(factors_.core_block(r), all_positions(factors_.core(r).rows()));
    if (!softmax_) move(factors_.mean_block(r), {0});
    return sum;
  }

  /// The loss of picking each link's own entity for one mode, from among it and the `rivals`.
  double softmax_loss(int r, int mode, const Cells& batch, const Positions& rivals) {
    OpenCells open(factors_, r, mode, batch.positions);
    Dense tile = open.scores(rivals, problem_.threads);
    const float stands_for = static_cast<float>(factors_.entities(r, mode)) / tile.cols();
    double sum = 0;
    for (Index e = 0; e < batch.size(); ++e) {
      const std::int32_t own = batch[e][mode];
      const float score = open.score(e, own);
      auto x = tile.row(e).array();
      const float top = std::max(score, x.maxCoeff());
      x = stands_for * (x - top).max(2 * far_below).exp();
      const auto at = std::ranges::lower_bound(rivals, own);
      if (at != rivals.end() && *at == own) x[at - rivals.begin()] = 0;
      const float mine = std::exp(score - top), total = mine + x.sum();
      const float weight = static_cast<float>(factors_.relation(r).weight) * batch.weights[e];
      sum += weight * (std::log(total) + top - score);
      x *= weight / total;
      open.pull(e, own, weight * (mine / total - 1), gradient_);
    }
    open.pull(rivals, tile, gradient_, problem_.threads);
    open.finish(gradient_);
    return sum;
  }

  /// Lacroix, Usunier and Obozinski's N3: the cubed moduli of all that each link's score uses.
  double cubed_penalty(int r, const Cells& batch) {
    const bool complex = factors_.core_kind(r) == Core::complex;
    Eigen::Array<float, 1, Eigen::Dynamic> moduli;
    double sum = 0;
    const auto add = [&](Index block, Index i, double count) {
      const auto x = factors_.blocks[block].row(i).array();
      const auto scale = static_cast<float>(problem_.ridge * count * factors_.relation(r).weight);
      moduli = x.square();
      for (Index k = 0; complex && k < moduli.size(); k += 2) {
        moduli[k] = moduli[k + 1] = moduli[k] + moduli[k + 1];
      }
      moduli = moduli.sqrt();
      sum += scale * (moduli * x.square()).sum();
      gradient_.blocks[block].row(i).array() += 3 * scale * moduli * x;
    };
    double total = 0;
    for (Index e = 0; e < batch.size(); ++e) {
      total += batch.weights[e];
      for (int mode = 0; mode < batch.arity; ++mode) {
        add(factors_.relation(r).types[mode], batch[e][mode], batch.weights[e]);
      }
    }
    for (Index i = 0; i < factors_.core(r).rows(); ++i) add(factors_.core_block(r), i, total);
    return sum;
  }

  /// A row pays the ridge for the steps since it last moved, so that each pays it once an epoch.
  SCA_KERNEL void move(Index block, const Positions& rows) {
    BlockSteps& state = states_[block];
    for (const std::int32_t i : rows) {
      const Index waited = steps_ - std::exchange(state.last_step[i], steps_);
      if (waited == 0) continue;
      auto x = factors_.blocks[block].row(i).array();
      auto slope = gradient_.blocks[block].row(i).array();
      auto squares = state.squares.row(i).array();
      const float ridge = state.ridge * static_cast<float>(waited) / steps_in_epoch_;
      slope = (slope + ridge * x) * state.mask.row(0).array();
      squares += slope.square();
      x -= rate_ * slope / (squares + 1e-20F).sqrt();
      slope.setZero();
    }
  }

  const RidgeProblem& problem_;
  Factors& factors_;
  Factors gradient_;
  bool softmax_;
  float rate_;
  Random& random_;
  std::vector<BlockSteps> states_;
  Index steps_ = 0;
  Index steps_in_epoch_ = 1;
};

}  // namespace sca::relational::detail
