#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sca/io/detail/columns/label_table.hpp"
#include "sca/io/detail/formats/array_files.hpp"
#include "sca/io/detail/text/labels.hpp"

namespace sca::io {

struct LabelOptions {
  std::string column{};          ///< A name, or a position: "1" is the first and "-1" the last.
  std::optional<bool> header{};  ///< Whether the first row names the columns. Unset: find out.
  std::string separator{};       ///< As in TableOptions.
  Messages messages{};

  TableOptions table() const { return {header, separator, {}, messages}; }
};

namespace detail {

inline std::vector<std::string> text_labels(File& file, const ItemTable& items,
                                            const LabelOptions& options) {
  std::vector<std::string> labels(items.rows());
  if (const Table one(file, options.table());
      one.first_rows().size() == 1 && one.width() == items.rows()) {
    std::transform(one.top().cells.begin(), one.top().cells.begin() + one.width(), labels.begin(),
                   to_label);
    return labels;
  }
  const LabelTable source(file, items, options.table(), options.column);
  const Table& table = source.table();
  require(source.named() || !source.others().empty(), table.place(table.top()),
          "there are only ids; add a column of labels");
  require(source.named() || source.others().size() == 1, table.place(table.top()), "there are ",
          table.width(), " columns; say which holds the labels with ",
          table.advice("column", "COLUMN"), ", or for several labels an item, use ",
          table.advice("reader", "tags"));
  const Index column = source.named() ? *source.named() : source.others()[0];
  source.describe("label is " + Column(table, column).description(), {column});

  std::vector<Index> lines(items.rows());
  source.for_each([&](Index item, const Row& row) {
    table.check_width(row);
    const Index key = source.key().value_or(0);
    require(lines[item] == 0, table.place(row, key), Quoted{row[key]}, " is also on line ",
            lines[item], "; give each item one label, or use ", table.advice("reader", "tags"));
    lines[item] = row.line;
    labels[item] = to_label(row[column]);
  });
  return labels;
}

inline std::vector<std::string> parse_labels(File file, const ItemTable& items,
                                             const LabelOptions& options) {
  const auto array = parse_array(file);
  require(!array || options.column.empty(), file.name, ": only a text table has a label column");
  auto labels = array ? array_labels(file, *array) : text_labels(file, items, options);
  LabelTable::check_count(file.name, std::ssize(labels), items);
  clear_missing_labels(labels, file.name, options.messages);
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

/// Labels are taken as written, so a slip of the keyboard makes a class. This points out the signs.
inline void warn_of_odd_labels(const std::vector<std::string>& labels, const Messages& messages) {
  using namespace detail;
  std::map<std::string_view, Index> sizes;
  for (const std::string& label : labels) {
    if (!label.empty()) ++sizes[label];
  }
  const auto is_lone = [](const auto& entry) { return entry.second == 1; };
  // Where they name entities, many have one row.
  const bool few_lone =
      std::ranges::count_if(sizes, is_lone) <= std::max<Index>(5, std::ssize(sizes) / 10);
  if (const auto lone = std::ranges::find_if(sizes, is_lone); lone != sizes.end() && few_lone) {
    warn(messages, "only one item has the label ", Quoted{lone->first},
         " (such labels: ", std::ranges::count_if(sizes, is_lone), ")");
  }
  if (sizes.contains("-1") && sizes.contains("0") && sizes.contains("1")) {
    warn(messages, "\"-1\" is taken as a class of ", sizes["-1"],
         " items; if it marks those with no label, write NA");
  }
  const auto is_list = [](const auto& entry) {
    return entry.first.find_first_of("|;") != std::string::npos;
  };
  if (const auto list = std::ranges::find_if(sizes, is_list); list != sizes.end()) {
    warn(messages, Quoted{list->first}, " is taken as one label; if it lists several, use ",
         Advice{messages, "reader", "tags"});
  }
  std::map<std::string, std::string_view> spellings;
  for (const auto& [name, size] : sizes) {
    const auto [earlier, fresh] =
        spellings.emplace(lowered(name.substr(0, name.find_last_not_of('.') + 1)), name);
    if (!fresh)
      return warn(messages, Quoted{name}, " and ", Quoted{earlier->second},
                  " are taken as different labels");
  }
}

}  // namespace sca::io
