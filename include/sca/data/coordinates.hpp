#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>
#include <vector>

#include "sca/data/item_view.hpp"

namespace sca {

/// How training weighs features against each other at the start and in the penalties.
enum class Scaling {
  standardize,  ///< Each column has variance 1, so its unit does not matter.
  common,       ///< The columns share one unit, as principal components do, and keep their ratios.
  tfidf,        ///< The columns are counts: apply TfIdf, then as `common`.
};

namespace detail {

inline constexpr std::string_view scaling_names[] = {"standardize", "common", "tfidf"};

/// The coordinates that kernels work in: (x - origin) / unit, over `columns` only. They are
/// formed in double, so a float kernel loses nothing to a column's offset or magnitude.
struct Coordinates {
  Eigen::VectorXd origin;  ///< One for each of the caller's columns, as is `unit`.
  Eigen::VectorXd unit;
  std::vector<Index> columns;

  /// Keeps the columns whose unit is above zero.
  Coordinates(Eigen::VectorXd origins, Eigen::VectorXd units)
      : origin(std::move(origins)), unit(std::move(units)) {
    for (Index column = 0; column < unit.size(); ++column) {
      if (unit[column] > 0) columns.push_back(column);
    }
  }

  Index size() const { return std::ssize(columns); }
};

/// Each column's median over evenly spread rows. Unlike the mean, it ignores outliers and is zero
/// for a sparse column, so centring on it keeps sparse items sparse.
inline Eigen::VectorXd typical_row(const ItemView& items) {
  const Index count = std::min<Index>(items.rows(), 63);
  ItemView::Row sample;
  ItemView::Row cells;
  for (Index i = 0; i < count; ++i) {
    items.read(i * items.rows() / count, cells);
    sample.insert(sample.end(), cells.begin(), cells.end());
  }
  std::sort(sample.begin(), sample.end(), [](const auto& a, const auto& b) {
    return a.column != b.column ? a.column < b.column : a.value < b.value;
  });
  Eigen::VectorXd medians = Eigen::VectorXd::Zero(items.cols());
  for (Index begin = 0, end = 0; begin < std::ssize(sample); begin = end) {
    while (end < std::ssize(sample) && sample[end].column == sample[begin].column) ++end;
    if (4 * (end - begin) <= 3 * count) continue;
    const double low = sample[(begin + end - 1) / 2].value;
    const double high = sample[(begin + end) / 2].value;
    medians[sample[begin].column] = std::abs(low) < std::abs(high) ? low : high;
  }
  return medians;
}

/// Calls visit(column, offset, count) for the cells that differ from `origin`. `count` cells have
/// it.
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

/// Each column's standard deviation. Up to 1% of the cells are left out if they lie over 30 times
/// as far from `origin` as is usual, so that a stray 9999 does not flatten the rest.
inline Eigen::VectorXd spreads(const ItemView& items, const Eigen::VectorXd& origin) {
  struct Moments {
    double count = 0;
    double sum = 0;
    double squares = 0;
  };
  struct Column {
    double count = 0;
    double logs = 0;
    double fence = 0;
    Moments parts[2];  ///< Within the fence, and past it.
  };
  std::vector<Column> columns(items.cols());
  for_each_offset(items, origin, [&](Index column, double offset, double count) {
    columns[column].count += count;
    columns[column].logs += count * std::log(std::abs(offset));
  });
  for (Column& column : columns) column.fence = 30 * std::exp(column.logs / (column.count + 1e-9));
  for_each_offset(items, origin, [&](Index column, double offset, double count) {
    Moments& part = columns[column].parts[std::abs(offset) > columns[column].fence];
    part = {part.count + count, part.sum + count * offset, part.squares + count * offset * offset};
  });

  const auto rows = static_cast<double>(items.rows());
  Eigen::VectorXd result(items.cols());
  for (Index column = 0; column < items.cols(); ++column) {
    const auto& [within, past] = columns[column].parts;
    const bool strays = past.count <= std::ceil(within.count / 100) && within.count >= 10;
    const double mean = (within.sum + (strays ? 0 : past.sum)) / rows;
    const double square = (within.squares + (strays ? 0 : past.squares)) / rows;
    // A column that varies must not pass for constant because its squares underflow.
    const double least = columns[column].count > 0 ? 1e-300 : 0;
    result[column] = std::sqrt(std::max(square - mean * mean, least));
  }
  return result;
}

/// Coordinates of unit variance, in each column or on average. Constant columns are left out.
template <class Scalar>
Coordinates training_coordinates(const ItemView& items, Scaling scaling) {
  const Eigen::VectorXd origin = typical_row(items);
  Eigen::VectorXd spread = spreads(items, origin);
  const double limit = std::pow(std::numeric_limits<Scalar>::max(), 0.4);
  for (Index column = 0; column < items.cols(); ++column) {
    require(spread[column] == 0 || (spread[column] < limit && spread[column] > 1 / limit),
            "column ", column, " has a standard deviation of ", spread[column], ", outside the ",
            1 / limit, " to ", limit, " that this model's scalar type can hold: rescale it");
  }
  const auto varying = static_cast<double>((spread.array() > 0).count());
  require(varying > 0, "all ", items.rows(), " items are equal, so there is nothing to learn from");
  if (scaling != Scaling::standardize) {
    const double common = spread.norm() / std::sqrt(varying);
    for (double& unit : spread) unit = unit > 0 ? common : 0;
  }
  return {origin, spread};
}

}  // namespace detail
}  // namespace sca
