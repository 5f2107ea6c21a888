#pragma once

#include <concepts>
#include <span>

#include "sca/data/items.hpp"
#include "sca/data/pairs.hpp"

namespace sca {

/// Stands in the concepts for the difference u - v that a metric is given.
struct AnyDifference {
  template <class Visit>
  void for_each(const Visit& visit) const {
    visit(Index{0}, 0.0);
  }
};

/// Works on all components of a model at once. `factors` stacks theirs, equally many rows each.
template <class Kernel, class Scalar>
concept MetricKernel =
    std::default_initializable<Kernel> &&
    requires(Kernel kernel, const Kernel& prepared, const Items<Scalar>& items,
             const Matrix<Scalar>& factors, Index components, std::span<const Edge> edges,
             Eigen::Ref<Matrix<Scalar>> distances, const Matrix<Scalar>& weights, int threads) {
      /// Does the work that is needed once for each item.
      kernel.prepare(items, factors, components, threads);
      /// Writes distances(edge, component). An edge's second row is one of the argument's items.
      /// It is called from many threads at once.
      prepared.distances(prepared, edges, distances);
      /// The gradient in `factors` of the sum of weights(edge, component) times the distances.
      { prepared.gradient(edges, weights, threads) } -> std::same_as<Matrix<Scalar>>;
    };

/// A squared distance with a matrix of parameters, its factor, whose column j meets feature j only
/// as the product factor(i, j) * (u[j] - v[j]). That is what lets units fold into the factor, and
/// lets the penalties treat every metric alike. Without `has_rank` the factor is a single row.
template <class Type>
concept Metric = std::floating_point<typename Type::Scalar> && std::copyable<Type> &&
                 std::constructible_from<Type, Matrix<typename Type::Scalar>> &&
                 MetricKernel<typename Type::Kernel, typename Type::Scalar> &&
                 requires(const Type& metric, const AnyDifference& difference) {
                   { Type::has_rank } -> std::convertible_to<bool>;
                   { metric.factor() } -> std::convertible_to<const Matrix<typename Type::Scalar>&>;
                   /// difference.for_each(visit) calls visit(feature, u[feature] - v[feature]).
                   { metric.distance(difference) } -> std::convertible_to<typename Type::Scalar>;
                 };

/// A metric that can add a weight for each feature to its factor's distance, and so can hold plain
/// distance at any width.
template <class Type>
concept ScaledMetric = Metric<Type> && requires(const Type& metric) {
  { metric.scales() } -> std::convertible_to<const Vector<typename Type::Scalar>&>;
  Type(metric.factor(), metric.scales());
};

}  // namespace sca
