#pragma once

#include <filesystem>
#include <string>
#include <utility>

#include "sca/io/features.hpp"
#include "sca/io/items.hpp"

namespace sca::io {
namespace detail {

/// Takes out of `options` the id, label and ignored columns that `file` does not have.
inline void drop_absent_columns(File& file, Index width, ItemOptions& options) {
  const auto drop_if = [&](const auto& absent) {
    if (absent(options.id_column)) options.id_column.clear();
    if (absent(options.label_column)) options.label_column.clear();
    std::erase_if(options.ignored_columns, absent);
  };
  const auto all = [](const std::string&) { return true; };
  if (parse_array(file)) return drop_if(all);
  prepare_text(file);
  if (is_matrix_market(file) || is_libsvm(file)) return drop_if(all);

  Table table(file);
  table.set_header(has_item_header(table, options));
  drop_if([&](const std::string& name) {
    return to_whole(name) ? table.width() == width : !table.find({name});
  });
  if (options.label_column == "-1" &&
      std::ssize(item_columns(table, options).features) == width - 1) {
    options.label_column.clear();
  }
}

inline ItemTable parse_queries(File file, Index width, ItemOptions options) {
  drop_absent_columns(file, width, options);
  ItemTable items = parse_items(std::move(file), options);
  match_features(items, width, options.features);
  return items;
}

}  // namespace detail

/// Reads items for a model of `width` features, and matches them to `options.features`. The id,
/// label and ignored columns may be absent, so the options of the training items can be used again.
inline ItemTable read_queries(const std::filesystem::path& path, Index width,
                              const ItemOptions& options = {}) {
  return detail::parse_queries(detail::read_file(path), width, options);
}

}  // namespace sca::io
