#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <unordered_set>

#include "sca/io/detail/formats/item_text.hpp"
#include "sca/io/detail/formats/libsvm.hpp"
#include "sca/io/detail/formats/matrix_market.hpp"
#include "sca/io/detail/formats/npz.hpp"
#include "sca/io/detail/text/labels.hpp"
#include "sca/io/item_table.hpp"

namespace sca::io {
namespace detail {

/// The items of any format that is not a text table.
inline std::optional<ItemTable> parse_matrix(File& file) {
  if (is_zip(file.bytes)) return Npz(file).read();
  if (const auto array = parse_array(file))
    return ItemTable{array_values(file, *array), {}, {}, {}, file.name};
  prepare_text(file);
  if (is_matrix_market(file)) return MatrixMarket(file).read();
  if (is_libsvm(file)) return parse_libsvm(file);
  return {};
}

/// With the `width` of a model, the options may name columns that the file lacks.
inline ItemTable parse_items(File file, const ItemOptions& options,
                             std::optional<Index> width = {}) {
  std::optional<ItemTable> matrix = parse_matrix(file);
  require(
      !matrix || width ||
          ((options.id_column.empty() || counts_rows(options)) && options.label_column.empty() &&
           options.ignored_columns.empty() && options.kinds.empty()),
      file.name,
      ": id, label and ignored columns and kinds are for text tables, and this is not one; ",
      "give ids and labels in files of their own");
  if (matrix) {
    check_shape(file.name, matrix->rows(), matrix->cols());
    const std::unordered_set<std::string_view> distinct(matrix->ids.begin(), matrix->ids.end());
    require(distinct.size() == matrix->ids.size(), file.name,
            ": two items have the same id; give each its own");
  }
  ItemTable items = matrix ? std::move(*matrix) : parse_item_text(file, options, width);
  clear_missing_labels(items.labels, file.name, options.messages);
  if (counts_rows(options)) items.id_column = options.id_column;
  if (options.id_column == ids_from_one) {
    items.ids.resize(items.rows());
    for (Index row = 0; row < items.rows(); ++row) items.ids[row] = std::to_string(row + 1);
  }
  return items;
}

}  // namespace detail

/// Reads one item per row from a text table or any format of docs/files.md, gzipped or not. The
/// content decides the format, not the name.
inline ItemTable read_items(const std::filesystem::path& path, const ItemOptions& options = {}) {
  return detail::parse_items(detail::read_file(path), options);
}

}  // namespace sca::io
