#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "sca/data/encoder.hpp"
#include "sca/data/spreads.hpp"

namespace sca::detail {

/// What kind of numbers the items hold, and so which scalings could suit them. A table of
/// measurements gets only those that no change of a column's unit can affect.
class Census {
 public:
  explicit Census(const ItemView& items) : rows_(items.rows()), columns_(items.cols()) {
    std::vector<double> lengths;
    ItemView::Row first;
    Range sums;
    Range norms;
    for_each_row(items, [&](Index, const ItemView::Row& cells) {
      double sum = 0;
      double squares = 0;
      for (const auto& [at, value] : cells) {
        columns_[at].add(value);
        negative_ = negative_ || value < 0;
        sum += value;
        squares += value * value;
      }
      cells_.push_back(std::ssize(cells));
      if (cells.empty()) return;
      if (first.empty()) first = cells;
      directions_differ_ = directions_differ_ || !parallel(first, cells);
      lengths.push_back(static_cast<double>(cells.size()));
      sums.add(sum);
      norms.add(std::sqrt(squares));
    });
    usual_length_ = median(std::move(lengths));
    unit_rows_ = norms.is_one_value();
    proportions_ = !negative_ && sums.is_one_value();
    one_unit_ = unit_rows_ || proportions_ || spreads_agree();
  }

  /// The first is taken, unless another is clearly better. Cosine is usually the better plain
  /// distance between many like columns, but it hides respects. So it leads only if the evidence is
  /// too `scant` to find any.
  std::vector<Scaling> plausible(bool scant) const {
    using enum Scaling;
    if (!directions_differ_) return {standardize};
    if (is_bag()) {
      return proportions_ || has_rare_columns() ? std::vector{tfidf, cosine, standardize}
                                                : std::vector{cosine, tfidf, standardize};
    }
    const bool many = std::ssize(columns_) >= many_columns;
    if (many && (unit_rows_ || (scant && one_unit_))) return {cosine, standardize};
    if (one_unit_) return {standardize, common, cosine};
    return {standardize, cosine};
  }

  bool is_short(Index row) const { return static_cast<double>(cells_[row]) < whole_row(); }
  bool has_one_unit() const { return one_unit_ || is_bag(); }

  Encoder encoder(Scaling scaling) const {
    if (scaling != Scaling::tfidf && scaling != Scaling::cosine) return {};
    Eigen::VectorXd weights(std::ssize(columns_));
    const auto rows = static_cast<double>(rows_);
    for (Index at = 0; at < weights.size(); ++at) {
      const Column& column = columns_[at];
      if (scaling == Scaling::tfidf) {
        const double rarity = 1 + std::log((1 + rows) / (1 + column.count));
        weights[at] = rarity / (unit_rows_ || proportions_ ? 1 : std::sqrt(column.usual()));
      } else if (one_unit_) {
        weights[at] = 1;
      } else {
        weights[at] = 1 / column.usual();
      }
    }
    return {scaling == Scaling::tfidf ? Encoder::Kind::tfidf : Encoder::Kind::cosine,
            std::move(weights), whole_row()};
  }

 private:
  /// Fewer columns than this are a table, however alike they look.
  static constexpr Index many_columns = 8;
  /// A row with less than this share of the usual number of cells says too little to count in full.
  static constexpr double short_row = 0.125;

  struct Range {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();

    void add(double value) {
      low = std::min(low, value);
      high = std::max(high, value);
    }
    /// To the rounding of a file with three digits.
    bool is_one_value() const { return low > 0 && high < 1.01 * low; }
  };

  /// Of the cells that are not zero.
  struct Column {
    double count = 0;
    double logs = 0;
    Range range;

    void add(double value) {
      ++count;
      logs += std::log(std::abs(value));
      range.add(value);
    }
    double usual() const { return count > 0 ? std::exp(logs / count) : 1; }
    bool is_flag() const { return !(range.low < range.high); }
  };

  /// Whether two rows lie on one line, to well within the rounding of a float.
  static bool parallel(const ItemView::Row& u, const ItemView::Row& v) {
    return std::equal(u.begin(), u.end(), v.begin(), v.end(), [&](const auto& a, const auto& b) {
      return a.column == b.column &&
             std::abs(a.value / u[0].value * v[0].value / b.value - 1) < 1e-3;
    });
  }

  /// Whether there are many columns, each about as wide as the next. Embeddings, principal
  /// components, pixels and spectra are so, and measurements in their own units are not.
  bool spreads_agree() const {
    constexpr double alike = 1.5;
    std::vector<double> ratios;
    double previous = 0;
    for (const Column& column : columns_) {
      if (column.is_flag()) continue;
      const double width = column.range.high - column.range.low;
      if (previous > 0) ratios.push_back(std::max(width / previous, previous / width));
      previous = width;
    }
    return std::ssize(ratios) + 1 >= many_columns && median(std::move(ratios)) < alike;
  }

  /// Whether the rows are counts or proportions of words. One-hot categories beside a few
  /// measurements, such as an age, are mostly zeros too, but every row has those measurements.
  bool is_bag() const {
    constexpr double nearly_all = 0.9;
    constexpr double few = 0.1;
    double filled = 0;
    double measured = 0;
    for (const Column& column : columns_) {
      filled += column.count;
      if (!column.is_flag() && column.count > nearly_all * double(rows_)) measured += column.count;
    }
    const bool sparse = 2 * filled < static_cast<double>(rows_ * std::ssize(columns_));
    return !negative_ && std::ssize(columns_) >= many_columns &&
           (proportions_ || (sparse && measured < few * filled));
  }

  /// Whether the usual non-zero cell is in a column that few rows use, as words are and pixels not.
  bool has_rare_columns() const {
    constexpr double few = 0.3;
    double filled = 0;
    double sharing = 0;
    for (const Column& column : columns_) {
      filled += column.count;
      sharing += column.count * column.count;
    }
    return sharing < few * filled * static_cast<double>(rows_);
  }

  double whole_row() const { return std::max(usual_length_ * short_row, 1.0); }

  Index rows_;
  std::vector<Index> cells_;  ///< Of each row, that are not zero.
  std::vector<Column> columns_;
  double usual_length_ = 0;
  bool directions_differ_ = false;
  bool negative_ = false;
  bool unit_rows_ = false;
  bool proportions_ = false;
  bool one_unit_ = false;
};

}  // namespace sca::detail
