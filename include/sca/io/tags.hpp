#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "sca/io/labels.hpp"

namespace sca::io {

/// Each item's tags, as sca::Tags takes them.
using TagLists = std::vector<std::vector<std::string>>;

namespace detail {

/// Takes "a|b", "a;b", "a, b" and Python's "['a', 'b']".
inline void add_tags(std::string_view cell, std::vector<std::string>& tags) {
  while (!cell.empty()) {
    std::string_view tag = cell.substr(0, cell.find_first_of("|;,"));
    cell.remove_prefix(std::min(tag.size() + 1, cell.size()));
    constexpr std::string_view wrapping = " \t[]'\"";
    tag.remove_prefix(std::min(tag.find_first_not_of(wrapping), tag.size()));
    tag = tag.substr(0, tag.find_last_not_of(wrapping) + 1);
    if (!is_missing(tag)) tags.push_back(to_label(tag));
  }
}

inline TagLists parse_tags(File file, const ItemTable& items, const LabelOptions& options) {
  const LabelTable source(file, items, options.table(), options.column);
  const Table& table = source.table();
  const auto is_indicator = [&](Index k) { return Column(table, k).is_indicator(); };
  const bool indicators = !source.named() && source.others().size() > 1 &&
                          std::ranges::all_of(source.others(), is_indicator);
  const bool several = !source.named() && table.header() == true && source.others().size() > 1;
  if (several && !indicators) {
    warn(options.messages, file.name, ": every column is taken as tags; to take one, give ",
         table.advice("column", "COLUMN"));
  }
  source.describe(source.named() ? "tags are " + Column(table, *source.named()).description()
                  : indicators   ? "each column marks one tag"
                                 : "every cell holds tags",
                  source.named() ? std::vector{*source.named()} : source.others());

  TagLists tags(items.rows());
  source.for_each([&](Index item, const Row& row) {
    // Tags in the last column may run on past it, if they hold the separator.
    const Index named = source.named().value_or(-1);
    if (indicators || (named >= 0 && named + 1 < table.width())) table.check_width(row);
    for (Index k = 0; k < row.used(); ++k) {
      if (named >= 0 ? k != named && k < table.width() : !source.is_other(k)) continue;
      if (!indicators) {
        add_tags(row[k], tags[item]);
        continue;
      }
      const auto marked = to_yes_no(row[k]);
      require(marked || row[k].empty(), table.place(row, k), "expected 1 or 0, but found ",
              Quoted{row[k]});
      if (marked == true)
        tags[item].push_back(table.has_names() ? std::string(table.names()[k])
                                               : std::to_string(k + 1));
    }
  });
  return tags;
}

}  // namespace detail

/// The tags in labels such as "a|b": those of a column of the items, or of multi-label LIBSVM.
inline TagLists split_tags(const std::vector<std::string>& labels) {
  TagLists tags(labels.size());
  for (std::size_t item = 0; item < labels.size(); ++item)
    detail::add_tags(labels[item], tags[item]);
  return tags;
}

/// Reads any number of tags per item. Rows find their items as in read_labels, but an id may come
/// again. A table of just 0 and 1 has a column for each tag.
inline TagLists read_tags(const std::filesystem::path& path, const ItemTable& items,
                          const LabelOptions& options = {}) {
  return detail::parse_tags(detail::read_file(path), items, options);
}

}  // namespace sca::io
