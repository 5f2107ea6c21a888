#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "sca/similarity/component.hpp"
#include "sca/similarity/parameters.hpp"

// Moves components between the caller's units and working coordinates.
namespace sca::detail {

/// Turns each row of `scales` into a weight times a view of length 1. Rows that are proportional
/// to within `rounding` share a view, whose distance is then found once for them all.
inline void set_views(const Eigen::MatrixXd& scales, double rounding, Parameters& parameters) {
  Eigen::MatrixXd views(scales.rows(), scales.cols());
  Eigen::MatrixXd weights = Eigen::MatrixXd::Zero(scales.rows(), scales.rows());
  Index count = 0;
  for (Index k = 0; k < scales.rows(); ++k) {
    double length = 0;
    for (Index j = 0; j < scales.cols(); ++j) length += scales(k, j) * scales(k, j);
    if (length == 0) continue;
    length = std::sqrt(length);
    for (Index j = 0; j < scales.cols(); ++j) views(count, j) = std::abs(scales(k, j)) / length;
    const auto differs = [&](Index view) {
      for (Index j = 0; j < scales.cols(); ++j) {
        if (std::abs(views(view, j) - views(count, j)) > rounding * views(view, j)) return true;
      }
      return false;
    };
    Index view = 0;
    while (differs(view)) ++view;
    weights(k, view) = length;
    count += view == count;
  }
  parameters.views = views.topRows(count);
  parameters.view_weights = weights.leftCols(count);
}

/// Puts the weights of a table's views after those of any other views.
template <class MetricType, class Local>
void set_field_views(const std::vector<Component<MetricType, Local>>& components,
                     Parameters& parameters) {
  Eigen::MatrixXd& weights = parameters.view_weights;
  const Index first = weights.cols();
  for (Index k = 0; k < std::ssize(components); ++k) {
    const std::vector<double>& own = components[k].view_weights();
    if (!own.empty() && weights.cols() == first) {
      Eigen::MatrixXd wider =
          Eigen::MatrixXd::Zero(std::ssize(components), first + std::ssize(own));
      std::ranges::copy(cells_of(weights), wider.data());
      weights = std::move(wider);
    }
    for (Index view = 0; view < std::ssize(own); ++view)
      weights(k, first + view) = std::sqrt(own[view]);
  }
}

/// Whether any component weighs each of a table's views.
inline std::vector<bool> views_in_use(const Parameters& parameters) {
  std::vector<bool> used;
  for (Index view = parameters.views.rows(); view < parameters.view_weights.cols(); ++view) {
    used.push_back(!parameters.view_weights.col(view).isZero(0));
  }
  return used;
}

/// The weight that a component gives to one feature alone, apart from any factor with a rank.
inline double scale_of(const Parameters& parameters, bool diagonal, Index k, Index feature) {
  const double own = diagonal && parameters.rank() > 0 ? parameters.factors(k, feature) : 0;
  if (parameters.views.rows() == 0) return own;
  double sum = own * own;
  for (Index view = 0; view < parameters.views.rows(); ++view) {
    const double scale = parameters.view_weights(k, view) * parameters.views(view, feature);
    sum += scale * scale;
  }
  return std::sqrt(sum);
}

/// Components of lower rank are padded with rows of zeros.
template <class MetricType, class Local>
Parameters to_parameters(const std::vector<Component<MetricType, Local>>& components,
                         const Calibration& calibration, const Coordinates& coordinates) {
  const Index count = std::ssize(components);
  const Index gates = components[0].gate() ? count : 0;
  Index rank = 0;
  for (const auto& component : components) {
    rank = std::max(rank, component.metric().factor().rows());
  }

  Parameters result{Eigen::MatrixXd::Zero(count * rank, coordinates.size()),
                    Eigen::VectorXd(count),
                    Eigen::VectorXd(count),
                    Eigen::MatrixXd(gates, coordinates.size()),
                    Eigen::VectorXd(gates),
                    calibration};
  Eigen::MatrixXd scales = Eigen::MatrixXd::Zero(count, coordinates.size());
  for (Index k = 0; k < count; ++k) {
    const MetricType& metric = components[k].metric();
    const auto& gate = components[k].gate();
    result.biases[k] = components[k].bias();
    result.reliabilities[k] = components[k].reliability();
    if (gate) result.gate_offsets[k] = gate->offset + gate->weights.dot(coordinates.origin);
    for (Index at = 0; at < coordinates.size(); ++at) {
      const Index column = coordinates.columns[at];
      const double unit = coordinates.unit[column];
      for (Index row = 0; row < metric.factor().rows(); ++row) {
        result.factors(k * rank + row, at) = metric.factor()(row, column) * unit;
      }
      if constexpr (ScaledMetric<MetricType>) {
        if (metric.scales().size() > 0) scales(k, at) = metric.scales()[column] * unit;
      }
      if (gate) result.gate_weights(k, at) = gate->weights[column] * unit;
    }
  }
  result.diagonal = rank == 0 || !MetricType::has_rank;
  if (rank == 0) {
    result.factors = std::move(scales);
  } else {
    set_views(scales, 8 * std::numeric_limits<typename MetricType::Scalar>::epsilon(), result);
  }
  set_field_views(components, result);
  return result;
}

/// Features outside the coordinates keep their weights in `previous`, or have none.
template <class MetricType, class Local>
std::vector<Component<MetricType, Local>> to_components(
    const Parameters& parameters, const Coordinates& coordinates,
    std::span<const Component<MetricType, Local>> previous = {}) {
  using Scalar = typename MetricType::Scalar;
  const Index features = coordinates.unit.size();
  const bool diagonal = parameters.diagonal || !MetricType::has_rank;
  const bool scaled = diagonal || parameters.views.rows() > 0;
  const Index rank = diagonal ? 0 : parameters.rank();
  std::vector<Component<MetricType, Local>> components;
  for (Index k = 0; k < parameters.components(); ++k) {
    Matrix<Scalar> factor = Matrix<Scalar>::Zero(MetricType::has_rank ? rank : 1, features);
    Vector<Scalar> scales = Vector<Scalar>::Zero(scaled ? features : 0);
    std::optional<Gate> gate;
    if (parameters.gated()) gate = {Eigen::VectorXd::Zero(features), parameters.gate_offsets[k]};
    if (!previous.empty()) {
      const MetricType& metric = previous[k].metric();
      factor.topRows(metric.factor().rows()) = metric.factor();
      if constexpr (ScaledMetric<MetricType>) {
        if (metric.scales().size() > 0) scales = metric.scales();
      }
      if (gate) gate->weights = previous[k].gate()->weights;
    }
    for (Index at = 0; at < coordinates.size(); ++at) {
      const Index column = coordinates.columns[at];
      const double unit = coordinates.unit[column];
      for (Index row = 0; row < rank; ++row) {
        factor(row, column) = static_cast<Scalar>(parameters.factors(k * rank + row, at) / unit);
      }
      if (scaled) {
        (MetricType::has_rank ? scales[column] : factor(0, column)) =
            static_cast<Scalar>(scale_of(parameters, diagonal, k, at) / unit);
      }
      if (gate) gate->weights[column] = parameters.gate_weights(k, at) / unit;
    }
    if (gate) gate->offset -= gate->weights.dot(coordinates.origin);
    const auto metric = [&] {
      if constexpr (ScaledMetric<MetricType>) {
        return MetricType(std::move(factor), std::move(scales));
      } else {
        return MetricType(std::move(factor));
      }
    };
    std::vector<double> view_weights;
    for (Index view = parameters.views.rows(); view < parameters.view_weights.cols(); ++view) {
      view_weights.push_back(parameters.view_weights(k, view) * parameters.view_weights(k, view));
    }
    components.emplace_back(metric(), parameters.biases[k], parameters.reliabilities[k],
                            std::move(gate), std::move(view_weights));
  }
  return components;
}

/// Coordinates centred on the encoded `items`, in which no feature has a weight above 1.
template <class MetricType, class Local>
Coordinates scoring_coordinates(const std::vector<Component<MetricType, Local>>& components,
                                const Encoder& encoder, const ItemView& items) {
  encoder.check(items, components[0].features());
  Eigen::VectorXd units(components[0].features());
  for (Index column = 0; column < units.size(); ++column) {
    double largest = 0;
    for (const auto& component : components) {
      const double gate = component.gate() ? std::abs(component.gate()->weights[column]) : 0;
      largest = std::max({largest, std::sqrt(component.weight_of(column)), gate});
    }
    units[column] = largest > 1e-150 ? 1 / largest : 0;
  }
  // A table's features are centred already.
  Eigen::VectorXd origin = Eigen::VectorXd::Zero(units.size());
  if (!encoder.schema()) origin = typical_row(encoder(items));
  Coordinates coordinates(std::move(origin), std::move(units));
  coordinates.whole_row = encoder.whole_row();
  return coordinates;
}

}  // namespace sca::detail
