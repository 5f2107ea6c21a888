#pragma once

#include <concepts>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "sca/io/table_options.hpp"
#include "sca/table/table.hpp"

namespace sca::io {

// Values of `id_column` that name no column, but say where the ids come from.
inline constexpr std::string_view ids_from_zero = "(row number from 0)";
inline constexpr std::string_view ids_from_one = "(row number from 1)";
inline constexpr std::string_view ids_from_file = "(file of ids)";
inline constexpr std::string_view ids_from_features = "(feature name)";

/// The items of a file, one per row.
struct ItemTable {
  /// It is a Table unless every cell is a number.
  std::variant<RowMatrix<double>, SparseRows<double>, Table> values;
  std::vector<std::string> features;  ///< Empty if the file does not name its columns.
  std::vector<std::string> ids;       ///< Empty if items are named by row number.
  std::vector<std::string> labels;    ///< Empty if there are none; "" for an unlabelled item.
  std::string source;                 ///< The file's name, for messages.
  bool open_width = false;            ///< The format leaves out trailing columns of zeros.
  bool multi_label = false;           ///< Each label is a list of tags, for split_tags.
  std::string id_column{};            ///< The option that names another table's items in this way.
  std::vector<ItemTable> parts{};     ///< After join(), the two tables, without their columns.

  /// It refers to `values`.
  ItemView view() const {
    return std::visit([](const auto& matrix) -> ItemView { return matrix; }, values);
  }

  Index rows() const {
    return std::visit([](const auto& matrix) { return matrix.rows(); }, values);
  }
  Index cols() const { return view().cols(); }

  /// The rows of one of `parts`.
  ItemView view(int part) const {
    std::vector<Index> own(parts.at(part).rows());
    std::iota(own.begin(), own.end(), part == 0 ? 0 : parts[0].rows());
    return view().select(std::move(own));
  }

  /// The rows of a MatchedPair. Between two parts, the item then comes before the query.
  Edge rows_of(Index first, Index second) const {
    using sca::detail::edge_of;
    return parts.empty() ? edge_of(first, second) : edge_of(second, parts[0].rows() + first);
  }

  /// The other way: pairs or edges of rows, numbered as a MatchedPair is. Any within one part are
  /// left out.
  template <class List>
  List across(const List& pairs) const {
    if (parts.empty()) return pairs;
    List result;
    for (auto pair : pairs) {
      const auto [item, query] = sca::detail::unordered(pair.first, pair.second);
      pair.first = query - static_cast<std::int32_t>(parts[0].rows());
      pair.second = item;
      if (pair.first < 0 || item >= parts[0].rows()) continue;
      if constexpr (std::same_as<List, Pairs>) {
        result.add(pair);
      } else {
        result.push_back(pair);
      }
    }
    return result;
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

/// Columns, each with the kind that it is to be read as.
using KindList = std::vector<std::pair<std::string, FieldKind>>;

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

  /// Overrules what the cells suggest. A vector is a range of numbered columns, as in "e0..e383".
  KindList kinds{};

  /// Those of a model that was fitted on a table. read_queries sets them from its schema.
  std::vector<Field> fields{};
};

namespace detail {

inline std::vector<std::string> names_of(const sca::Table& table) {
  std::vector<std::string> names;
  names.reserve(table.fields());
  for (Index k = 0; k < table.fields(); ++k) names.push_back(table.name(k));
  return names;
}

}  // namespace detail

}  // namespace sca::io
