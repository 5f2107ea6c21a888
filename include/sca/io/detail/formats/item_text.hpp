#pragma once

#include <algorithm>
#include <cstring>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sca/io/detail/columns/item_columns.hpp"
#include "sca/io/detail/table/problems.hpp"
#include "sca/io/detail/text/name_index.hpp"
#include "sca/support/parallel.hpp"

namespace sca::io::detail {

/// Reads the rows of a table of items that start within one stretch of its text.
class ItemRows {
 public:
  ItemRows(const Table& table, const ItemColumns& columns, std::string_view stretch)
      : text(stretch), table_(&table), columns_(&columns) {}

  std::string_view text;
  Index count = 0;
  std::vector<std::string> ids, labels;
  std::vector<Index> id_lines;
  Index totals_line = 0;  ///< Of the last row, if it looks like totals.
  Problems problems;
  std::optional<Row> ragged;
  bool overran = false;  ///< A quoted cell ran on into the next stretch.

  void read(Index first_line, double* out) {
    Splitter splitter(Lines{text, first_line - 1}, table_->separator());
    const char* const end = text.data() + text.size();
    NumberText numbers(text, table_->decimal_mark());
    for (Row row; splitter.at() < end;) {
      const Splitter before = splitter;
      if (!read_plain(splitter, numbers, row, out)) {
        splitter = before;
        if (!splitter.next_row(row, end) || !table_->is_data(row)) continue;
        if (!table_->fits(row)) return void(ragged = row);
        read_any(row, out);
      }
      if (columns_->label) labels.push_back(to_label(row[*columns_->label]));
      if (columns_->id) {
        ids.emplace_back(row[*columns_->id]);
        id_lines.push_back(row.line);
      }
      totals_line = totals_line_of(row);
      out += columns_->features.size();
      ++count;
    }
    overran = splitter.at() > end;
  }

 private:
  /// The usual row, in one pass. It leaves in `row` only the cells that are not features.
  bool read_plain(Splitter& splitter, NumberText& numbers, Row& row, double* out) const {
    const Index width = table_->width();
    splitter.start_row(row);
    row.cells.resize(width);
    row.cells[0] = {};
    const Index* feature = columns_->features.data();
    const Index* const last = feature + columns_->features.size();
    for (Index k = 0; k < width; ++k) {
      if (splitter.row_ended()) return false;
      if (feature != last && *feature == k) {
        if (!splitter.take_number(numbers, *out++)) return false;
        ++feature;
      } else {
        row.cells[k] = splitter.take(row);
      }
    }
    return splitter.row_ended();
  }

  void read_any(const Row& row, double* out) {
    for (const Index k : columns_->features) {
      auto value = table_->number(row[k]);
      if (!value) value = to_boolean(row[k]);
      if (!value) problems.add_no_number(*table_, table_->place(row, k), row[k]);
      *out++ = value.value_or(0);
    }
  }

  const Table* table_;
  const ItemColumns* columns_;
};

/// Reads stretches of about `size` bytes side by side, each into its own rows of `values`, and then
/// closes the gaps. It gives nothing if a quoted cell lies across two stretches.
inline std::vector<ItemRows> read_stretches(const Table& table, const ItemColumns& columns,
                                            std::size_t size, int threads,
                                            RowMatrix<double>& values) {
  const Lines body = table.body();
  std::vector<ItemRows> parts;
  for (std::string_view text = body.rest; !text.empty();
       text.remove_prefix(parts.back().text.size())) {
    parts.emplace_back(table, columns,
                       text.substr(0, std::min(text.find('\n', size), text.size() - 1) + 1));
  }
  const Index count = std::ssize(parts);
  std::vector<Index> lines(count + 1, body.number + 1), rows(count + 1);
  sca::detail::parallel_for(count, threads,
                            [&](Index k) { lines[k + 1] = count_lines(parts[k].text); });
  for (Index k = 0; k < count; ++k) {
    // A row takes a line, and a byte for each column, so the file's size bounds the allocation.
    rows[k + 1] = rows[k] + std::min(lines[k + 1], 2 + std::ssize(parts[k].text) / table.width());
    lines[k + 1] += lines[k];
  }
  const Index cols = std::ssize(columns.features);
  values = allocate_matrix(table.name(), rows.back(), cols);
  sca::detail::parallel_for(count, threads,
                            [&](Index k) { parts[k].read(lines[k], values.row(rows[k]).data()); });

  Index kept = 0;
  for (Index k = 0; k < count; kept += parts[k++].count) {
    if (parts[k].ragged) table.check_width(*parts[k].ragged);
    if (parts[k].overran) return {};
    if (kept == rows[k]) continue;
    std::memmove(values.row(kept).data(), values.row(rows[k]).data(),
                 parts[k].count * cols * sizeof(double));
  }
  check_shape(table.name(), kept, cols);
  values.conservativeResize(kept, cols);
  return parts;
}

/// An index that pandas wrote names the items, unless it only repeats the row numbers.
inline void settle_index(const Table& table, ItemTable& items) {
  items.id_column.clear();
  bool in_order = true;
  for (Index row = 0; row < items.rows(); ++row) {
    const Index number = to_whole(items.ids[row]).value_or(-1);
    if (number < 0 || number >= items.rows()) return;
    in_order = in_order && number == row;
  }
  require(in_order, items.source, ", column 1: the index is the row numbers shuffled, so a pair ",
          "could mean either; say which with ", table.advice("id_column", "1"), " or ",
          table.advice("ignored_columns", "1"));
  items.ids.clear();
}

/// What would put the columns with problems right.
inline std::string item_remedy(const Table& table, const ItemColumns& columns,
                               const Problems& problems) {
  std::string handles;
  for (const auto& [k, problem] : problems.columns())
    append_to(handles, ",", Column(table, k).handle());
  const bool few = problems.columns().size() <= Problems::most_shown;
  const bool word_on_top =
      table.header() == false &&
      std::ranges::any_of(columns.features, [&](Index k) { return is_word(table.top()[k]); });
  return joined(
      "Correct those cells, or leave the columns out with ",
      table.advice("ignored_columns", few ? handles : "COLUMN"), ". A column of text may also be ",
      table.advice("id_column", "COLUMN"), " or ", table.advice("label_column", "COLUMN"), ".",
      word_on_top
          ? joined(" If the first row is a header, give ", table.advice("header", "yes"), ".")
          : "");
}

inline ItemTable parse_item_text(File& file, const ItemOptions& options,
                                 std::optional<Index> width) {
  Table table(file, {options.header, options.separator, {}, options.messages});
  table.set_header(has_item_header(table, options));
  const ItemColumns columns(table, options, width);
  ItemTable items;
  items.source = file.name;
  items.features = columns.feature_names();

  auto& values = items.values.emplace<RowMatrix<double>>();
  constexpr std::size_t stretch = 1 << 20;
  std::vector<ItemRows> parts = read_stretches(table, columns, stretch, options.threads, values);
  if (parts.empty()) parts = read_stretches(table, columns, file.bytes.size(), 1, values);

  Problems problems;
  std::vector<Index> id_lines;
  Index totals_line = 0;
  items.ids.reserve(columns.id ? values.rows() : 0);
  items.labels.reserve(columns.label ? values.rows() : 0);
  for (ItemRows& part : parts) {
    problems.merge(part.problems);
    items.ids.append_range(std::exchange(part.ids, {}) | std::views::as_rvalue);
    items.labels.append_range(std::exchange(part.labels, {}) | std::views::as_rvalue);
    id_lines.append_range(part.id_lines);
    if (part.count > 0) totals_line = part.totals_line;
  }
  NameIndex index(items.ids);
  for (Index row = 0; row < std::ssize(items.ids); ++row) {
    const Place place{file.name, id_lines[row], *columns.id + 1};
    const Index first = index.add_next();
    if (items.ids[row].empty()) {
      problems.add(place, "the id is empty");
    } else if (first != row) {
      problems.add(place, "the id ", Quoted{items.ids[row]}, " is also on line ", id_lines[first]);
    }
  }
  refuse_totals(file.name, totals_line);
  if (!problems.columns().empty())
    problems.raise_any(table.names(), item_remedy(table, columns, problems));

  if (columns.id) {
    const std::string_view name = table.names()[*columns.id];
    items.id_column =
        table.find(name) == columns.id ? std::string(name) : std::to_string(*columns.id + 1);
  }
  if (columns.id_is_index() && !table.find(options.id_column)) settle_index(table, items);
  return items;
}

}  // namespace sca::io::detail
