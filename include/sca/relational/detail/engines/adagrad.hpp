#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "sca/relational/detail/scoring/factors.hpp"
#include "sca/support/random.hpp"

// What the engines that step on batches share.
namespace sca::relational::detail {

/// All rows if they are few, and otherwise about `count` of them, sorted.
inline Positions sample_rows(const Dense& block, Index count, Random& random) {
  if (block.rows() <= count) return all_positions(block.rows());
  Positions some(count);
  for (std::int32_t& entity : some) entity = static_cast<std::int32_t>(random.below(block.rows()));
  std::ranges::sort(some);
  some.erase(std::unique(some.begin(), some.end()), some.end());
  return some;
}

/// Takes the noise of the steps out of `now`, by an average that leans to the later epochs.
inline void update_average(Factors& average, const Factors& now, int epoch) {
  constexpr float lean = 4;  // The weight of an epoch grows as its number to this power, less one.
  const float share = lean / (lean + static_cast<float>(epoch));
  for (std::size_t b = 0; b < average.blocks.size(); ++b) {
    average.blocks[b] += share * (now.blocks[b] - average.blocks[b]);
  }
  for (int r = 0; r < now.relations(); ++r) average.loop(r) = now.loop(r);
}

/// Adagrad that touches only the rows of a batch.
class Adagrad {
 public:
  Factors gradient;  ///< A move uses up its rows.
  float rate;        ///< The length of a first step.

  Adagrad(Factors shape, float first_step) : gradient(std::move(shape)), rate(first_step) {
    gradient.set_zero();
    for (Index b = 0; const Dense& block : gradient.blocks) {
      blocks_.push_back({block, gradient.mask(b++), std::vector<Index>(block.rows())});
    }
  }

  /// Starts a step, in which no row moves twice.
  void begin() { ++steps_; }

  /// A row pays the `ridge` for each step since it last moved.
  SCA_KERNEL void move(Factors& factors, Index block, std::span<const std::int32_t> rows,
                       float ridge = 0) {
    History& history = blocks_[block];
    for (const std::int32_t i : rows) {
      const Index waited = steps_ - std::exchange(history.last_step[i], steps_);
      if (waited == 0) continue;
      auto x = factors.blocks[block].row(i).array();
      auto slope = gradient.blocks[block].row(i).array();
      auto squares = history.squares.row(i).array();
      slope = (slope + ridge * static_cast<float>(waited) * x) * history.mask.row(0).array();
      squares += slope.square();
      x -= rate * slope / (squares + 1e-20F).sqrt();
      slope.setZero();
    }
  }

  void move_whole(Factors& factors, Index block, float ridge = 0) {
    for (std::int32_t i = 0; i < factors.blocks[block].rows(); ++i) {
      move(factors, block, std::span(&i, 1), ridge);
    }
  }

 private:
  struct History {
    Dense squares, mask;
    std::vector<Index> last_step;
  };

  std::vector<History> blocks_;
  Index steps_ = 0;
};

}  // namespace sca::relational::detail
