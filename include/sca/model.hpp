#pragma once

#include <utility>
#include <vector>

#include "sca/similarity/diagonal_metric.hpp"
#include "sca/similarity/full_metric.hpp"
#include "sca/similarity/noisy_or.hpp"
#include "sca/training/evidence.hpp"
#include "sca/training/report.hpp"

namespace sca {

/// The threshold of a model that no fit has chosen one for.
inline constexpr double even_odds = 0.5;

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
  static SCAModel from_parameters(Base parameters, const ModelOptions& chosen = {},
                                  double threshold = even_odds) {
    detail::require(chosen.recipe != Recipe::paper || !parameters.gated(),
                    "the paper's recipe has no gates");
    detail::require(threshold >= 0 && threshold <= 1, "the threshold is ", threshold,
                    ", but must be from 0 to 1");
    SCAModel model(chosen);
    model.become(std::move(parameters), chosen, threshold);
    return model;
  }

  /// Learns from evidence about the rows of `items`. If this throws, the model is unchanged.
  template <Supervision Source = Pairs>
  FitReport fit(const ItemView& items, const Source& source, const FitOptions& options = {}) {
    return learn(items, evidence_of(source, items.rows(), options), options);
  }

  /// The probability above which a pair is called similar. It had the best held-out F1.
  double threshold() const { return threshold_; }

  /// Whether each of the listed pairs of rows is similar.
  template <PairList List>
  std::vector<bool> predict(const ItemView& items, const List& pairs, int threads = 0) const {
    const auto log_odds = this->log_odds(items, pairs, threads);
    std::vector<bool> result;
    for (const double z : detail::cells_of(log_odds))
      result.push_back(z > detail::logit(threshold_));
    return result;
  }

  /// The options that were asked for, and those that the last fit settled on.
  const ModelOptions& options() const { return options_; }
  const ModelOptions& chosen() const { return chosen_; }

 private:
  /// It is defined in sca/fit.hpp.
  FitReport learn(const ItemView& items, Evidence evidence, const FitOptions& options);

  void become(Base parameters, const ModelOptions& chosen, double threshold) {
    static_cast<Base&>(*this) = std::move(parameters);
    chosen_ = chosen;
    threshold_ = threshold;
  }

  ModelOptions options_;
  ModelOptions chosen_;
  double threshold_ = even_odds;
};

// What sca::precompiled holds. `keywords` is "template" there, and "extern template" in its users.
#define SCA_INSTANTIATE_METRIC(keywords, MetricType, Scalar)                            \
  keywords class SCAModel<MetricType<Scalar>>;                                          \
  keywords class detail::PreparedItems<MetricType<Scalar>, LogisticSimilarity<Scalar>>; \
  keywords class detail::Scorer<MetricType<Scalar>, LogisticSimilarity<Scalar>>;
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

#ifndef SCA_PRECOMPILED
#include "sca/fit.hpp"
#endif
