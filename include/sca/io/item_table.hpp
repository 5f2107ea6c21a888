#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sca/io/table_options.hpp"
#include "sca/support/eigen.hpp"

namespace sca::io {

// Values of `id_column` that name no column, but say where the ids come from.
inline constexpr std::string_view ids_from_zero = "(row number from 0)";
inline constexpr std::string_view ids_from_one = "(row number from 1)";
inline constexpr std::string_view ids_from_file = "(file of ids)";
inline constexpr std::string_view ids_from_features = "(feature name)";

/// The items of a file, one per row.
struct ItemTable {
  std::variant<RowMatrix<double>, SparseRows<double>> values;
  std::vector<std::string> features;  ///< Empty if the file does not name its columns.
  std::vector<std::string> ids;       ///< Empty if items are named by row number.
  std::vector<std::string> labels;    ///< Empty if there are none; "" for an unlabelled item.
  std::string source;                 ///< The file's name, for messages.
  bool open_width = false;            ///< The format leaves out trailing columns of zeros.
  bool multi_label = false;           ///< Each label is a list of tags, for split_tags.
  std::string id_column{};            ///< The option that names another table's items in this way.

  Index rows() const {
    return std::visit([](const auto& matrix) { return matrix.rows(); }, values);
  }
  Index cols() const {
    return std::visit([](const auto& matrix) { return matrix.cols(); }, values);
  }

  /// What files of pairs call this row.
  std::string id(Index row) const { return ids.empty() ? std::to_string(row) : ids[row]; }
};

/// Items that are known only by their ids. Each has one feature of its own, with its name.
inline ItemTable featureless_items(const std::vector<std::string>& ids, const std::string& source) {
  ItemTable items{{}, ids, ids, {}, source};
  items.values.emplace<SparseRows<double>>(std::ssize(ids), std::ssize(ids)).setIdentity();
  items.id_column = ids_from_features;
  return items;
}

/// How to read a text table. A column is given by name, or by position: "1" is the first and "-1"
/// the last.
struct ItemOptions {
  std::string id_column{};
  std::string label_column{};
  std::vector<std::string> ignored_columns{};
  std::optional<bool> header{};  ///< Whether the first row names the columns. Unset: find out.

  /// A model's feature names. If the table has a header, its other columns are not read.
  std::vector<std::string> features{};

  int threads = 0;  ///< For large tables. 0 is all.

  std::vector<std::string>
      feature_columns{};    ///< Are features, though they look like ids or times.
  std::string separator{};  ///< As in TableOptions.
  Messages messages{};
};

}  // namespace sca::io
