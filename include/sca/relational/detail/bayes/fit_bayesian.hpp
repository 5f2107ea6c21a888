#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "sca/relational/detail/bayes/gibbs.hpp"
#include "sca/relational/detail/bayes/suitability.hpp"
#include "sca/relational/detail/bayes/variational.hpp"

namespace sca::relational::detail {

/// Whether every column explains a hundredth of the noise of some relation.
inline bool is_saturated(const Fitted& fitted) {
  constexpr double working_strength = 0.1;
  const Eigen::MatrixXd all = strengths(fitted.factors, fitted.uncertainty.noise);
  return all.colwise().maxCoeff().minCoeff() > working_strength;
}

/// An exact posterior predicts, over the training cells, the mean of their values. A bound, or a
/// blur that is too wide, misses that for rare events, so the relation's mean is moved to meet it.
inline void match_mean(Fitted& fitted, int r, const Cells& cells) {
  const Loss loss = fitted.factors.relation(r).loss;
  if (loss == Loss::gaussian || !fitted.factors.relation(r).biases || cells.size() == 0) return;
  // Half a cell of each label keeps the mean finite if all values are alike.
  const auto count = static_cast<double>(cells.size());
  const double wanted = (count * moment(cells, 0, 1) + 0.5) / (count + 1);
  const Eigen::VectorXf scores = scores_of(fitted.factors, r, cells);
  const Eigen::VectorXd variances = fitted.uncertainty.of_scores(fitted.factors, r, cells);
  Cells predicted = cells;
  double shift = 0;
  for (int halving = 0; halving < 24; ++halving) {
    for (Index e = 0; e < cells.size(); ++e) {
      predicted.values[e] = predictive(loss, scores[e] + shift, variances[e], 0).first;
    }
    shift += std::ldexp(moment(predicted, 0, 1) < wanted ? 1024 : -1024, -halving);
  }
  fitted.factors.mean(r) += static_cast<float>(shift);
}

/// Where a chain starts, and how long it is, unless the rank is given.
struct ChainSize {
  int rank = 32, sweeps = 200;

  /// Where each entity has few cells, further columns only pass for noise. Many such entities
  /// average that out, and then half of the draws predict as well.
  static ChainSize suited_to(const Data& data) {
    constexpr Index many_entities = 1000, few_cells = 12, tiny = 300;
    Index entities = 0, cells = 0;
    for (int type = 0; type < data.schema().type_names().size(); ++type)
      entities += data.schema().ids(type).size();
    for (const Cells& some : data.cells()) cells += some.size();
    if (cells < tiny) return {.rank = 2};
    return entities > many_entities && cells < few_cells * entities ? ChainSize{16, 100}
                                                                    : ChainSize{};
  }
};

/// A fit by vb or gibbs. Their priors are learned, so nothing is held out and nothing is searched.
inline Fitted fit_bayesian(const Data& data, ModelOptions chosen, const FitOptions& options,
                           Monitor& monitor, const Earlier* earlier) {
  constexpr int last_rank = 128, warm_divisor = 4;
  [[maybe_unused]] const FlushDenormals flush;
  const Schema& schema = data.schema();
  const bool sampling = chosen.method == Method::gibbs, growing = !chosen.rank;
  check_bayesian(data, *chosen.method, options);
  const bool cores = std::ranges::any_of(schema.relations(), [&](const Relation& relation) {
    return needs_core(schema.relations(), relation);
  });
  chosen.core = cores ? chosen.core.value_or(Core::diagonal) : Core::identity;
  const ChainSize size = sampling && growing ? ChainSize::suited_to(data) : ChainSize{};
  chosen.rank = chosen.rank.value_or(size.rank);
  chosen.ridge = 0;

  Random random(options.seed);
  const Observations observations(data, Factors(schema, chosen), random);
  const auto run = [&] {
    monitor.begin(
        (sampling ? "sampling at rank " : "fitting from rank ") + std::to_string(*chosen.rank),
        1 - 3.2 / std::max(*chosen.rank, ChainSize{}.rank));
    const Factors shape(schema, chosen);
    const auto sweep = [&](auto engine, int limit) {
      if (earlier) {
        observations.start_from(*earlier, schema, engine.factors());
        limit /= warm_divisor;
      }
      return engine.run(options.max_iterations.value_or(limit), monitor);
    };
    return sampling ? sweep(Gibbs(observations, shape, options.threads, random), size.sweeps)
                    : sweep(Variational(observations, shape, options.threads, random), 500);
  };
  Fitted fitted = run();
  // A fit that was cut short has not had the time to switch columns off.
  while (growing && !options.max_iterations && !monitor.cancelled() && *chosen.rank < last_rank &&
         fitted.factors.rank() == chosen.rank && is_saturated(fitted)) {
    *chosen.rank *= 2;
    if (Fitted wider = run(); !monitor.cancelled()) fitted = std::move(wider);
  }
  FitReport& report = fitted.report;
  if (!sampling) report.factors = factors_found(schema, fitted);
  for (int r = 0; r < fitted.factors.relations(); ++r) match_mean(fitted, r, observations.cells[r]);
  observations.restore(fitted.factors, fitted.uncertainty);
  report.chosen = chosen;
  report.chosen.rank = fitted.factors.rank();
  return fitted;
}

}  // namespace sca::relational::detail
