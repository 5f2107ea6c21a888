#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "sca/io/detail/table.hpp"
#include "sca/io/item_table.hpp"

namespace sca::io::detail {

/// What each column of a table of items is for.
struct ItemColumns {
  std::optional<Index> id;
  std::optional<Index> label;
  std::vector<Index> features;
};

inline ItemColumns item_columns(const Table& table, const ItemOptions& options) {
  ItemColumns columns;
  std::unordered_set<Index> taken;
  for (const auto& name : options.ignored_columns) taken.insert(table.column(name));
  const auto take = [&](Index column) { return *taken.insert(column).first; };
  if (!options.label_column.empty()) columns.label = take(table.column(options.label_column));
  if (!options.id_column.empty()) columns.id = take(table.column(options.id_column));
  if (table.has_index() && taken.insert(0).second && !columns.id) columns.id = 0;
  for (Index column = 0; column < table.width(); ++column) {
    if (!taken.contains(column)) columns.features.push_back(column);
  }

  std::unordered_set<std::string> wanted;
  for (const auto& name : options.features) wanted.insert(lowered(name));
  const auto unwanted = [&](Index column) {
    return !wanted.contains(lowered(std::string(table.names()[column])));
  };
  // With no name in common, match_features gives the better message.
  if (!std::ranges::all_of(columns.features, unwanted)) std::erase_if(columns.features, unwanted);
  return columns;
}

inline std::vector<std::string> feature_names(const Table& table, const ItemColumns& columns) {
  if (!table.has_names()) return {};
  std::vector<std::string> names;
  std::unordered_set<std::string_view> seen;
  for (const Index column : columns.features) {
    const std::string_view name = table.names()[column];
    const Place place = table.place(table.names(), column);
    require(!name.empty(), place, "the column has no name; name it, or ignore it");
    require(seen.insert(name).second, place, "a second column is named ", Quoted{name},
            "; rename one");
    require(!same_word(name, "id"), place, Quoted{name},
            " would be used as a feature; make it the id column, ignore it, or rename it");
    names.emplace_back(name);
  }
  return names;
}

inline bool is_total(std::string_view cell) {
  return is_one_of(cell, {"total", "totals", "grand total"});
}

}  // namespace sca::io::detail
