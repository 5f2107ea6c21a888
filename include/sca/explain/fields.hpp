#pragma once

#include <algorithm>
#include <cmath>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "sca/data/encoder.hpp"

namespace sca::detail {

/// The fields that a model's features belong to. In a matrix each feature is a field of its own.
class FieldMap {
 public:
  /// `names` are those of a matrix's features, if it has any.
  FieldMap(Encoder encoder, Index features, std::vector<std::string> names)
      : encoder_(std::move(encoder)), features_(features), names_(std::move(names)) {
    require(schema() || names_.empty() || std::ssize(names_) == features, "there are ",
            names_.size(), " names for ", features, " features");
    for (Index field = 0; schema() && field <= schema()->all_text(); ++field) {
      firsts_.push_back(schema()->first_feature(field));
    }
  }

  const Encoder& encoder() const { return encoder_; }
  const Schema* schema() const { return encoder_.schema(); }
  Index features() const { return features_; }
  Index size() const { return schema() ? schema()->all_text() + 1 : features_; }
  FieldKind kind(Index field) const { return schema() ? schema()->kind(field) : FieldKind::number; }
  bool is_all_text(Index field) const { return schema() && field == schema()->all_text(); }

  Index field_of(Index feature) const {
    return schema() ? schema()->owner(block_of(feature)) : feature;
  }

  std::string name(Index field) const {
    if (schema()) return is_all_text(field) ? "all text" : schema()->fields[field].name;
    return names_.empty() ? "feature " + std::to_string(field) : names_[field];
  }

  /// The word or the category that a feature of a table stands for, if it stands for one.
  std::string value_of(Index feature) const {
    if (!schema()) return {};
    const Index field = block_of(feature);
    const Index at = feature - firsts_[field];
    if (is_all_text(field)) return at < schema()->listed_words() ? schema()->words.texts[at] : "";
    const std::vector<std::string>& values = schema()->fields[field].values;
    return at >= 1 && at <= std::ssize(values) ? values[at - 1] : "";
  }

  bool marks_empty(Index feature) const {
    return schema() && !is_all_text(block_of(feature)) && feature == firsts_[block_of(feature)];
  }

 private:
  Index block_of(Index feature) const {
    return std::ranges::upper_bound(firsts_, feature) - firsts_.begin() - 1;
  }

  Encoder encoder_;
  Index features_;
  std::vector<std::string> names_;
  std::vector<Index> firsts_;
};

/// The cells of the caller's items, by the model's fields. It refers to both.
class Cells {
 public:
  Cells(const FieldMap& fields, ItemView items) : fields_(fields), items_(std::move(items)) {}

  /// As it was given. A vector, and all the text together, have none.
  std::string text(Index row, Index field) const {
    if (fields_.is_all_text(field)) return {};
    if (items_.table()) return items_.table()->cell(items_.source_row(row), column(field));
    std::ostringstream out;
    out.precision(4);
    const double value = number(row, field);
    constexpr double largest_whole = 1e15;
    if (value == std::trunc(value) && std::abs(value) < largest_whole)
      return std::to_string(std::llround(value));
    out << value;
    return out.str();
  }

  /// Equal for cells that are the same, and empty for those that are empty.
  std::string key(Index row, Index field) const {
    std::string text = items_.table()->folded(items_.source_row(row), column(field));
    std::erase_if(text, [](char c) { return c == ' ' || c == '.' || c == '-'; });
    return text;
  }

  bool has_gap(Edge pair, Index field) const {
    const bool has_text =
        fields_.schema() && !fields_.is_all_text(field) && fields_.kind(field) != FieldKind::vector;
    return has_text && (key(pair.first, field).empty() || key(pair.second, field).empty());
  }

  double number(Index row, Index field) const {
    if (const Schema* schema = fields_.schema()) {
      return items_.table()->number(items_.source_row(row), column(field), schema->fields[field]);
    }
    ItemView::Row cells;
    items_.read(row, cells);
    const auto found = std::ranges::lower_bound(cells, field, {}, &ItemView::Cell::column);
    return found != cells.end() && found->column == field ? found->value : 0;
  }

 private:
  Index column(Index field) const {
    return fields_.schema() ? items_.table()->find(fields_.schema()->fields[field]) : field;
  }

  const FieldMap& fields_;
  ItemView items_;
};

}  // namespace sca::detail
