#pragma once

#include <utility>

#include "sca/training/em.hpp"
#include "sca/training/start.hpp"
#include "sca/training/workspace.hpp"

namespace sca {

struct EMOptions {
  int rounds = 200;
  double tolerance = 1e-5;  ///< Stop when a round gains less than this share of the objective.
  Penalties penalties{};    ///< They see standardised features.
  int threads = 0;
  ProgressCallback progress{};
};

/// The paper's EM, for a NoisyOr without gates or calibration. It learns the metrics, the biases,
/// and each reliability that starts below 1.
template <Metric MetricType, MStep Maximize = LbfgsStep,
          LocalSimilarity<typename MetricType::Scalar> Local =
              LogisticSimilarity<typename MetricType::Scalar>>
class EMTrainer {
 public:
  using Model = NoisyOr<MetricType, Local>;

  explicit EMTrainer(EMOptions options = {}, Maximize maximize = {})
      : options_(std::move(options)), maximize_(std::move(maximize)) {
    detail::check(options_.penalties);
    detail::require(options_.rounds >= 0, "rounds is ", options_.rounds, ", but must be 0 or more");
  }

  /// A random model to train from, of the rank that paper_recipe gives.
  Model start(const ItemView& items, const Pairs& pairs, int components,
              std::uint64_t seed = 0) const {
    detail::check(paper_recipe(components));
    detail::check(items, pairs);
    const Workspace space(items, Scaling::standardize);
    const Index rank =
        MetricType::has_rank ? std::min(space.coordinates().size(), detail::paper_rank) : 0;
    Random random(seed);
    return space.model(
        detail::start(*space.likelihood(pairs, options_.threads), components, rank, true, random));
  }

  /// Trains `model` from where it is. If this throws, the model is unchanged.
  FitReport fit(Model& model, const ItemView& items, const Pairs& pairs) const {
    detail::Monitor monitor(options_.progress);
    const Calibration& calibration = model.calibration();
    detail::require(!model.gated() && calibration.slope == 1 && calibration.offset == 0,
                    "EM cannot train gates or calibration: use SCAModel with warm_start");
    detail::check(items, pairs);
    const Workspace space(model, items, {});
    const auto likelihood = space.likelihood(pairs, options_.threads);
    detail::Parameters parameters = space.parameters();

    const Penalties& penalties = options_.penalties;
    FitReport report;
    report.stop = detail::run_em({*likelihood, penalties, monitor}, maximize_, options_.rounds,
                                 options_.tolerance, parameters, report.history);
    drop_features(penalties, parameters);
    model = space.model(parameters);
    report.chosen = {.components = parameters.components(),
                     .rank = parameters.rank(),
                     .gates = false,
                     .scaling = space.scaling(),
                     .ridge = penalties.ridge,
                     .disjointness = penalties.disjointness,
                     .sparsity = penalties.sparsity,
                     .noisy = parameters.reliabilities.minCoeff() < 1,
                     .recipe = Recipe::paper};
    report.evaluations = monitor.evaluations();
    report.seconds = monitor.seconds();
    return report;
  }

 private:
  using Workspace = detail::Workspace<MetricType, Local>;

  EMOptions options_;
  Maximize maximize_;
};

}  // namespace sca
