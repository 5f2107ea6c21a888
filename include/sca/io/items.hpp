#pragma once

#include <filesystem>

#include "sca/io/detail/array_formats.hpp"
#include "sca/io/detail/item_text.hpp"
#include "sca/io/detail/libsvm.hpp"
#include "sca/io/detail/matrix_market.hpp"
#include "sca/io/item_table.hpp"

namespace sca::io {
namespace detail {

inline ItemTable parse_items(File file, const ItemOptions& options) {
  const auto refuse_columns = [&](const char* format) {
    require(options.id_column.empty() && options.label_column.empty() &&
                options.ignored_columns.empty(),
            file.name, ": id, label and ignored columns are for text tables, but this is ", format);
  };
  if (const auto array = parse_array(file)) {
    refuse_columns("a binary array");
    ItemTable items;
    items.source = file.name;
    items.values = array_values(file, *array);
    return items;
  }
  prepare_text(file);
  if (is_matrix_market(file)) {
    refuse_columns("Matrix Market");
    return MatrixMarket(file).read();
  }
  if (is_libsvm(file)) {
    refuse_columns("LIBSVM");
    return parse_libsvm(file);
  }
  return parse_item_text(file, options);
}

}  // namespace detail

/// Reads one item per row from a text table, Matrix Market, .npy, IDX or LIBSVM file, gzipped or
/// not. The content decides the format, not the name.
inline ItemTable read_items(const std::filesystem::path& path, const ItemOptions& options = {}) {
  return detail::parse_items(detail::read_file(path), options);
}

}  // namespace sca::io
