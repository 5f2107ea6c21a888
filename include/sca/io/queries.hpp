#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>

#include "sca/io/features.hpp"
#include "sca/io/items.hpp"

namespace sca::io {
namespace detail {

inline ItemTable parse_queries(File file, Index width, const ItemOptions& options) {
  const bool array = is_npy(file);
  ItemTable items = parse_items(std::move(file), options, width);
  if (array && items.cols() == 1 && items.rows() == width) {
    // An array of one axis is one query.
    std::get<RowMatrix<double>>(items.values).resize(1, width);
    items.ids.resize(!items.ids.empty());
  }
  match_features(items, width, options.features);
  return items;
}

inline ItemTable parse_queries(File file, const Schema& schema, ItemOptions options) {
  options.fields = schema.fields;
  options.features.clear();
  const auto is_column = [](const Field& field) { return field.kind != FieldKind::vector; };
  ItemTable items =
      parse_items(std::move(file), options, std::ranges::count_if(schema.fields, is_column));
  require(std::holds_alternative<sca::Table>(items.values), items.source,
          ": the model was fitted on a table with named columns, and this is a matrix; give a text "
          "table");
  return items;
}

}  // namespace detail

/// Reads items for a model of `width` features, and matches them to `options.features`. The id,
/// label and ignored columns may be absent, so the options of the training items can be used again.
inline ItemTable read_queries(const std::filesystem::path& path, Index width,
                              const ItemOptions& options = {}) {
  return detail::parse_queries(detail::read_file(path), width, options);
}

/// The same for a model that was fitted on a table, whose `encoder().schema()` this is.
inline ItemTable read_queries(const std::filesystem::path& path, const Schema& schema,
                              const ItemOptions& options = {}) {
  return detail::parse_queries(detail::read_file(path), schema, options);
}

}  // namespace sca::io
