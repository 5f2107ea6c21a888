#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sca/io/detail/columns/item_columns.hpp"

namespace sca::io {

/// A table as its file has it, before any column has a meaning.
struct TextTable {
  std::vector<std::string> names;                 ///< Empty if there is no header.
  std::vector<std::vector<std::string>> columns;  ///< Cells without their quotes and padding.
  std::vector<Index> lines;                       ///< The line on which each row starts.
  char decimal_mark = '.';
};

namespace detail {

inline TextTable text_cells(const Table& table) {
  TextTable text{
      {}, std::vector<std::vector<std::string>>(table.width()), {}, table.decimal_mark()};
  for (Index k = 0; k < table.width() && table.has_names(); ++k)
    text.names.emplace_back(table.names()[k]);
  table.for_each([&](const Row& row) {
    table.check_width(row);
    text.lines.push_back(row.line);
    check_shape(table.name(), std::ssize(text.lines), table.width());
    for (Index k = 0; k < table.width(); ++k) text.columns[k].emplace_back(row[k]);
  });
  return text;
}

}  // namespace detail

/// Reads a text table or an ARFF file as columns of text. It finds the header as read_items does.
inline TextTable read_table(const std::filesystem::path& path, const TableOptions& options = {}) {
  detail::File file = detail::read_file(path);
  detail::Table table(file, options);
  table.set_header(detail::has_item_header(table, {}));
  return detail::text_cells(table);
}

}  // namespace sca::io
