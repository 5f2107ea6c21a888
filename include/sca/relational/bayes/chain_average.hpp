#pragma once

#include <utility>
#include <vector>

#include "sca/relational/bayes/beliefs.hpp"

namespace sca::relational::detail {

/// What is kept of a chain. Columns turn and swap as it goes, so embeddings are averaged only over
/// a short run of draws. The runs stand side by side, and their scores are averaged.
class ChainAverage {
 public:
  void begin_run(const Factors& shape) {
    Sums& run = runs_.emplace_back(Sums{{}, {}, Uncertainty(shape)});
    for (const Dense& block : shape.blocks) {
      run.centres.emplace_back(Dense::Zero(block.rows(), block.cols()));
    }
    run.draws = run.centres;
  }

  void add(const Beliefs& beliefs) {
    Sums& run = runs_.back();
    ++run.count;
    for (Index b = 0; b < std::ssize(run.draws); ++b) {
      const Dense& draw = beliefs.factors.blocks[b];
      // Biases and means do not turn, so the first run sums all of theirs.
      Sums& sums = draw.cols() == 1 ? runs_.front() : run;
      sums.centres[b] += beliefs.centres.blocks[b];
      sums.draws[b] += draw;
      Dense& squares = sums.squares.variances[b];
      squares.topRows(draw.rows()) += draw.cwiseAbs2();
      if (!beliefs.has_prior(b)) continue;
      squares.bottomRows(1) += beliefs.precisions[b].cwiseInverse();
    }
    for (int r = 0; r < beliefs.factors.relations(); ++r) {
      runs_.front().squares.noise[r] += beliefs.uncertainty.noise[r];
    }
    ++count_;
  }

  Fitted result(const Factors& shape) const {
    Factors all = shape;
    all.set_runs(std::ssize(runs_));
    Uncertainty spread(all);
    for (Index b = 0; b < std::ssize(all.blocks); ++b) {
      const bool single = shape.blocks[b].cols() == 1;
      const Index columns = single ? 1 : shape.columns();
      for (Index k = 0; k < (single ? 1 : all.runs()); ++k) {
        const Sums& run = runs_[k];
        const float count = single ? count_ : run.count;
        const Dense mean = run.centres[b] / count;
        Dense variance = run.squares.variances[b] / count;
        variance.topRows(mean.rows()) += mean.cwiseProduct(mean - 2 / count * run.draws[b]);
        all.blocks[b].middleCols(k * columns, columns) = mean.leftCols(columns);
        spread.variances[b].middleCols(k * columns, columns) =
            variance.leftCols(columns).cwiseMax(0);
      }
    }
    for (int r = 0; r < all.relations(); ++r) spread.noise[r] = runs_[0].squares.noise[r] / count_;
    return {std::move(all), std::move(spread)};
  }

 private:
  /// The centres that rows were drawn about have the same average as the draws, and less noise.
  struct Sums {
    std::vector<Dense> centres, draws;
    Uncertainty squares;
    float count = 0;
  };

  std::vector<Sums> runs_;
  float count_ = 0;
};

}  // namespace sca::relational::detail
