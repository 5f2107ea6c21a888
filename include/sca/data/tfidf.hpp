#pragma once

#include <cmath>
#include <utility>

#include "sca/data/item_view.hpp"

namespace sca {

/// The transform for counts: sqrt(count) times the column's weight, then rows of unit length.
/// The root damps bursts of one word, and gives the same result for counts and for frequencies.
/// It does not fold into a metric, so a model stores it. With no weights it changes nothing.
class TfIdf {
 public:
  TfIdf() = default;
  explicit TfIdf(Eigen::VectorXd weights) : weights_(std::move(weights)) {
    detail::require(weights_.allFinite(), "tf-idf weights must be finite");
  }

  /// Weighs each column by 1 + log((1 + rows) / (1 + rows that use it)).
  static TfIdf fit(const ItemView& items) {
    Eigen::ArrayXd uses = Eigen::ArrayXd::Ones(items.cols());
    detail::for_each_row(items, [&](Index, const ItemView::Row& cells) {
      for (const auto& cell : cells) ++uses[cell.column];
    });
    return TfIdf(1 + (static_cast<double>(items.rows() + 1) / uses).log());
  }

  explicit operator bool() const { return weights_.size() > 0; }
  const Eigen::VectorXd& weights() const { return weights_; }

  /// One cell before its row is brought to unit length.
  double weigh(double count, Index row, Index column) const {
    detail::require(count >= 0, "row ", row, ", column ", column, " of the items is ", count,
                    ", but tf-idf scaling needs counts of 0 or more");
    return std::sqrt(count) * weights_[column];
  }

  /// What brings a row to unit length. An empty row stays empty.
  static double unit_scale(double squares) { return squares > 0 ? 1 / std::sqrt(squares) : 0; }

  /// A view of the transformed items, which refers to this object.
  ItemView operator()(const ItemView& items) const {
    if (!*this) return items;
    detail::require(items.cols() == weights_.size(), "the items have ", items.cols(),
                    " features, but tf-idf has weights for ", weights_.size());
    return items.with_reader([this, items](Index row, ItemView::Row& cells) {
      items.read(row, cells);
      const Index name = items.source_row(row);
      double squares = 0;
      for (auto& [column, value] : cells) {
        value = weigh(value, name, column);
        squares += value * value;
      }
      const double scale = unit_scale(squares);
      for (auto& cell : cells) cell.value *= scale;
    });
  }

 private:
  Eigen::VectorXd weights_;
};

}  // namespace sca
