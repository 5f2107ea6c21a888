#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sca/io/detail/array_formats.hpp"
#include "sca/io/detail/label_columns.hpp"
#include "sca/io/item_table.hpp"

namespace sca::io {

struct LabelOptions {
  std::string column{};          ///< A name, or a position: "1" is the first and "-1" the last.
  std::optional<bool> header{};  ///< Whether the first row names the columns. Unset: find out.
};

namespace detail {

inline std::vector<std::string> labels_by_id(const Table& table, const Ids& ids, Index items,
                                             Index key, Index column) {
  std::vector<std::string> labels(items);
  std::vector<Index> lines(items);
  Index count = 0;
  bool row_numbers = table.has_index() && key == 0;
  bool moved = false;
  table.for_each([&](const Row& row) {
    const Index item = ids.at(table.place(row, key), row[key]);
    require(lines[item] == 0, table.place(row, key), Quoted{row[key]}, " is also on line ",
            lines[item], "; give each item one label");
    lines[item] = row.line;
    labels[item] = to_label(row[column]);
    row_numbers = row_numbers && to_whole(row[key]) == count;
    moved = moved || item != count;
    ++count;
  });
  require(!row_numbers || !moved, table.place(table.top(), 0),
          "the index may hold ids or row numbers; name it if it holds ids, or remove it");
  return labels;
}

inline std::vector<std::string> text_labels(File& file, const ItemTable& items,
                                            const LabelOptions& options) {
  prepare_text(file);
  Table table = label_table(file, !options.column.empty());
  skip_label_title(table);
  const Ids ids(items);
  std::optional<Index> key;
  if (!items.ids.empty()) key = find_key_column(table, ids);
  table.set_header(options.header
                       ? *options.header
                       : table.top_has(options.column) || has_label_header(table, items, ids, key));
  const Index column =
      options.column.empty() ? find_label_column(table, key) : table.column(options.column);
  if (key) return labels_by_id(table, ids, items.rows(), *key, column);

  std::vector<std::string> labels;
  table.for_each([&](const Row& row) {
    check_shape(file, std::ssize(labels) + 1, 1);
    labels.push_back(to_label(row[column]));
  });
  return labels;
}

inline std::vector<std::string> parse_labels(File file, const ItemTable& items,
                                             const LabelOptions& options) {
  const auto array = parse_array(file);
  require(!array || options.column.empty(), file.name, ": only a text table has a label column");
  auto labels = array ? array_labels(file, *array) : text_labels(file, items, options);
  require(std::ssize(labels) == items.rows(), file.name, ": there are ", labels.size(),
          " labels for the ", items.rows(), " items of ", items.source,
          "; give one each, and write \"\" for an item with no label");
  return labels;
}

}  // namespace detail

/// Reads one label per item from a text table, .npy or IDX file; "" stands for no label. Labels are
/// matched by id if both tables have ids, and otherwise taken in order.
inline std::vector<std::string> read_labels(const std::filesystem::path& path,
                                            const ItemTable& items,
                                            const LabelOptions& options = {}) {
  return detail::parse_labels(detail::read_file(path), items, options);
}

}  // namespace sca::io
