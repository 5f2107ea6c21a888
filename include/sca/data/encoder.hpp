#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "sca/data/item_view.hpp"

namespace sca {

/// How much of an item there is to compare: 1, unless it has fewer non-zero cells than
/// `whole_row`. Bringing a row to unit length hides that, and would leave an empty row fairly near
/// to every other. So a lack of presence lowers all of an item's log-odds.
inline double presence(Index cells, double whole_row) {
  constexpr double least = 1e-4;  // It keeps its logarithm finite.
  const double share = static_cast<double>(cells) / std::max(whole_row, 1e-9);
  return whole_row > 0 ? std::clamp(share * share, least, 1.0) : 1;
}

/// The step in front of the metrics, for what does not fold into them. A model stores it.
class Encoder {
 public:
  enum class Kind {
    none,
    cosine,  ///< Each cell times its column's weight, then rows of unit length.
    tfidf,   ///< The same on the roots of counts, which damps bursts of one word.
    table,   ///< Columns of any kind, as a Schema says.
  };

  Encoder() = default;

  Encoder(Kind kind, Eigen::VectorXd weights, double whole_row = 0)
      : kind_(kind),
        weights_(std::make_shared<const Eigen::VectorXd>(std::move(weights))),
        whole_row_(whole_row) {
    detail::require(
        std::all_of(weights_->data(), weights_->data() + weights_->size(),
                    [](double weight) { return std::isfinite(weight); }) &&
            whole_row >= 0 && std::isfinite(whole_row),
        "an encoder's weights must be finite, and the length of a whole row must be 0 or more");
  }

  explicit Encoder(Schema schema)
      : kind_(Kind::table), schema_(std::make_shared<const Schema>(std::move(schema))) {}

  explicit operator bool() const { return kind_ != Kind::none; }
  Kind kind() const { return kind_; }
  double whole_row() const { return whole_row_; }  ///< See presence().

  /// The fields of the table that it takes, or null if it takes a matrix.
  const Schema* schema() const { return schema_.get(); }

  Index features() const { return schema_ ? schema_->features() : weights().size(); }
  Index views() const { return schema_ ? std::ssize(schema_->views) : 0; }

  /// Refuses items that a model with this encoder and so many features cannot take.
  void check(const ItemView& items, Index features, const char* taker = "the model") const {
    if (!schema_) return detail::check_width(items, features, taker);
    detail::require(items.table(), taker, " was fitted on a table, so give it a table with the ",
                    "same columns, and not a matrix");
  }

  const Eigen::VectorXd& weights() const {
    static const Eigen::VectorXd none;
    return weights_ ? *weights_ : none;
  }

  /// One cell before its row is brought to unit length.
  double weigh(double value, Index row, Index column) const {
    if (kind_ == Kind::cosine) return value * weights_->coeff(column);
    detail::require(value >= 0, "row ", row, ", column ", column, " of the items is ", value,
                    ", but tf-idf scaling needs counts of 0 or more");
    return std::sqrt(value) * weights_->coeff(column);
  }

  /// What brings a row to unit length. An empty row stays empty.
  static double unit_scale(double squares) { return squares > 0 ? 1 / std::sqrt(squares) : 0; }

  /// A view of the encoded items. A table's come with records for the views that are `needed`.
  ItemView operator()(const ItemView& items, const std::vector<bool>& needed = {},
                      int threads = 0) const {
    if (!*this) return items;
    check(items, features(), "the encoder");
    if (schema_) return items.table()->encode(items, schema_, needed, threads);
    return items.with_reader([encoder = *this, items](Index row, ItemView::Row& cells) {
      items.read(row, cells);
      const Index name = items.source_row(row);
      double squares = 0;
      for (auto& [column, value] : cells) {
        value = encoder.weigh(value, name, column);
        squares += value * value;
      }
      const double scale = unit_scale(squares);
      for (auto& cell : cells) cell.value *= scale;
    });
  }

 private:
  Kind kind_ = Kind::none;
  std::shared_ptr<const Eigen::VectorXd> weights_;
  double whole_row_ = 0;
  std::shared_ptr<const Schema> schema_;
};

}  // namespace sca
