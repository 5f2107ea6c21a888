#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "sca/data/census.hpp"
#include "sca/training/m_step.hpp"
#include "sca/training/objective/kernels.hpp"
#include "sca/training/report.hpp"
#include "sca/training/starts.hpp"

namespace sca {

struct EMOptions {
  int rounds = 200;
  double tolerance = 1e-5;  ///< Stop when a round gains less than this share of the objective.
  Penalties penalties{};    ///< They see scaled features.
  int threads = 0;
  ProgressCallback progress{};
  Scaling scaling = Scaling::standardize;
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
      : options_(std::move(options)), maximize_(std::move(maximize)), kernels_(options_.threads) {
    detail::check(options_.penalties);
    detail::require(options_.rounds >= 0, "rounds is ", options_.rounds, ", but must be 0 or more");
  }

  /// A random model to train from.
  Model start(const ItemView& items, const Pairs& pairs, int components,
              std::uint64_t seed = 0) const {
    return start(items, pairs, paper_recipe(components), seed);
  }

  /// The same with the components, rank and `noisy` of `shape`.
  Model start(const ItemView& items, const Pairs& pairs, const ModelOptions& shape,
              std::uint64_t seed = 0) const {
    using namespace detail;
    check(shape);
    check(items);
    check(pairs, items.rows());
    // The paper's model counts every row in full, however short.
    const Encoder usual = Census(items).encoder(options_.scaling);
    const Space space(items, options_.scaling, {usual.kind(), usual.weights()}, kernels_.largest);
    const Index rank = MetricType::has_rank ? shape.rank.value_or(full_rank) : 0;
    Random random(seed);
    return kernels_.model_of(
        random_start(*kernels_.likelihood(space, pairs),
                     {shape.components.value_or(1), rank, shape.noisy}, random),
        space);
  }

  /// Trains `model` from where it is. If this throws, the model is unchanged.
  FitReport fit(Model& model, const ItemView& items, const Pairs& pairs) const {
    using namespace detail;
    Monitor monitor(options_.progress);
    monitor.begin("EM", 1);
    require(!model.gated() && model.calibration().slope == 1 && model.calibration().offset == 0,
            "EM cannot train gates or calibration: use SCAModel with warm_start");
    check(items);
    check(pairs, items.rows());
    const Space space = kernels_.space_of(model, items, options_.scaling);
    Parameters parameters = kernels_.parameters_of(model, space);
    FitReport report = iterate(*kernels_.likelihood(space, pairs), parameters, monitor);
    drop_features(options_.penalties, parameters);
    model = kernels_.model_of(parameters, space, model);

    const auto [ridge, disjointness, sparsity] = options_.penalties;
    report.chosen = kernels_.with_shape_of(parameters, {.scaling = space.scaling,
                                                        .ridge = ridge,
                                                        .disjointness = disjointness,
                                                        .sparsity = sparsity,
                                                        .recipe = Recipe::paper});
    report.evaluations = monitor.evaluations();
    report.seconds = monitor.seconds();
    return report;
  }

 private:
  /// The paper's metrics have full rank. Past this many features that would cost their square.
  static constexpr int full_rank = 128;

  /// The history gains a step before each round, and after the last.
  FitReport iterate(detail::Likelihood& likelihood, Parameters& parameters,
                    detail::Monitor& monitor) const {
    FitReport report;
    const auto stopped = [&](StopReason reason) {
      report.stop = reason;
      return report;
    };
    Parameters unused = parameters;
    double previous = std::numeric_limits<double>::infinity();
    for (int round = 0;; ++round) {
      monitor.count_evaluation();
      const detail::Expectation expectation = likelihood.expect(parameters);
      const double penalty = detail::metric_penalty(options_.penalties, parameters, unused);
      const double value = expectation.loss + penalty;
      report.history.push_back({expectation.loss, penalty});
      if (round > 0 && !monitor.proceed(expectation.loss)) return stopped(StopReason::cancelled);
      if (previous - value < options_.tolerance * value) return stopped(StopReason::converged);
      if (round == options_.rounds) return stopped(StopReason::iteration_limit);
      previous = value;

      Counted expected(*expectation.expected_loss, monitor);
      maximize_(expected, options_.penalties, parameters);
      for (Index k = 0; k < parameters.components(); ++k) {
        // A reliability of 1 is the plain OR, and no other may round to it.
        double& reliability = parameters.reliabilities[k];
        if (reliability < 1) reliability = std::min(expectation.reliabilities[k], 1 - 1e-12);
      }
    }
  }

  struct Counted final : ExpectedLoss {
    ExpectedLoss& loss;
    detail::Monitor& monitor;

    Counted(ExpectedLoss& counted, detail::Monitor& by) : loss(counted), monitor(by) {}

    double operator()(const Parameters& parameters, Parameters& gradient) override {
      monitor.count_evaluation();
      return loss(parameters, gradient);
    }

    Eigen::MatrixXd matrix_gradient(const Parameters& parameters) override {
      monitor.count_evaluation();
      return loss.matrix_gradient(parameters);
    }
  };

  EMOptions options_;
  Maximize maximize_;
  detail::KernelsOf<MetricType, Local> kernels_;
};

}  // namespace sca
