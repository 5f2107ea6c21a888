#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "sca/relational/detail/bayes/chain_average.hpp"

namespace sca::relational::detail {

/// Bayesian relational analysis: draws rows, priors and noise in turn, each given the rest.
class Gibbs {
 public:
  Gibbs(const Observations& observations, const Factors& shape, int threads, Random& random)
      : observations_(observations),
        random_(random),
        beliefs_(observations, shape, {.precision = 10, .noise = 0.5}, true, threads, random) {}

  Factors& factors() { return beliefs_.factors; }

  Fitted run(int limit, Monitor& monitor) {
    const Index burn_in = limit / burn_in_divisor, kept = limit - burn_in;
    // Columns turn more slowly the more entities hold them.
    Index entities = 0;
    for (int type = 0; type < factors().types(); ++type) entities += factors().blocks[type].rows();
    const Index longest_run = std::max<Index>(entities / entities_for_each_draw, shortest_run);
    // A chain too long for the columns that a model may have is thinned between its runs.
    const Index runs = std::min(divide_up(kept, longest_run), max_rank / factors().columns());
    const Index spacing = divide_up(kept, runs);
    for (int r = 0; r < factors().relations(); ++r) {
      if (factors().relation(r).loss != Loss::gaussian) draw_sites(r);
    }
    ChainAverage average(observations_, random_);
    std::vector<double> history;
    for (Index done = 0; done < limit && !monitor.cancelled(); ++done) {
      beliefs_.sweep();
      for (Index block = 0; block < std::ssize(factors().blocks); ++block) {
        if (beliefs_.has_prior(block)) draw_prior(block);
      }
      double& loss = history.emplace_back();
      for (int r = 0; r < factors().relations(); ++r) loss += draw_sites(r);
      monitor.count_evaluation();
      if (monitor.proceed(loss) && done < burn_in) continue;
      const Index place = std::max<Index>(done - burn_in, 0) % spacing;
      if (place < longest_run) average.add(beliefs_, place == 0);
    }
    Fitted fitted = average.result(factors());
    fitted.report = {.stop = StopReason::iteration_limit, .history = std::move(history)};
    return fitted;
  }

 private:
  /// Of the Gamma prior of each column's precision.
  static constexpr double prior_shape = 0.1, prior_rate = 1e-3;
  /// A column that the data do not bound would otherwise wander off.
  static constexpr double least_precision = 0.01;
  /// The chain has forgotten its start after a fifth of the usual sweeps.
  static constexpr int burn_in_divisor = 5;
  /// How many draws can be averaged before the columns have turned enough to blur them.
  static constexpr Index entities_for_each_draw = 20, shortest_run = 10;

  void draw_prior(Index block) {
    const Dense& rows = factors().blocks[block];
    const Eigen::ArrayXd squares = column_sums(rows.cwiseAbs2(), rows.rows());
    // Biases sum to zero, so one of them is not free.
    const auto count = static_cast<double>(rows.rows() - factors().is_offset(block));
    for (Index k = 0; k < std::min(rows.cols(), factors().columns()); ++k) {
      const double drawn =
          draw_gamma(prior_shape + count / 2, random_) / (prior_rate + squares[k] / 2);
      beliefs_.precisions[block](k) = static_cast<float>(std::max(drawn, least_precision));
    }
  }

  /// Draws a relation's noise, or its cells' curvatures. Returns its loss.
  double draw_sites(int r) {
    const Relation& relation = factors().relation(r);
    const Cells& cells = observations_.cells[r];
    const double loss =
        beliefs_.visit_cells(r, [&](Index e, float score, float, auto site, Random& random) {
          if (relation.loss == Loss::bernoulli) {
            const double weight = cells.weights[e];
            const double curvature =
                std::max(draw_polya_gamma(weight, score, random), 1e-6 * weight);
            site.target = static_cast<float>(weight * (cells.values[e] - 0.5) / curvature);
            site.weight = static_cast<float>(curvature);
          }
          return cells.weights[e] * loss_of(relation.loss, score, cells.values[e]);
        });
    if (relation.loss == Loss::gaussian) {
      const auto [repeats, scatter] = observations_.replicates[r];
      const double count = static_cast<double>(cells.size()) + repeats;
      beliefs_.uncertainty.noise[r] =
          (prior_rate + loss + scatter / 2) / draw_gamma(1 + count / 2, random_);
    }
    return loss;
  }

  const Observations& observations_;
  Random& random_;
  Beliefs beliefs_;
};

}  // namespace sca::relational::detail
