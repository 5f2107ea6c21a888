#pragma once

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sca/io/detail/columns/item_columns.hpp"
#include "sca/io/detail/table/problems.hpp"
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
  std::vector<std::vector<std::string_view>> cells;  ///< By column, if no matrix takes them.
  std::vector<Index> lines;                          ///< Of the rows, if they have ids or `cells`.
  Index totals_line = 0;                             ///< Of the last row, if it looks like totals.
  Problems problems;
  std::optional<Row> ragged;
  bool overran = false;  ///< A quoted cell ran on into the next stretch.

  /// The features go to `out` as numbers, or without it to `cells`.
  void read(Index first_line, double* out) {
    if (!out) cells.resize(table_->width());
    Splitter splitter(Lines{text, first_line - 1}, table_->separator());
    const char* const end = text.data() + text.size();
    NumberText numbers(text, table_->decimal_mark());
    for (Row row; splitter.at() < end;) {
      const Splitter before = splitter;
      if (!out || !read_plain(splitter, numbers, row, out)) {
        splitter = before;
        if (!splitter.next_row(row, end) || !table_->is_data(row)) continue;
        if (!table_->fits(row)) return void(ragged = row);
        out ? read_any(row, out) : keep(row);
      }
      if (columns_->label) labels.push_back(to_label(row[*columns_->label]));
      if (columns_->id) ids.emplace_back(row[*columns_->id]);
      if (columns_->id || !out) lines.push_back(row.line);
      totals_line = totals_line_of(row);
      if (out) out += columns_->features.size();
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

  void keep(const Row& row) {
    for (const Index k : columns_->features) cells[k].push_back(row[k]);
    if (row.unquoted) unquoted_.push_back(row.unquoted);
  }

  const Table* table_;
  const ItemColumns* columns_;
  std::vector<decltype(Row::unquoted)> unquoted_;  ///< What some of `cells` view.
};

/// Reads stretches of about `size` bytes side by side, each into its own rows of any `values`, and
/// then closes the gaps. It gives nothing if a quoted cell lies across two stretches.
inline std::vector<ItemRows> read_stretches(const Table& table, const ItemColumns& columns,
                                            std::size_t size, int threads,
                                            RowMatrix<double>* values) {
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
  if (values) *values = allocate_matrix(table.name(), rows.back(), cols);
  sca::detail::parallel_for(count, threads, [&](Index k) {
    parts[k].read(lines[k], values ? values->row(rows[k]).data() : nullptr);
  });

  Index kept = 0;
  for (Index k = 0; k < count; kept += parts[k++].count) {
    if (parts[k].ragged) table.check_width(*parts[k].ragged);
    if (parts[k].overran) return {};
    if (!values || kept == rows[k]) continue;
    std::memmove(values->row(kept).data(), values->row(rows[k]).data(),
                 parts[k].count * cols * sizeof(double));
  }
  check_shape(table.name(), kept, cols);
  if (values) values->conservativeResize(kept, cols);
  return parts;
}

inline std::vector<ItemRows> read_rows(const Table& table, const ItemColumns& columns, int threads,
                                       RowMatrix<double>* values) {
  constexpr std::size_t stretch = 1 << 20;
  std::vector<ItemRows> parts = read_stretches(table, columns, stretch, threads, values);
  if (!parts.empty()) return parts;
  return read_stretches(table, columns, table.body().rest.size(), 1, values);
}

}  // namespace sca::io::detail
