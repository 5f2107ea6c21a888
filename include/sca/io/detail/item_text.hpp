#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "sca/io/detail/item_columns.hpp"
#include "sca/io/detail/item_header.hpp"
#include "sca/io/detail/plain_rows.hpp"

namespace sca::io::detail {

/// An index that pandas wrote names the items, unless it only repeats the row numbers.
inline void settle_index(ItemTable& items) {
  bool in_order = true;
  for (Index row = 0; row < items.rows(); ++row) {
    const Index number = to_whole(items.ids[row]).value_or(-1);
    if (number < 0 || number >= items.rows()) return;
    in_order = in_order && number == row;
  }
  require(in_order, items.source, ", column 1: the index is the row numbers shuffled, so a pair ",
          "could mean either; make column 1 the id column, or ignore it");
  items.ids.clear();
}

[[noreturn]] inline void fail_not_a_number(const Place& place, std::string_view cell, bool first) {
  require(!cell.empty(), place, "the cell is empty; fill it in, or remove the row");
  require(!is_missing(cell), place, Quoted{cell},
          " is a missing value; fill it in, or remove the row");
  fail(place, "expected a finite number such as -1234.5, but found ", Quoted{cell},
       first ? "; for a column of text, make it the id or label column or ignore it, and for a "
               "header, keep one row of names or set the header option"
             : "");
}

/// Reads any table, or says what is wrong with it.
inline ItemTable read_item_rows(const File& file, const Table& table, const ItemColumns& columns) {
  // A row takes a line, and a byte for each column, so the file's size bounds the allocation.
  const Index cols = std::ssize(columns.features);
  const Index capacity =
      std::min(count_lines(file.bytes), 1 + std::ssize(file.bytes) / table.width());
  ItemTable items;
  auto& values = items.values.emplace<RowMatrix<double>>(allocate_matrix(file, capacity, cols));

  Decimals decimals(table.separator());
  std::unordered_map<std::string, Index> line_of_id;
  Index total_line = 0;
  Index count = 0;
  table.for_each([&](const Row& row) {
    double* out = values.row(count).data();
    for (const Index column : columns.features) {
      const auto value = decimals.read(row[column], table.place(row, column));
      if (!value) fail_not_a_number(table.place(row, column), row[column], count == 0);
      *out++ = *value;
    }
    if (columns.label) items.labels.push_back(to_label(row[*columns.label]));
    if (columns.id) {
      const Place place = table.place(row, *columns.id);
      const std::string& id = items.ids.emplace_back(row[*columns.id]);
      require(!id.empty(), place, "the id is empty; fill it in, or remove the row");
      const auto [earlier, fresh] = line_of_id.emplace(id, row.line);
      require(fresh, place, "the id ", Quoted{id}, " is also on line ", earlier->second,
              "; give each item its own");
    }
    total_line = is_total(row[0]) ? row.line : 0;
    ++count;
  });
  require(total_line == 0, Place{file.name, total_line, 1},
          "the last row looks like a row of totals; remove it, or move it up");
  decimals.finish();

  values.conservativeResize(count, cols);
  return items;
}

inline ItemTable parse_item_text(const File& file, const ItemOptions& options) {
  Table table(file);
  table.set_header(has_item_header(table, options));
  const ItemColumns columns = item_columns(table, options);
  auto features = feature_names(table, columns);
  auto plain = read_plain_rows(file, table, columns, options.threads);
  ItemTable items = plain ? std::move(*plain) : read_item_rows(file, table, columns);
  items.source = file.name;
  items.features = std::move(features);
  if (columns.id && options.id_column.empty()) settle_index(items);
  return items;
}

}  // namespace sca::io::detail
