#pragma once

#include <utility>
#include <vector>

#include "sca/relational/detail/bayes/beliefs.hpp"
#include "sca/relational/detail/bayes/probes.hpp"
#include "sca/relational/detail/scoring/fitted.hpp"

namespace sca::relational::detail {

/// What is kept of a chain. Columns turn and swap as it goes, so embeddings are averaged only over
/// a short run of draws. The runs stand side by side, and their scores are averaged.
class ChainAverage {
 public:
  ChainAverage(const Observations& observations, Random& random)
      : noise_(observations.cells.size()) {
    for (const Cells& cells : observations.cells) probes_.emplace_back(cells, random);
  }

  void add(const Beliefs& beliefs, bool new_run) {
    const Factors& drawn = beliefs.factors;
    runs_.resize(drawn.blocks.size());
    for (Index b = 0; b < std::ssize(runs_); ++b) {
      // Biases and means do not turn, so one run has all their draws.
      if (runs_[b].empty() || (new_run && !drawn.is_offset(b))) {
        runs_[b].emplace_back(drawn.blocks[b]);
      }
      Run& run = runs_[b].back();
      run.add(drawn.blocks[b], beliefs.centres.blocks[b]);
      if (beliefs.has_prior(b)) run.priors += beliefs.precisions[b].cwiseInverse();
    }
    for (int r = 0; r < drawn.relations(); ++r) {
      noise_[r] += beliefs.uncertainty.noise[r];
      probes_[r].add(drawn, r);
    }
    ++count_;
  }

  Fitted result(const Factors& shape) const {
    Factors all = shape;
    all.set_runs(std::ssize(runs_[0]));
    Uncertainty spread(all);
    for (Index b = 0; b < std::ssize(runs_); ++b) {
      const Index columns = shape.is_offset(b) ? 1 : shape.columns();
      for (Index first = 0; const Run& run : runs_[b]) {
        const Dense shift = run.centres / run.count, mean = run.origin + shift;
        Dense variance(mean.rows() + 1, mean.cols());
        variance.topRows(mean.rows()) =
            (run.squares + shift.cwiseProduct(run.centres - 2 * run.draws)).cwiseMax(0);
        variance.bottomRows(1) = run.priors;
        all.blocks[b].middleCols(first, columns) = mean.leftCols(columns);
        spread.variances[b].middleCols(first, columns) = variance.leftCols(columns) / run.count;
        first += columns;
      }
    }
    for (int r = 0; r < all.relations(); ++r) {
      spread.noise[r] = noise_[r] / count_;
      spread.corrections[r] = probes_[r].correction(all, spread, r);
    }
    return {std::move(all), std::move(spread)};
  }

 private:
  /// Sums over one block's draws, measured from the first so that their spread survives rounding.
  /// The centres that rows were drawn about have the same average as the draws, and less noise.
  struct Run {
    Dense origin, centres, draws, squares, priors;
    float count = 0;

    explicit Run(const Dense& first) : origin(first), priors(Dense::Zero(1, first.cols())) {
      centres = draws = squares = Dense::Zero(first.rows(), first.cols());
    }

    void add(const Dense& draw, const Dense& centre) {
      centres += centre - origin;
      draws += draw - origin;
      squares += (draw - origin).cwiseAbs2();
      ++count;
    }
  };

  std::vector<std::vector<Run>> runs_;  ///< By block.
  std::vector<double> noise_;
  std::vector<Probes> probes_;
  double count_ = 0;
};

}  // namespace sca::relational::detail
