#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "sca/io/detail/columns/content.hpp"

namespace sca::io::detail {

using CellTest = std::function<bool(std::string_view)>;

[[noreturn]] inline void ask_for_header(const Table& table, std::string_view doubt) {
  fail(table.place(table.top()), doubt, ", so this row may be a header or data; say which with ",
       table.advice("header", "yes"), " or ", table.advice("header", "no"));
}

/// How many numbers the top row has if they are 0, 1, 2 and so on, as pandas names columns; else 0.
inline Index counting_run(const Row& top) {
  Index count = 0;
  for (const std::string_view cell : top.cells) {
    if (is_number(cell) && cell != std::to_string(count++)) return 0;
  }
  return count;
}

/// Whether the top row, which counts from 0, is unlike the rows below it.
inline bool is_numbered_header(const Table& table) {
  const Index run = counting_run(table.top());
  const auto is_float = [](auto cell) {
    return is_number(cell) && cell.find_first_of(".,eE") != cell.npos;
  };
  Index floats = 0;
  for (Index k = 0; k < table.width(); ++k) {
    const Column column(table, k);
    const Index number = to_whole(table.top()[k]).value_or(-1);
    const bool telling = column.rows() >= Column::telling_rows;
    const bool over_words = number >= 0 && telling && column.share(is_word) == 1;
    const bool over_labels =
        number == 2 && run == table.width() && run <= 4 && column.is_indicator();
    if (over_words || over_labels) return true;
    floats += number >= 0 && column.share(is_float) == 1 && (telling || run > 2);
  }
  return run >= Column::telling_rows || (run > 1 && floats == run);
}

/// Whether the top row starts as pandas and R start the header over their row names.
inline bool top_has_index(const Table& table) {
  return table.width() > 1 && is_index_name(table.top()[0]) && !table.sample().empty() &&
         std::ranges::none_of(table.sample(), [](const Row& row) { return row[0].empty(); });
}

inline bool is_value(std::string_view cell) {
  return is_number(cell) || is_date(cell) || to_boolean(cell);
}

/// Whether a word could not be one of the cells below it.
inline bool is_unlike(std::string_view word, const Column& below) {
  const auto has_figure = [](std::string_view cell) { return std::ranges::any_of(cell, is_digit); };
  if (is_digit(word[0])) return false;  // It may be a damaged number.
  if (below.mostly(is_number)) return true;
  if (!to_verdict(word) &&
      (below.mostly(is_value) || (below.is_indicator() && below.distinct() > 1)))
    return true;
  return !has_figure(word) && below.rows() >= Column::telling_rows && below.share(has_figure) == 1;
}

/// Whether the top row names the columns, if the evidence is one-sided. `is_name` knows the names
/// that the reader expects, and `is_known` the ids that can only be data.
inline std::optional<bool> find_header(const Table& table, const CellTest& is_name,
                                       const CellTest& is_known) {
  if (table.header()) return table.header();
  const Row& top = table.top();
  const bool indexed = top_has_index(table);
  if (counting_run(top) > 0 && (indexed || is_numbered_header(table))) return true;

  Index names = 0;
  bool data = false, unlike = false, recurs = false;
  for (Index k = 0; k < table.width(); ++k) {
    const std::string_view cell = top[k];
    if (is_missing(cell)) continue;
    const Column column(table, k);
    // "No" may head a column of numbers.
    if ((is_value(cell) && (!to_boolean(cell) || !column.mostly(is_number))) || is_known(cell)) {
      data = true;
      continue;
    }
    names += is_name(cell) || is_id_name(cell) || is_entity_name(cell) || is_note_name(cell) ||
             is_timestamp_name(cell);
    recurs = recurs || std::ranges::any_of(table.sample(), [&](const Row& row) {
               return row[k] == cell && row.cells != top.cells;
             });
    unlike = unlike || is_unlike(cell, column);
  }
  if (indexed || (names > 1 && !data)) return true;
  if (data || recurs || std::ranges::all_of(top.cells, is_missing)) return false;
  return unlike ? std::optional(true) : std::nullopt;
}

/// Whether the top row has the name that an option gives for a column.
inline bool top_has(const Table& table, std::string_view name) {
  return is_word(name) &&
         std::ranges::any_of(table.top().cells, [&](auto cell) { return same_word(cell, name); });
}

}  // namespace sca::io::detail
