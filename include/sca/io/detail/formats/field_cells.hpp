#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "sca/io/detail/columns/fields.hpp"
#include "sca/io/detail/formats/item_rows.hpp"

namespace sca::io::detail {

/// Turns the cells of one field into what a sca::Table takes. The table would infer the same kind,
/// but only the file knows its decimal mark, and the line of a bad cell.
class FieldCells {
 public:
  Problems problems;
  std::string warning;

  FieldCells(const Table& table, const FieldColumns& field) : table_(&table), field_(&field) {}

  void read(std::span<const ItemRows> parts, std::span<const Index> lines) {
    lines_ = lines;
    if (field_->kind == FieldKind::vector) return read_vectors(parts);
    auto& texts = values_.emplace<Texts>();
    texts.reserve(lines.size());
    for_each_cell(parts, field_->columns[0], [&](Index, std::string_view cell) {
      texts.emplace_back(is_missing(cell) && cell.starts_with('\\') ? "" : cell);
    });
    constexpr std::size_t telling = 1000;
    has_decimal_commas_ =
        std::ranges::any_of(std::views::take(texts, telling), sca::detail::is_price_with_comma);
    const FieldKind kind = field_->kind ? *field_->kind : infer(texts);
    if (kind == FieldKind::number || kind == FieldKind::flag) values_ = numbers_of(texts, kind);
  }

  void add_to(sca::Table& fields) {
    std::visit(
        [&]<class Values>(Values& values) {
          if constexpr (std::same_as<Values, RowMatrix<float>>) {
            fields.add(field_->name, values);
          } else {
            fields.add(field_->name, std::move(values), field_->kind);
          }
        },
        values_);
  }

 private:
  using Texts = std::vector<std::string>;

  static void for_each_cell(std::span<const ItemRows> parts, Index column, const auto& visit) {
    for (Index row = 0; const ItemRows& part : parts) {
      for (const std::string_view cell : part.cells[column]) visit(row++, cell);
    }
  }

  Place place(Index row, Index column) const { return {table_->name(), lines_[row], column + 1}; }

  /// The cell with a decimal point, if it is a number with the file's decimal comma.
  std::string with_point(std::string_view cell) const {
    std::string text(cell);
    if (table_->decimal_mark() == ',') std::ranges::replace(text, ',', '.');
    return text;
  }

  /// Like the table's reader, but it allows signs such as $, and thousands where they are sure.
  std::optional<double> number(std::string_view cell) const {
    if (is_number(cell) && !(table_->points_are_certain() && may_be_thousands(cell)))
      return table_->number(cell);
    if (sca::detail::is_price_with_comma(cell)) return sca::detail::parse_number(cell);
    const bool commas = table_->decimal_mark() == ',' || has_decimal_commas_;
    if (commas && may_be_thousands(sca::detail::without_unit(cell))) return {};
    return sca::detail::parse_number(with_point(cell));
  }

  FieldKind infer(const Texts& texts) {
    using namespace sca::detail;
    const CellSample sample = sample_cells(texts);
    Texts numbers;
    CellSample others;
    for (const std::string_view cell : sample) {
      if (is_number(cell) || number(cell)) {
        numbers.emplace_back(cell.contains(',') ? "0.5" : cell);  // It only needs to be no code.
      } else {
        others.push_back(cell);
      }
    }
    const FieldKind kind = infer_kind(sample);
    const CellSample numeric(numbers.begin(), numbers.end());
    if (kind == FieldKind::flag || numbers.empty() || numbers.size() < others.size() ||
        !holds_numbers(numeric))
      return kind;
    // One word among numbers is a slip in a table of any length, as are a few in a long one.
    constexpr std::size_t one_in = 10;
    const auto has_figure = [](std::string_view cell) {
      return std::ranges::any_of(cell, is_digit);
    };
    const bool are_slips =
        std::ranges::any_of(numbers, is_fraction) || std::ranges::none_of(others, has_figure);
    if (others.size() <= std::max<std::size_t>(1, sample.size() / one_in) && are_slips)
      return FieldKind::number;
    const Index row = std::ranges::find(texts, others[0]) - texts.begin();
    const Column column(*table_, field_->columns[0]);
    warning = joined(place(row, field_->columns[0]), Quoted{others[0]},
                     " is no number, unlike most of ", column.description(), ", so its kind is ",
                     to_string(kind), "; to have such cells listed, give ",
                     table_->advice("kinds", column.handle() + "=number"));
    return kind;
  }

  /// NaN for an empty cell, and for one that is a problem.
  double number_at(Index row, Index column, std::string_view cell, FieldKind kind) {
    std::optional<double> value = number(cell);
    if (!value && kind == FieldKind::flag) value = sca::detail::parse_flag(cell);
    if (!value) value = to_boolean(cell);
    if (!value && !is_missing(cell) && !sca::detail::is_gap_in_numbers(cell))
      problems.add_no_number(*table_, place(row, column), cell);
    return value.value_or(sca::detail::no_number);
  }

  std::vector<double> numbers_of(const Texts& texts, FieldKind kind) {
    std::vector<double> numbers(texts.size());
    for (Index row = 0; row < std::ssize(texts); ++row) {
      numbers[row] = number_at(row, field_->columns[0], texts[row], kind);
    }
    return numbers;
  }

  /// A vector is empty as a whole, or not at all.
  void read_vectors(std::span<const ItemRows> parts) {
    auto& vectors = values_.emplace<RowMatrix<float>>(lines_.size(), field_->columns.size());
    for (Index at = 0; const Index column : field_->columns) {
      for_each_cell(parts, column, [&](Index row, std::string_view cell) {
        vectors(row, at) = static_cast<float>(number_at(row, column, cell, FieldKind::number));
      });
      ++at;
    }
    const bool sound = problems.columns().empty();
    for (Index row = 0; row < vectors.rows(); ++row) {
      const std::span values(vectors.row(row).data(), field_->columns.size());
      const auto is_empty = [](float value) { return std::isnan(value); };
      const auto gap = std::ranges::find_if(values, is_empty);
      if (gap == values.end()) continue;
      if (sound && !std::ranges::all_of(values, is_empty)) {
        problems.add(place(row, field_->columns[gap - values.begin()]),
                     "the cell is empty, but the rest of the vector ", Quoted{field_->name},
                     " is not");
      }
      std::ranges::fill(values, 0);
    }
  }

  const Table* table_;
  const FieldColumns* field_;
  std::span<const Index> lines_;
  bool has_decimal_commas_ = false;  ///< In prices, whatever the table's mark.
  std::variant<Texts, std::vector<double>, RowMatrix<float>> values_;
};

}  // namespace sca::io::detail
