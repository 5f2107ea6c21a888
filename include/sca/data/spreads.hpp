#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "sca/data/coordinates.hpp"

namespace sca::detail {

/// Calls visit(column, offset, count) for the cells that differ from `origin`. `count` cells have
/// that offset.
template <class Visit>
void for_each_offset(const ItemView& items, const Eigen::VectorXd& origin, const Visit& visit) {
  std::vector<double> zeros(items.cols(), static_cast<double>(items.rows()));
  for_each_row(items, [&](Index, const ItemView::Row& cells) {
    for (const auto& [column, value] : cells) {
      if (value != origin[column]) visit(column, value - origin[column], 1.0);
      --zeros[column];
    }
  });
  for (Index column = 0; column < items.cols(); ++column) {
    if (origin[column] != 0 && zeros[column] > 0) visit(column, -origin[column], zeros[column]);
  }
}

/// The middle one of `values`, or 0 if there are none.
inline double median(std::vector<double> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

/// How one column varies.
struct Spread {
  double deviation = 0;  ///< The standard deviation, without strays. It is 0 if constant.
  double step = 0;       ///< The gap between its values if it has only two, and otherwise 0.
};

/// Up to 1% of the cells are strays if they lie this many times further out than is usual, so that
/// one 9999 does not flatten the rest.
inline constexpr double stray_factor = 30;

/// A column is constant to rounding if its values are this many steps of their type apart, or if
/// it is this much smaller than the usual column: the dead unit of a network.
inline constexpr double rounding_steps = 4;
inline constexpr double dead_column = 1e-14;

inline std::vector<Spread> spreads(const ItemView& items, const Eigen::VectorXd& origin) {
  struct Moments {
    double count = 0;
    double sum = 0;
    double squares = 0;
  };
  struct Offsets {
    double count = 0;
    double logs = 0;
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();
    double fence = 0;
    bool floats = true;
    Moments within;
    Moments past;
  };
  std::vector<Offsets> columns(items.cols());
  for_each_offset(items, origin, [&](Index at, double offset, double count) {
    Offsets& column = columns[at];
    column.count += count;
    column.logs += count * std::log(std::abs(offset));
    column.low = std::min(column.low, offset);
    column.high = std::max(column.high, offset);
    column.floats = column.floats && static_cast<float>(origin[at] + offset) == origin[at] + offset;
  });
  for (Offsets& column : columns) {
    column.fence = stray_factor * std::exp(column.logs / std::max(column.count, 1.0));
  }
  for_each_offset(items, origin, [&](Index at, double offset, double count) {
    Moments& part = std::abs(offset) > columns[at].fence ? columns[at].past : columns[at].within;
    part = {part.count + count, part.sum + count * offset, part.squares + count * offset * offset};
  });

  const auto rows = static_cast<double>(items.rows());
  std::vector<Spread> result(items.cols());
  std::vector<double> deviations;
  for (Index at = 0; at < items.cols(); ++at) {
    const auto& [count, logs, low, high, fence, floats, within, past] = columns[at];
    const double epsilon =
        floats ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
    if (std::max(-low, high) <= rounding_steps * epsilon * std::abs(origin[at])) continue;
    const bool strays = past.count <= std::ceil(within.count / 100) && within.count >= 10;
    const double mean = (within.sum + (strays ? 0 : past.sum)) / rows;
    const double square = (within.squares + (strays ? 0 : past.squares)) / rows;
    // A column that varies must not pass for constant because its squares underflow.
    result[at] = {std::sqrt(std::max(square - mean * mean, 1e-300)),
                  low == high ? std::abs(low) : 0};
    deviations.push_back(result[at].deviation);
  }
  const double usual = median(std::move(deviations));
  for (Spread& spread : result) {
    if (spread.deviation < dead_column * usual) spread = {};
  }
  return result;
}

/// Units that give a variance of 1, in each column or, if they `share` one, on average. A constant
/// column has 0. A flag counts as if it were evenly split, or a rare one would outweigh the rest.
inline Eigen::VectorXd units_of(const std::vector<Spread>& columns, bool share) {
  double varying = 0;
  double squares = 0;
  for (const Spread& spread : columns) {
    varying += spread.deviation > 0;
    squares += spread.deviation * spread.deviation;
  }
  Eigen::VectorXd units(std::ssize(columns));
  for (Index column = 0; column < units.size(); ++column) {
    const auto [deviation, step] = columns[column];
    units[column] = step > 0 ? step / 2 : deviation;
    if (share && deviation > 0) units[column] = std::sqrt(squares / varying);
  }
  return units;
}

/// Coordinates in those units. `largest` is the greatest number that the model can hold.
inline Coordinates training_coordinates(const ItemView& items, Scaling scaling, double largest) {
  Eigen::VectorXd origin = typical_row(items);
  const std::vector<Spread> columns = spreads(items, origin);
  const double limit = std::pow(largest, 0.4);
  for (Index column = 0; column < items.cols(); ++column) {
    const double deviation = columns[column].deviation;
    require(deviation == 0 || (deviation < limit && deviation > 1 / limit), "column ", column,
            " has a standard deviation of ", deviation, ", outside the ", 1 / limit, " to ", limit,
            " that this model's scalar type can hold: rescale it");
  }
  Coordinates coordinates(std::move(origin), units_of(columns, scaling != Scaling::standardize));
  require(coordinates.size() > 0, "all ", items.rows(),
          " items are equal, so there is nothing to learn from");
  return coordinates;
}

}  // namespace sca::detail
