#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "sca/io/detail/ids.hpp"
#include "sca/io/detail/table.hpp"

namespace sca::io::detail {

inline bool is_label_name(std::string_view cell) {
  return is_one_of(cell, {"label", "labels", "class", "target", "category"});
}

/// Blanks are part of a label such as "New York", unless each row starts with a word of its own.
inline Table label_table(const File& file, bool column_given) {
  Table table(file);
  if (table.separator() != ' ' || column_given) return table;
  std::unordered_set<std::string_view> starts{table.top()[0]};
  const auto fresh = [&](const Row& row) { return row.size() > 1 && starts.insert(row[0]).second; };
  return std::ranges::all_of(table.below(), fresh) ? table : Table(file, true);
}

/// In one column, only a gap and then a header tell a title from a label.
inline void skip_label_title(Table& table) {
  if (table.width() > 1 || table.below().empty()) return;
  const auto rows = table.below();
  const auto gap = std::ranges::find_if(rows, [](const Row& row) { return row.after_gap; });
  if (gap != rows.end() && is_label_name((*gap)[0])) return table.start_at(*gap);

  // CSV writers spell that gap "", which is also how an item has no label.
  const auto is_header = [](const Row& row) { return is_label_name(row[0]); };
  if (rows.size() > 1 && rows[0][0].empty() && !is_header(table.top()) && is_header(rows[1]) &&
      std::ranges::count_if(rows, is_header) == 1) {
    table.start_at(rows[1]);
  }
}

/// The first column in which most sampled rows name a different item each.
inline std::optional<Index> find_key_column(const Table& table, const Ids& ids) {
  if (table.width() == 1 && ids.numeric()) return {};  // Class numbers may equal ids by chance.
  for (Index column = 0; column < table.width(); ++column) {
    std::unordered_set<Index> rows;
    for (const Row& row : table.below()) {
      if (const auto found = ids.find(row[column])) rows.insert(*found);
    }
    if (2 * rows.size() > table.below().size()) return column;
  }
  return {};
}

/// Whether the top row names the columns. Labels are any text, so the evidence is that a header
/// names no item, does not come again as a label, and makes one row too many.
inline bool has_label_header(const Table& table, const ItemTable& items, const Ids& ids,
                             std::optional<Index> key) {
  const Row& top = table.top();
  if (table.top_has_index()) return true;
  if (key && ids.find(top[*key])) return false;

  Index rows = 0;
  bool gaps = false;
  bool repeats = false;
  bool numbers = true;
  const Index last = table.width() - 1;
  Lines lines = top.start;
  Row row;
  for (next_row(lines, table.separator(), row); next_row(lines, table.separator(), row); ++rows) {
    repeats = repeats || row[last] == top[last];
    numbers = numbers && (to_number(row[last]) || is_missing(row[last]));
    gaps = gaps || row.after_gap;
  }
  const bool word = !repeats && !to_number(top[last]) && !is_missing(top[last]);
  if (word && numbers && rows > 0) return true;
  if (!repeats && std::ranges::any_of(top.cells, is_label_name)) return true;
  if (key) {
    const bool named = is_one_of(top[*key], {"id", "name", "item"});
    require(
        word && (named || (ids.numeric() && !to_number(top[*key]))), table.place(top, *key),
        Quoted{top[*key]},
        " is not an item's id; if this is a header, name a column label, or set the header option");
    return true;
  }
  if (rows == items.rows()) {
    require(word, table.place(top), "there is one label more than the ", rows,
            " items; if this line is a header, set the header option");
    return true;
  }
  // A header and a blank line for an unlabelled item would also add up, and shift the labels.
  require(!word || rows + 1 != items.rows() || !gaps, table.place(top), Quoted{top[last]},
          " may be a header or a label; set the header option, and write \"\" ",
          "for an item with no label");
  return false;
}

inline Index find_label_column(const Table& table, std::optional<Index> key) {
  std::vector<Index> rest;
  for (Index column = table.has_index(); column < table.width(); ++column) {
    if (column != key.value_or(-1)) rest.push_back(column);
  }
  require(!rest.empty(), table.place(table.top()), "there are only ids; add a column of labels");
  if (rest.size() == 1) return rest[0];
  const auto named = table.find({"label"});
  if (!named) {
    fail(table.place(table.top()), "there are ", table.width(),
         " columns; say which holds the labels, or quote labels that hold a separator");
  }
  return *named;
}

}  // namespace sca::io::detail
