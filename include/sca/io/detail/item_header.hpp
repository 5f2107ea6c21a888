#pragma once

#include <algorithm>
#include <string>

#include "sca/io/detail/decimals.hpp"
#include "sca/io/detail/table.hpp"
#include "sca/io/item_table.hpp"

namespace sca::io::detail {

/// How many numbers the top row has if they are 0, 1, 2 and so on, as pandas names columns; else 0.
inline Index counting_run(const Row& top) {
  Index count = 0;
  for (const std::string_view cell : top.cells) {
    if (to_decimal(cell) && cell != std::to_string(count++)) return 0;
  }
  return count;
}

/// Whether the sample writes every number with a mark or an exponent, as pandas writes floats.
inline bool only_fractions_below(const Table& table) {
  const auto bare = [](std::string_view cell) {
    return to_number(cell) && cell.find_first_of(".eE") == std::string_view::npos;
  };
  return !table.below().empty() && std::ranges::none_of(table.below(), [&](const Row& row) {
    return std::ranges::any_of(row.cells, bare);
  });
}

/// Whether the top row of a table of items names its columns.
inline bool has_item_header(const Table& table, const ItemOptions& options) {
  if (options.header) return *options.header;
  if (table.top_has(options.id_column) || table.top_has(options.label_column)) return true;

  const Row& top = table.top();
  if (std::ranges::none_of(top.cells, [](auto cell) { return to_decimal(cell).has_value(); })) {
    // It is data only if it has gaps wherever the next row has numbers.
    bool gap = false;
    for (Index column = 0; !table.below().empty() && column < table.width(); ++column) {
      if (!to_decimal(table.below()[0][column])) continue;
      if (!is_missing(top[column])) return true;
      gap = true;
    }
    return !gap;
  }

  const Index run = counting_run(top);
  if (run == 0) return false;
  if (table.top_has_index() || run >= 8 || (run >= 3 && only_fractions_below(table))) return true;
  fail(table.place(top), "the numbers count up from 0, so this may be data or the header that ",
       "pandas writes; name the columns, or set the header option");
}

}  // namespace sca::io::detail
