#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sca/io/detail/decimals.hpp"
#include "sca/io/detail/ids.hpp"
#include "sca/io/detail/table.hpp"

namespace sca::io::detail {

/// Usual names for the two ends of a pair.
inline constexpr auto end_names =
    std::to_array<std::array<std::string_view, 2>>({{"first", "second"},
                                                    {"source", "target"},
                                                    {"from", "to"},
                                                    {"src", "dst"},
                                                    {"left", "right"},
                                                    {"id1", "id2"},
                                                    {"id_1", "id_2"},
                                                    {"id_a", "id_b"},
                                                    {"item1", "item2"},
                                                    {"item_a", "item_b"},
                                                    {"node1", "node2"},
                                                    {"a", "b"},
                                                    {"i", "j"},
                                                    {"u", "v"}});

inline std::optional<bool> to_similar(std::string_view cell) {
  if (const auto number = to_decimal(cell)) {
    if (*number == 1 || *number == 0 || *number == -1) return *number == 1;
  }
  if (is_one_of(cell, {"true", "yes", "similar"})) return true;
  if (is_one_of(cell, {"false", "no", "dissimilar"})) return false;
  return {};
}

/// The header that pandas gives unnamed columns. As data, its label would be 2.
inline bool is_numbered_header(const Table& table) {
  const Row& top = table.top();
  const Index start = table.top_has_index();
  for (Index column = start; column < table.width(); ++column) {
    if (top[column] != std::to_string(column - start)) return false;
  }
  return start > 0 || (table.width() > 2 && std::ranges::all_of(table.below(), [](const Row& row) {
                         return to_similar(row[2]).has_value();
                       }));
}

/// Whether the top row of a table of pairs names its columns. A row of two unknown ids must not be
/// dropped as a header, so words alone are not enough where the ids are words too.
inline bool has_pair_header(const Table& table, const Ids& ids) {
  const Row& top = table.top();
  if (is_numbered_header(table)) return true;
  if (table.top_has("label") && !ids.find("label")) return true;
  const auto is_item = [&](std::string_view cell) { return ids.find(cell) || to_number(cell); };
  const auto is_label = [](auto cell) { return to_similar(cell) && !same_word(cell, "similar"); };
  if (is_item(top[0]) || is_item(top[1]) || is_label(top[2])) return false;

  if (ids.numeric() || table.top_has_index()) return true;
  for (const auto& [first, second] : end_names) {
    if (table.top_has(first) && table.top_has(second)) return true;
  }
  if (!to_similar(top[2]) && !table.below().empty() && to_similar(table.below()[0][2])) return true;
  fail(table.place(top, 0), "neither ", Quoted{top[0]}, " nor ", Quoted{top[1]},
       " is an item's id; for a header, name them first and second, or set the header option");
}

/// Hands out the columns of a table of pairs: by name where the header allows, else from the left.
class PairColumns {
 public:
  explicit PairColumns(const Table& table) : table_(table), free_(table.width(), true) {
    if (table.has_index()) free_[0] = false;
    for (const auto& [first_name, second_name] : end_names) {
      if (!table.find({first_name}) || !table.find({second_name})) continue;
      first = named({first_name});
      second = named({second_name});
      break;
    }
    label = named({"label", "similar"});
    weight = named({"weight", "weights"});
    if (!first) first = next();
    if (!second) second = next();
    if (!label) label = next();
    if (!weight && (!table.has_names() || table.names()[table.width() - 1] == "3")) weight = next();
  }

  /// A spare column of numbers may be a weight, or may have pushed the ends out of place.
  void refuse_spare_numbers(const Row& row) const {
    for (Index column = 0; column < table_.width(); ++column) {
      require(!free_[column] || !to_decimal(row[column]), table_.place(row, column),
              "these numbers have no clear role; keep only the columns first, second, label and ",
              "weight, under those names");
    }
  }

  std::optional<Index> first, second, label, weight;

 private:
  std::optional<Index> named(std::initializer_list<std::string_view> names) {
    const auto column = table_.find(names);
    if (column) free_[*column] = false;
    return column;
  }

  std::optional<Index> next() {
    const auto found = std::find(free_.begin(), free_.end(), true);
    if (found == free_.end()) return {};
    *found = false;
    return found - free_.begin();
  }

  const Table& table_;
  std::vector<bool> free_;
};

}  // namespace sca::io::detail
