#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "sca/relational/bayes/gibbs.hpp"
#include "sca/relational/bayes/variational.hpp"

namespace sca::relational::detail {

/// The Bayesian method that predicts this data best, if one does. They lose on networks and
/// graphs, and an option that only the other methods have asks for one of those.
inline std::optional<Method> bayesian_default(const Data& data, const ModelOptions& wanted,
                                              const FitOptions& options) {
  if (wanted != ModelOptions{.rank = wanted.rank} || wanted.rank > max_bayesian_rank ||
      options.max_iterations || !options.validation.cells().empty()) {
    return {};
  }
  const std::vector<Relation>& relations = data.schema().relations();
  Index values = 0, side_links = 0;
  bool counts = false;
  for (std::size_t r = 0; r < relations.size(); ++r) {
    const Relation& relation = relations[r];
    const bool network = relation.unlisted == Unlisted::zero;
    if (network ? r == 0 || relation.loss != Loss::bernoulli
                : needs_core(relations, relation) || relation.repeats_a_type()) {
      return {};
    }
    (network ? side_links : values) += data.cells()[r].size();
    counts = counts || relation.loss == Loss::poisson;
  }
  // On a few dozen cells, the priors switch off columns that a light ridge would keep.
  if (side_links > values || values < 100) return {};
  return counts ? Method::vb : Method::gibbs;
}

/// Whether every column explains a hundredth of the noise of some relation.
inline bool is_saturated(const Fitted& fitted) {
  const Eigen::MatrixXd all = strengths(fitted.factors);
  const auto is_strong = [&](Index k) {
    for (int r = 0; r < all.rows(); ++r) {
      if (all(r, k) * all(r, k) > 0.01 * std::max(fitted.uncertainty.noise[r], 0.01)) return true;
    }
    return false;
  };
  return std::ranges::all_of(all_positions(all.cols()), is_strong);
}

/// A fit by vb or gibbs. Their priors are learned, so nothing is held out and nothing is searched.
inline Fitted fit_bayesian(const Data& data, ModelOptions chosen, const FitOptions& options) {
  constexpr int first_rank = 32, last_rank = 128;
  [[maybe_unused]] const FlushDenormals flush;
  const Schema& schema = data.schema();
  const bool sampling = chosen.method == Method::gibbs, growing = !chosen.rank;
  require(
      options.validation.cells().empty(),
      "vb and gibbs choose nothing on a validation set: train on it too, or use another method");
  bool cores = false;
  for (const Relation& relation : schema.relations()) {
    cores = cores || needs_core(schema.relations(), relation);
    require(!sampling || relation.loss != Loss::poisson, "gibbs fits no poisson loss: use vb");
  }
  chosen.core = cores ? chosen.core.value_or(Core::diagonal) : Core::identity;
  chosen.rank = chosen.rank.value_or(first_rank);
  chosen.ridge = 0;

  Monitor monitor(options.progress);
  Random random(options.seed);
  const Evidence evidence(data, Factors(schema, chosen), random);
  const auto run = [&] {
    monitor.begin(
        (sampling ? "sampling at rank " : "fitting from rank ") + std::to_string(*chosen.rank), 1);
    const Factors shape(schema, chosen);
    return sampling ? Gibbs(evidence, shape, options.threads, random)
                          .run(options.max_iterations.value_or(200), monitor)
                    : Variational(evidence, shape, options.threads, random)
                          .run(options.max_iterations.value_or(500), monitor);
  };
  Fitted fitted = run();
  // A fit that was cut short has not had the time to switch columns off.
  while (growing && !options.max_iterations && !monitor.cancelled() && *chosen.rank < last_rank &&
         fitted.factors.rank() == chosen.rank && is_saturated(fitted)) {
    *chosen.rank *= 2;
    if (Fitted wider = run(); !monitor.cancelled()) fitted = std::move(wider);
  }
  FitReport& report = fitted.report;
  if (!sampling) report.factors = factors_found(schema, fitted.factors);
  evidence.restore(fitted.factors, fitted.uncertainty);
  report.chosen = chosen;
  report.chosen.rank = fitted.factors.rank();
  if (monitor.cancelled()) report.stop = StopReason::cancelled;
  report.seconds = monitor.seconds();
  return fitted;
}

}  // namespace sca::relational::detail
