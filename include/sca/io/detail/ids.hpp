#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "sca/io/detail/text.hpp"
#include "sca/io/item_table.hpp"

namespace sca::io::detail {

/// Finds the row of an item that another file names.
class Ids {
 public:
  explicit Ids(const ItemTable& items) : items_(items), rows_(items.rows()) {
    for (Index row = 0; row < std::ssize(items.ids); ++row) {
      by_text_.emplace(items.ids[row], row);
      if (const auto number = to_whole(items.ids[row])) by_number_.emplace(*number, row);
    }
  }

  /// Whether every item is named by a number, so that no word can be an id.
  bool numeric() const { return by_number_.size() == items_.ids.size(); }

  /// "7", "07" and "7.0" are the same item, unless the table tells them apart.
  std::optional<Index> find(std::string_view id) const {
    if (const auto found = by_text_.find(id); found != by_text_.end()) return found->second;
    const auto number = to_whole(id);
    if (!number) return {};
    if (items_.ids.empty()) return *number >= 0 && *number < rows_ ? number : std::nullopt;
    if (by_number_.count(*number) != 1) return {};
    return by_number_.find(*number)->second;
  }

  std::int32_t at(const Place& place, std::string_view id) const {
    if (const auto row = find(id)) return static_cast<std::int32_t>(*row);
    require(!id.empty(), place, "the cell is empty; name an item, or remove the row");
    require(items_.ids.empty(), place, "no item of ", items_.source, " has the id ", Quoted{id},
            "; correct it, or remove the row");
    fail(place, Quoted{id}, " is not a row number from 0 to ", rows_ - 1,
         "; to use ids, give the id column of ", items_.source);
  }

 private:
  const ItemTable& items_;
  Index rows_;
  std::unordered_map<std::string_view, Index> by_text_;
  std::unordered_multimap<Index, Index> by_number_;
};

}  // namespace sca::io::detail
