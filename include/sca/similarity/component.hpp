#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "sca/data/single_item.hpp"
#include "sca/similarity/inference.hpp"
#include "sca/similarity/metric.hpp"

namespace sca {

/// Says where in feature space a component applies: sigmoid(weights . x + offset). It is held in
/// double, as the two terms cancel when a feature has a large offset.
struct Gate {
  Eigen::VectorXd weights{};
  double offset = 0;
};

/// One respect in which items can be similar.
template <Metric MetricType, LocalSimilarity<typename MetricType::Scalar> Local =
                                 LogisticSimilarity<typename MetricType::Scalar>>
class Component {
 public:
  using Scalar = typename MetricType::Scalar;

  /// `reliability` is the paper's tau, or 1 less the failure rate. The plain OR has 1. A component
  /// for a table may add each of its schema's views to the metric's distance, times `view_weights`.
  explicit Component(MetricType metric, double bias = 0, double reliability = 1,
                     std::optional<Gate> gate = std::nullopt, std::vector<double> view_weights = {})
      : metric_(std::move(metric)),
        bias_(bias),
        reliability_(reliability),
        gate_(std::move(gate)),
        view_weights_(std::move(view_weights)) {
    using detail::require;
    require(features() > 0 && metric_.factor().allFinite(),
            "a metric's factor must be finite and not empty");
    require(std::abs(bias) <= bias_limit, "a bias is ", bias, ", but must be from ", -bias_limit,
            " to ", bias_limit);
    require(reliability >= 0 && reliability <= 1, "a reliability is ", reliability,
            ", but must be from 0 to 1");
    require(!gate_ || (gate_->weights.size() == features() && gate_->weights.allFinite() &&
                       std::isfinite(gate_->offset)),
            "a gate must have ", features(), " finite weights and a finite offset");
    for (const double weight : view_weights_) {
      require(weight >= 0 && weight < 1e15, "a view's weight is ", weight,
              ", but must be from 0 to 1e15");
    }
  }

  const MetricType& metric() const { return metric_; }
  double bias() const { return bias_; }
  double reliability() const { return reliability_; }
  const std::optional<Gate>& gate() const { return gate_; }
  const std::vector<double>& view_weights() const { return view_weights_; }
  Index features() const { return metric_.factor().cols(); }

  /// M, and the L with M = L'L. A diagonal metric gives L's diagonal as one row.
  auto matrix() const { return metric_.matrix(); }
  decltype(auto) projection() const {
    if constexpr (ScaledMetric<MetricType>) {
      return metric_.projection();
    } else {
      return metric_.factor();
    }
  }

  /// M(feature, feature), with no need to build M.
  double weight_of(Index feature) const {
    double sum = 0;
    const auto add = [&](double value) { sum += value * value; };
    for (Index row = 0; row < metric_.factor().rows(); ++row) add(metric_.factor()(row, feature));
    if constexpr (ScaledMetric<MetricType>) {
      if (metric_.scales().size() > 0) add(metric_.scales()[feature]);
    }
    return sum;
  }

  /// (u - v)' M (u - v).
  template <EigenMatrix U, EigenMatrix V>
  Scalar distance(const U& u, const V& v) const {
    const Encoder none;
    return distance(detail::SingleItem(u, features(), none, 0),
                    detail::SingleItem(v, features(), none, 1));
  }

  template <class U, class V>
  Scalar distance(const detail::SingleItem<U>& u, const detail::SingleItem<V>& v) const {
    const Scalar result = metric_.distance(detail::Difference<U, V>{u, v});
    detail::require(std::isfinite(result), "the distance between two items overflows");
    return result;
  }

  /// The local probability that u and v are similar, before gates and reliability.
  template <EigenMatrix U, EigenMatrix V>
  Scalar similarity(const U& u, const V& v) const {
    return Local(static_cast<Scalar>(bias_))(Lanes<Scalar>::Constant(distance(u, v)))
        .probability[0];
  }

  /// How far the gate is open for an item.
  template <class U>
  Scalar opening(const detail::SingleItem<U>& item) const {
    if (!gate_) return 1;
    const auto logit = static_cast<Scalar>(item.dot(gate_->weights) + gate_->offset);
    return detail::gate_opening<Scalar>(Lanes<Scalar>::Constant(logit))[0];
  }

 private:
  MetricType metric_;
  double bias_;
  double reliability_;
  std::optional<Gate> gate_;
  std::vector<double> view_weights_;
};

}  // namespace sca
