#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <utility>
#include <vector>

#include "sca/relational/detail/bayes/draws.hpp"
#include "sca/relational/detail/bayes/observations.hpp"
#include "sca/relational/detail/bayes/products.hpp"
#include "sca/relational/detail/bayes/row_gaussians.hpp"

namespace sca::relational::detail {

/// The state that variational Bayes and Gibbs sampling both sweep over. Each column of each block
/// has a Gaussian prior, and each cell acts as a Gaussian site: a target with a weight. A row given
/// the rest is then Gaussian. VB keeps its mean and variances, and Gibbs a draw.
class Beliefs {
 public:
  Factors factors;                ///< The means, or the present draw.
  Factors centres;                ///< For Gibbs, the means that the rows were drawn about.
  Uncertainty uncertainty;        ///< Only VB uses its variances.
  std::vector<Dense> precisions;  ///< Of the prior, for each column of each block.

  struct Start {
    float precision;
    double noise;
  };

  struct Site {
    float &target, &weight;
  };

  Beliefs(const Observations& observations, Factors shape, Start start, bool sampling, int threads,
          Random& random)
      : factors(std::move(shape)),
        uncertainty(factors),
        sampling_(sampling),
        threads_(threads),
        random_(random),
        sites_(observations.cells),
        uses_(factors.blocks.size()) {
    randomize(factors, observations.cells, start_spread, random);
    for (const Dense& block : factors.blocks) {
      precisions.emplace_back(Dense::Constant(1, block.cols(), start.precision));
    }
    for (int r = 0; r < factors.relations(); ++r) {
      factors.mean(r) = observations.means[r];
      uncertainty.noise[r] = factors.relation(r).loss == Loss::gaussian ? start.noise : 1;
      if (factors.core_kind(r) == Core::diagonal) {
        factors.core(r) = precisions[factors.core_block(r)] = factors.mask(factors.core_block(r));
      }
      for (int term = 0; const Index block : terms_of(factors, r)) {
        uses_[block].push_back(use_of(r, term++));
      }
    }
    if (sampling) centres = factors;
  }

  /// Whether a block is a term, or a bias that is fitted.
  bool has_prior(Index block) const {
    for (int r = 0; r < factors.relations(); ++r) {
      if (block == factors.mean_block(r)) return false;
    }
    return factors.blocks[block].size() > 0 && factors.mask(block)(0) > 0;
  }

  /// Calls visit(cell, mean, variance, site, random) with the moments of each cell's score, on any
  /// thread, and adds up what it returns. Unless the loss is Gaussian, it must set the site.
  template <std::invocable<Index, float, float, Site, Random&> Visit>
  double visit_cells(int r, const Visit& visit) {
    constexpr Index cells_at_once = 4096;
    Cells& cells = sites_[r];
    std::vector<double> sums(1 + cells.size() / cells_at_once);
    const Index seed = next_seed();
    parallel_ranges(cells.size(), cells_at_once, threads_, [&](Index from, Index count) {
      Random random(seed + from);
      const Dense moments = score_moments(r, from, count);
      double sum = 0;
      for (Index e = from; e < from + count; ++e) {
        sum += visit(e, moments(0, e - from), moments(1, e - from),
                     Site{cells.values[e], cells.weights[e]}, random);
      }
      sums[from / cells_at_once] = sum;
    });
    return ordered_sum(std::move(sums));
  }

  /// Moves every row, with its biases. VB takes `share` of the step to a row's mean.
  void sweep(float share = 1) {
    if (sampling_) recentre(true);
    for (Index block = 0; block < std::ssize(uses_); ++block) {
      if (uses_[block].empty()) continue;
      // Rows that meet in a cell must move in turn.
      bool in_turn = false;
      for (TermUse& use : uses_[block]) {
        if (factors.relation(use.r).loss != Loss::gaussian) use = use_of(use.r, use.term);
        in_turn = in_turn || std::ranges::count(factors.relation(use.r).types, block) > 1;
      }
      const Index seed = next_seed();
      parallel_ranges(
          factors.blocks[block].rows(), 256, in_turn ? 1 : threads_, [&](Index from, Index count) {
            Random random(seed + from);
            move_rows(block, from, from + count, in_turn ? 1 : lane_count, share, random);
          });
    }
    recentre(false);
  }

 private:
  /// Values are of order 1, and so are the scores of about a hundred such columns.
  static constexpr float start_spread = 0.3F;

  /// A term of a relation that a block fills.
  struct TermUse {
    int r, term;
    CellsByMode sites;
  };

  /// What a row's cells in one use say of its bias there.
  struct BiasSums {
    float weight, target;
    Dense features;
  };

  TermUse use_of(int r, int term) const {
    const bool core = term == sites_[r].arity;
    const int mode = core ? 0 : term;
    TermUse use{r, term, CellsByMode(sites_[r], mode, factors.entities(r, mode))};
    if (core) use.sites.starts = {0, sites_[r].size()};
    return use;
  }

  Index next_seed() { return random_.below(Index{1} << 62); }

  Product product_of(int r, int open) const {
    return {factors, sampling_ ? nullptr : &uncertainty, r, open};
  }

  /// A row of means, and a row of variances.
  SCA_KERNEL Dense score_moments(int r, Index from, Index count) const {
    const Index width = factors.width();
    const Product product = product_of(r, -1);
    Dense moments = Dense::Zero(2, count), work = Dense::Ones(3, width);
    float *mean = row(work, 0), *variance = row(work, 1), *ones = row(work, 2);
    for (Index e = 0; e < count; ++e) {
      const std::int32_t* cell = sites_[r][from + e];
      const float offset = factors.mean(r) + product(cell, mean, variance);
      moments(0, e) = offset + dot(mean, ones, width);
      if (sampling_) continue;
      moments(1, e) = dot(variance, ones, width);
      for (int mode = 0; mode < sites_[r].arity; ++mode) {
        moments(1, e) += uncertainty.variances[factors.bias_block(r, mode)](cell[mode]);
      }
    }
    return moments;
  }

  SCA_KERNEL void add_cells(const TermUse& use, const Product& partners, Index i, RowSums& sums,
                            BiasSums& bias, float* variance) const {
    const Index width = factors.width();
    const Cells& cells = use.sites.cells;
    const auto precision = static_cast<float>(1 / uncertainty.noise[use.r]);
    const float own = use.term < cells.arity ? factors.bias(use.r, use.term)(i) : 0;
    const float mean = factors.mean(use.r);
    float weights = 0, targets = 0;
    bias.features.setZero(1, width);
    for (Index e = use.sites.starts[i], end = use.sites.starts[i + 1]; e < end; ++e) {
      const float weight = precision * cells.weights[e];
      const float target = cells.values[e] - mean - partners(cells[e], sums.features(), variance);
      if (!sampling_) add_scaled(weight, variance, sums.diagonal(), width);
      add_scaled(weight, sums.features(), bias.features.data(), width);
      sums.add(weight, target - own);
      weights += weight;
      targets += weight * target;
    }
    bias.weight = weights;
    bias.target = targets;
  }

  SCA_ONCE void move_rows(Index block, Index from, Index end, Index at_once, float share,
                          Random& random) {
    const std::vector<TermUse>& uses = uses_[block];
    const Index columns = factors.columns(), count = std::ssize(uses);
    std::vector<Product> partners;
    partners.reserve(count);
    for (const TermUse& use : uses) partners.push_back(product_of(use.r, use.term));
    RowSums sums(columns);
    RowGaussians gaussians(columns);
    RowGaussians::Columns means, draws(columns);
    std::vector<BiasSums> biases(at_once * count);
    Dense work(1, factors.width());
    for (; from < end; from += at_once) {
      const Index rows = std::min(at_once, end - from);
      for (Index lane = 0; lane < rows; ++lane) {
        sums.reset(precisions[block].data());
        for (Index k = 0; k < count; ++k) {
          add_cells(uses[k], partners[k], from + lane, sums, biases[lane * count + k], work.data());
        }
        gaussians.set(lane, sums, row(factors.blocks[block], from + lane));
      }
      gaussians.factor();
      means.assign(columns, Lanes<float>::Zero());
      gaussians.solve(means);
      if (sampling_) {
        draw_normals(draws, random);
        gaussians.solve(draws);
      }
      for (Index lane = 0, i = from; lane < rows; ++lane, ++i) {
        float* u = row(factors.blocks[block], i);
        float* other = row(sampling_ ? centres.blocks[block] : uncertainty.variances[block], i);
        for (Index k = 0; k < columns; ++k) {
          u[k] = sampling_ ? draws[k][lane] : u[k] + share * (means[k][lane] - u[k]);
          other[k] = sampling_ ? means[k][lane] : 1 / gaussians.diagonal()[k][lane];
        }
        for (Index k = 0; k < count; ++k) move_bias(uses[k], i, biases[lane * count + k], random);
      }
    }
  }

  void move_bias(const TermUse& use, Index i, const BiasSums& sums, Random& random) {
    if (use.term == sites_[use.r].arity || !factors.relation(use.r).biases) return;
    const Index block = factors.bias_block(use.r, use.term);
    const float* u = row(factors.embedding(use.r, use.term), i);
    const float variance = 1 / (precisions[block](0) + sums.weight);
    float& bias = factors.blocks[block](i);
    bias = variance * (sums.target - dot(sums.features.data(), u, factors.width()));
    if (sampling_) {
      centres.blocks[block](i) = bias;
      bias += std::sqrt(variance) * static_cast<float>(random.normal());
    } else {
      uncertainty.variances[block](i) = variance;
    }
  }

  /// The mean has a flat prior, so it takes over what the biases have in common. Rows must be drawn
  /// given a `drawn` mean, but between sweeps that would only blur the biases.
  void recentre(bool drawn) {
    for (int r = 0; r < factors.relations(); ++r) {
      for (int mode = 0; mode < sites_[r].arity && factors.relation(r).biases; ++mode) {
        Dense& biases = factors.bias(r, mode);
        const float precision = precisions[factors.bias_block(r, mode)](0) * biases.size();
        float common = biases.mean();
        if (drawn) common += static_cast<float>(random_.normal()) / std::sqrt(precision);
        biases.array() -= common;
        factors.mean(r) += common;
        if (!sampling_) continue;
        centres.bias(r, mode).array() -= common;
        centres.mean(r) = factors.mean(r);
      }
    }
  }

  bool sampling_;
  int threads_;
  Random& random_;
  std::vector<Cells> sites_;
  std::vector<std::vector<TermUse>> uses_;  ///< By block.
};

}  // namespace sca::relational::detail
