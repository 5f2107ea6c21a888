#pragma once

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>
#include <vector>

#include "sca/data/item_view.hpp"

namespace sca {

/// How training weighs features against each other at the start and in the penalties.
enum class Scaling {
  standardize,  ///< Each column has variance 1, so its unit does not matter.
  common,       ///< The columns share one unit, as principal components do, and keep their ratios.
  tfidf,        ///< The columns are counts: weigh them by rarity, then as `cosine`.
  cosine,       ///< Only a row's direction matters: bring it to unit length, then as `common`.
};

inline constexpr std::string_view scaling_names[] = {"standardize", "common", "tfidf", "cosine"};

inline std::string_view to_string(Scaling scaling) {
  return scaling_names[std::to_underlying(scaling)];
}

namespace detail {

/// The coordinates that kernels work in: (x - origin) / unit, over `columns` only. They are
/// formed in double, so a float kernel loses nothing to a column's offset or magnitude.
struct Coordinates {
  Eigen::VectorXd origin;  ///< One for each of the caller's columns, as is `unit`.
  Eigen::VectorXd unit;
  std::vector<Index> columns;
  double whole_row = 0;  ///< See presence().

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
  constexpr Index enough = 63;  // An origin need only lie among the values.
  const Index count = std::min(items.rows(), enough);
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

}  // namespace detail
}  // namespace sca
