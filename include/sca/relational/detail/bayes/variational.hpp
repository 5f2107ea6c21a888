#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "sca/relational/detail/bayes/beliefs.hpp"
#include "sca/relational/detail/bayes/sharing.hpp"

namespace sca::relational::detail {

/// Group-sparse collective factorization (Klami, Bouchard and Tripathi). Each step lowers the
/// bound, which is minus the evidence lower bound.
class Variational {
 public:
  Variational(const Observations& observations, Factors shape, int threads, Random& random)
      : observations_(observations),
        beliefs_(observations, std::move(shape), {.precision = 1, .noise = 0.03}, false, threads,
                 random) {}

  Factors& factors() { return beliefs_.factors; }

  Fitted run(int limit, Monitor& monitor) {
    // The bound has settled once these sweeps gain less than this for each cell.
    constexpr int patience = 10;
    constexpr double least_gain = 1e-4;
    for (int r = 0; r < factors().relations(); ++r) {
      if (factors().relation(r).loss != Loss::gaussian) move_sites(r, false);
    }
    FitReport report{.stop = StopReason::iteration_limit};
    std::vector<double>& history = report.history;
    for (int done = 0; done < limit; ++done) {
      beliefs_.sweep(done == 0 ? 1 : over_relaxation);
      if (done > priors_held) prune();
      double bound = 0, size = 0;
      for (Index block = 0; block < std::ssize(factors().blocks); ++block) {
        if (beliefs_.has_prior(block)) bound += move_prior(block, done < priors_held);
      }
      for (int r = 0; r < factors().relations(); ++r) {
        const double part = move_sites(r, done < noise_held);
        bound += part;
        // A Gaussian's part has no natural zero. That of rare events is small, and so are its
        // gains.
        const bool gaussian = factors().relation(r).loss == Loss::gaussian;
        size += gaussian ? static_cast<double>(observations_.cells[r].size()) : 2 * part;
      }
      history.push_back(bound);
      monitor.count_evaluation();
      if (!monitor.proceed(bound)) break;
      if (done >= noise_held + patience && history[done - patience] - bound < least_gain * size) {
        report.stop = StopReason::converged;
        break;
      }
    }
    return {std::move(beliefs_.factors), std::move(beliefs_.uncertainty), std::move(report)};
  }

 private:
  /// At the start, the variances of the spare columns pass for noise, which would then kill the
  /// true ones. So the priors, and for longer a cap on the noise, are held for these sweeps.
  static constexpr int priors_held = 10, noise_held = 40;
  /// A step of up to twice the way to a row's mean still lowers the bound.
  static constexpr float over_relaxation = 1.5F;
  /// The shape and the rate of the Gamma prior of every precision.
  static constexpr double vague = 1e-3;

  static double best_precision(double count, double squares) {
    return (vague + count / 2) / (vague + squares / 2);
  }

  /// What `count` Gaussian numbers and their precision, of this mean, add to the bound, less
  /// log(2 pi) / 2 for each.
  static double cost(double precision, double count, double squares) {
    const double shape = vague + count / 2;
    return precision * (vague + squares / 2) + shape * (std::log(shape / precision) - 1) -
           std::lgamma(shape) + std::lgamma(vague) - vague * std::log(vague);
  }

  double move_prior(Index block, bool held) {
    const Index rows = factors().blocks[block].rows();
    const Index columns = std::min(factors().blocks[block].cols(), factors().columns());
    Dense& variances = beliefs_.uncertainty.variances[block];
    const Eigen::ArrayXd squares =
        column_sums(factors().blocks[block].cwiseAbs2(), rows) + column_sums(variances, rows);
    const auto count = static_cast<double>(rows);
    double bound = 0;
    for (Index k = 0; k < columns; ++k) {
      float& precision = beliefs_.precisions[block](k);
      if (!held) precision = static_cast<float>(best_precision(count, squares[k]));
      variances(rows, k) = 1 / precision;
      bound += cost(precision, count, squares[k]) - count / 2;
    }
    const Dense logs = (variances.array() + 1e-30F).log();
    return bound - column_sums(logs, rows).head(columns).sum() / 2;
  }

  /// Moves a relation's noise, or the parabolas over its losses. Returns its part of the bound.
  double move_sites(int r, bool held) {
    const Relation& relation = factors().relation(r);
    const Cells& cells = observations_.cells[r];
    double sum =
        beliefs_.visit_cells(r, [&](Index e, float mean, float variance, auto site, Random&) {
          const float y = cells.values[e], weight = cells.weights[e];
          if (relation.loss == Loss::gaussian) {
            return double{weight} * ((y - mean) * (y - mean) + variance);
          }
          if (relation.loss == Loss::bernoulli) {
            const float size = std::sqrt(mean * mean + variance);
            const float curvature = curvature_of(relation.loss, size, y);
            site.target = (y - 0.5F) / curvature;
            site.weight = weight * curvature;
            return weight * (loss_of(relation.loss, size, 0.5F) - (y - 0.5) * mean);
          }
          const float curvature = curvature_of(relation.loss, mean, y);
          site.target = mean - slope_of(relation.loss, mean, y) / curvature;
          site.weight = weight * curvature;
          return weight * (loss_of(relation.loss, mean, y) + curvature * variance / 2);
        });
    if (relation.loss != Loss::gaussian) return sum;
    const auto [repeats, scatter] = observations_.replicates[r];
    const double count = static_cast<double>(cells.size()) + repeats;
    sum += scatter;
    double& noise = beliefs_.uncertainty.noise[r];
    const double best = 1 / best_precision(count, sum);
    noise = held ? std::min(noise, best) : best;
    return cost(1 / noise, count, sum) + count * std::log(2 * std::numbers::pi) / 2;
  }

  /// Drops the columns that explain nothing in any relation, and so only add to the bound.
  void prune() {
    const Eigen::MatrixXd all = strengths(factors(), beliefs_.uncertainty.noise);
    std::vector<Index> kept;
    for (Index k = 0; k < all.cols(); ++k) {
      if (all.col(k).maxCoeff() > least_strength) kept.push_back(k);
    }
    if (kept.empty()) kept.push_back(0);
    if (std::ssize(kept) == all.cols()) return;
    for (Index block = 0; block < std::ssize(factors().blocks); ++block) {
      if (factors().is_offset(block)) continue;
      for (auto* blocks :
           {&factors().blocks, &beliefs_.uncertainty.variances, &beliefs_.precisions}) {
        Dense& old = (*blocks)[block];
        Dense narrow = Dense::Zero(old.rows(), padded(std::ssize(kept)));
        for (Index k = 0; k < std::ssize(kept); ++k) narrow.col(k) = old.col(kept[k]);
        old = std::move(narrow);
      }
    }
    factors().set_rank(std::ssize(kept));
  }

  const Observations& observations_;
  Beliefs beliefs_;
};

}  // namespace sca::relational::detail
