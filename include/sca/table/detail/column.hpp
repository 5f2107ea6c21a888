#pragma once

#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sca/support/error.hpp"
#include "sca/table/detail/kinds.hpp"

namespace sca::detail {

inline constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

/// A column as it was given: as text, as numbers or as vectors. It is read as whichever kind a
/// model learned, since a few queries could not show their own.
struct Column {
  Field field;  ///< Its name and kind, and what reading its cells needs.
  bool inferred = true;
  bool has_gaps = false;  ///< Known only for numbers.
  std::vector<std::string> texts{};
  std::vector<double> numbers{};
  RowMatrix<float> vectors{};

  Index rows() const { return std::ssize(texts) + std::ssize(numbers) + vectors.rows(); }

  std::string cell(Index row) const {
    if (!texts.empty()) return texts[row];
    if (numbers.empty() || std::isnan(numbers[row])) return {};
    return field.kind == FieldKind::date ? date_text(numbers[row]) : number_text(numbers[row]);
  }

  std::string folded(Index row) const {
    if (texts.empty()) return folded(cell(row), row);
    const std::string_view text = trimmed(texts[row]);
    return is_gap_in_numbers(text) ? std::string() : folded(text, row);
  }

  std::string folded(std::string_view text, Index row) const {
    if (is_gap(text)) return {};
    std::optional<std::string> result = fold(text);
    require(result.has_value(), "row ", row, " of the column \"", field.name,
            "\" is not UTF-8 text: save the table as UTF-8");
    return std::move(*result);
  }

  /// A category or a tag. Its punctuation counts, as in A+ and A-, but 2.0 is 2.
  std::string value(std::string_view text, Index row) const {
    if (is_gap(text)) return {};
    constexpr double exact = 0x1p53;  // Past this, a double would make different codes equal.
    if (const auto number = parse_number(text); number && std::abs(*number) < exact) {
      return number_text(*number);
    }
    std::string result = folded(text, row);
    std::ranges::replace_if(result, is_mark, ' ');
    if (text.ends_with('-')) result += '-';
    for (const char sign : text) {
      if (std::string_view("<>+#*").contains(sign)) result += sign;
    }
    return result;
  }

  /// Visits a cell's category, or its tags.
  void for_each_value(Index row, FieldKind as, const TermVisitor auto& visit) const {
    const auto take = [&](std::string_view text) {
      if (const std::string found = value(text, row); !found.empty()) visit(found);
    };
    const std::string text = cell(row);
    as == FieldKind::tags ? for_each_tag(text, take) : take(trimmed(text));
  }

  /// A date that does not exist has no number, but its spelling can still be compared.
  double number(Index row, const Field& as) const {
    if (texts.empty()) return numbers[row];
    const std::string_view text = trimmed(texts[row]);
    if (as.kind == FieldKind::date) return parse_date(text, as.day_first).value_or(no_number);
    std::optional<double> value = as.kind == FieldKind::flag ? parse_flag(text) : std::nullopt;
    if (!value) value = parse_number(text);
    if (value || is_gap_in_numbers(text)) return value.value_or(no_number);
    constexpr std::size_t shown = 40;
    fail("row ", row, " of the column \"", field.name, "\" is \"", text.substr(0, shown),
         "\", but its kind is ", to_string(as.kind), ": mend or empty that cell, or fit with the ",
         "column as text or as a category");
  }

  /// What a cell adds to all the text of its row.
  std::string as_text(Index row, const Field& as) const {
    if (as.kind == FieldKind::text) return folded(row);
    const double value = as.strays ? number(row, as) : no_number;
    return std::isnan(value) ? "" : number_text(value);
  }

  bool is_empty(Index row, const Field& as) const {
    if (as.kind == FieldKind::vector) return vectors.row(row).isZero(0);
    if (as.is_numeric() && !std::isnan(number(row, as))) return false;
    if (as.kind == FieldKind::number || as.kind == FieldKind::flag) return true;
    if (as.kind == FieldKind::category) return value(trimmed(cell(row)), row).empty();
    return folded(row).empty();
  }
};

/// Years and postcodes are so. They are names as much as amounts.
inline bool is_long_and_whole(double number) {
  return number >= 1000 && number == std::trunc(number);
}

/// Rows of some columns, which are in the order of a schema's fields.
struct Excerpt {
  std::vector<const Column*> columns;
  std::vector<Index> rows;

  std::string all_text(const Schema& schema, Index row) const {
    std::string all;
    for (Index field = 0; field < std::ssize(columns); ++field) {
      const std::string text = columns[field]->as_text(row, schema.fields[field]);
      if (!text.empty()) all.append(all.empty() ? "" : " ").append(text);
    }
    return all;
  }
};

}  // namespace sca::detail
