#pragma once

#include <optional>
#include <utility>

#include "sca/similarity/diagonal_metric.hpp"
#include "sca/similarity/full_metric.hpp"
#include "sca/similarity/noisy_or.hpp"
#include "sca/training/recipes.hpp"
#include "sca/training/scaling.hpp"
#include "sca/training/workspace.hpp"

namespace sca {

/// A NoisyOr that can be fitted. Once fitted, any number of threads may read it at once.
template <Metric MetricType = FullMetric<float>,
          LocalSimilarity<typename MetricType::Scalar> Local =
              LogisticSimilarity<typename MetricType::Scalar>>
class SCAModel : public NoisyOr<MetricType, Local> {
 public:
  using Base = NoisyOr<MetricType, Local>;

  SCAModel() = default;

  explicit SCAModel(const ModelOptions& options) : options_(options) { detail::check(options); }

  /// A model with known parameters, and the options that gave them if those are known too.
  static SCAModel from_parameters(Base parameters, const ModelOptions& chosen = {}) {
    detail::require(chosen.recipe != Recipe::paper || !parameters.gated(),
                    "the paper's recipe has no gates");
    SCAModel model(chosen);
    static_cast<Base&>(model) = std::move(parameters);
    model.chosen_ = chosen;
    return model;
  }

  /// Learns from pairs of rows of `items`. If this throws, the model is unchanged.
  FitReport fit(const ItemView& items, const Pairs& pairs, const FitOptions& options = {}) {
    return learn(items, pairs, {}, options);
  }

  /// Learns from Labels, Tags or Links.
  template <Supervision Source>
  FitReport fit(const ItemView& items, const Source& source, const FitOptions& options = {}) {
    const detail::Evidence evidence = source.evidence(items.rows(), options);
    return learn(items, evidence.pairs, evidence.guidance, options);
  }

  /// The options that were asked for, and those that the last fit settled on.
  const ModelOptions& options() const { return options_; }
  const ModelOptions& chosen() const { return chosen_; }

 private:
  FitReport learn(const ItemView& items, const Pairs& pairs, const detail::Guidance& guidance,
                  const FitOptions& options);

  ModelOptions options_;
  ModelOptions chosen_;
};

template <Metric MetricType, LocalSimilarity<typename MetricType::Scalar> Local>
FitReport SCAModel<MetricType, Local>::learn(const ItemView& items, const Pairs& pairs,
                                             const detail::Guidance& guidance,
                                             const FitOptions& options) {
  using namespace detail;
  Monitor monitor(options.progress);
  check(options, items.rows());
  check(items, pairs);
  require(MetricType::has_rank || options_.rank.value_or(1) == 1, "a diagonal metric has no rank");

  const bool warm = options.warm_start;
  ModelOptions wanted = warm ? chosen_ : options_;
  if (!warm && !wanted.scaling) {
    wanted.scaling =
        wanted.recipe == Recipe::paper ? Scaling::standardize : choose_scaling(items, pairs);
  }
  using Space = Workspace<MetricType, Local>;
  const Space space = warm ? Space(*this, items, wanted.scaling) : Space(items, *wanted.scaling);
  wanted.scaling = space.scaling();

  const auto likelihood_of = [&](const Pairs& some) {
    return space.likelihood(some, options.threads);
  };
  const Pairs mined =
      guidance.mine ? guidance.mine(space.items(), space.coordinates(), wanted.recipe) : Pairs();
  auto [parameters, report] =
      Fit(wanted, options, guidance, likelihood_of, monitor)
          .run(guidance.mine ? mined : pairs, guidance.mine ? &pairs : nullptr,
               {MetricType::has_rank, items.rows(), space.coordinates().size(), items.cols()},
               warm ? std::optional(space.parameters()) : std::nullopt);

  static_cast<Base&>(*this) = space.model(parameters);
  chosen_ = report.chosen;
  report.seconds = monitor.seconds();
  return std::move(report);
}

// What sca::precompiled holds. `keywords` is "template" there, and "extern template" in its users.
#define SCA_INSTANTIATE_METRIC(keywords, MetricType, Scalar)                            \
  keywords class SCAModel<MetricType<Scalar>>;                                          \
  keywords class detail::PreparedItems<MetricType<Scalar>, LogisticSimilarity<Scalar>>; \
  keywords class detail::Scorer<MetricType<Scalar>, LogisticSimilarity<Scalar>>;        \
  keywords class detail::KernelLikelihood<MetricType<Scalar>, LogisticSimilarity<Scalar>>;
#define SCA_INSTANTIATE(keywords, Scalar)                               \
  keywords class detail::Inference<Scalar, LogisticSimilarity<Scalar>>; \
  keywords class detail::Ceiling<Scalar, LogisticSimilarity<Scalar>>;   \
  keywords class detail::ProjectedKernel<Scalar>;                       \
  keywords class detail::DiagonalKernel<Scalar>;                        \
  SCA_INSTANTIATE_METRIC(keywords, FullMetric, Scalar)                  \
  SCA_INSTANTIATE_METRIC(keywords, DiagonalMetric, Scalar)

#ifdef SCA_PRECOMPILED
SCA_INSTANTIATE(extern template, float)
SCA_INSTANTIATE(extern template, double)
#endif

}  // namespace sca
