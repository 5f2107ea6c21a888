#pragma once

#include <span>
#include <vector>

#include "sca/similarity/component.hpp"
#include "sca/similarity/parameters.hpp"

// Moves components between the caller's units and working coordinates.
namespace sca::detail {

/// Components of lower rank are padded with rows of zeros.
template <class MetricType, class Local>
Parameters to_parameters(const std::vector<Component<MetricType, Local>>& components,
                         const Calibration& calibration, const Coordinates& coordinates) {
  const Index count = std::ssize(components);
  const Index gates = components[0].gate() ? count : 0;
  Index rank = 0;
  for (const auto& component : components) rank = std::max(rank, component.projection().rows());

  Parameters result{Eigen::MatrixXd::Zero(count * rank, coordinates.size()),
                    Eigen::VectorXd(count),
                    Eigen::VectorXd(count),
                    Eigen::MatrixXd(gates, coordinates.size()),
                    Eigen::VectorXd(gates),
                    calibration};
  for (Index k = 0; k < count; ++k) {
    const auto& component = components[k];
    const auto& factor = component.projection();
    const auto& gate = component.gate();
    result.biases[k] = component.bias();
    result.reliabilities[k] = component.reliability();
    if (gate) result.gate_offsets[k] = gate->offset + gate->weights.dot(coordinates.origin);
    for (Index at = 0; at < coordinates.size(); ++at) {
      const Index column = coordinates.columns[at];
      const double unit = coordinates.unit[column];
      for (Index row = 0; row < factor.rows(); ++row) {
        result.factors(k * rank + row, at) = factor(row, column) * unit;
      }
      if (gate) result.gate_weights(k, at) = gate->weights[column] * unit;
    }
  }
  return result;
}

/// Features outside the coordinates keep their weights in `previous`, or have none.
template <class MetricType, class Local>
std::vector<Component<MetricType, Local>> to_components(
    const Parameters& parameters, const Coordinates& coordinates,
    std::span<const Component<MetricType, Local>> previous = {}) {
  using Scalar = typename MetricType::Scalar;
  const Index features = coordinates.unit.size();
  const Index rank = parameters.rank();
  std::vector<Component<MetricType, Local>> components;
  for (Index k = 0; k < parameters.components(); ++k) {
    Matrix<Scalar> factor = Matrix<Scalar>::Zero(rank, features);
    std::optional<Gate> gate;
    if (parameters.gated()) gate = {Eigen::VectorXd::Zero(features), parameters.gate_offsets[k]};
    if (!previous.empty()) {
      factor.topRows(previous[k].projection().rows()) = previous[k].projection();
      if (gate) gate->weights = previous[k].gate()->weights;
    }
    for (Index at = 0; at < coordinates.size(); ++at) {
      const Index column = coordinates.columns[at];
      const double unit = coordinates.unit[column];
      for (Index row = 0; row < rank; ++row) {
        factor(row, column) = static_cast<Scalar>(parameters.factors(k * rank + row, at) / unit);
      }
      if (gate) gate->weights[column] = parameters.gate_weights(k, at) / unit;
    }
    if (gate) gate->offset -= gate->weights.dot(coordinates.origin);
    components.emplace_back(MetricType(std::move(factor)), parameters.biases[k],
                            parameters.reliabilities[k], std::move(gate));
  }
  return components;
}

/// Coordinates centred on `items`, in which the largest parameter of each feature is 1.
template <class MetricType, class Local>
Coordinates scoring_coordinates(const std::vector<Component<MetricType, Local>>& components,
                                const ItemView& items) {
  Eigen::VectorXd largest = Eigen::VectorXd::Zero(items.cols());
  for (const auto& component : components) {
    for (Index column = 0; column < items.cols(); ++column) {
      const double factor = component.projection().col(column).cwiseAbs().maxCoeff();
      const double gate = component.gate() ? std::abs(component.gate()->weights[column]) : 0;
      largest[column] = std::max({largest[column], factor, gate});
    }
  }
  for (double& value : largest) value = value > 1e-150 ? 1 / value : 0;
  return {typical_row(items), largest};
}

}  // namespace sca::detail
