#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sca/io/detail/text/cells.hpp"
#include "sca/io/item_table.hpp"

namespace sca::io {

/// Finds the row of an item that a file names. It is made where a reader is called, from either
/// the items or a list of ids.
class ItemIds {
 public:
  ItemIds(const ItemTable& items) : items_(&items), rows_(items.rows()) { index(items.ids); }

  /// For items that have no table: each new id that the file names is added to `ids`.
  ItemIds(std::vector<std::string>& ids) : open_(&ids) { index(ids); }

  /// Null if there is no table.
  const ItemTable* items() const { return items_; }

  /// Whether every item is named by a number, so that no word can be an id.
  bool numeric() const { return items_ && by_number_.size() == items_->ids.size(); }

  /// "7", "07" and "7.0" are the same item, unless the table tells them apart.
  std::optional<Index> find(std::string_view id) const {
    if (const auto found = by_text_.find(id); found != by_text_.end()) return found->second;
    const auto number = detail::to_whole(id);
    if (!number || (open_ && !id.contains('.'))) return {};
    if (items_ && items_->ids.empty())
      return *number >= 0 && *number < rows_ ? number : std::nullopt;
    if (by_number_.count(*number) != 1) return {};
    return by_number_.find(*number)->second;
  }

  std::optional<Index> find_or_add(std::string_view id) {
    if (const auto row = find(id); row || !open_ || id.empty()) return row;
    add(open_->emplace_back(detail::plain_spelling(id)));
    return std::ssize(*open_) - 1;
  }

  /// Says why `id` was not found, and what to do.
  std::string why_unknown(std::string_view id, const Messages& messages) const {
    using namespace detail;
    if (id.empty()) return "the cell is empty; name an item, or remove the row";
    if (!items_->ids.empty()) {
      return joined("no item of ", items_->source, " has the id ", Quoted{id},
                    "; its ids are like ", Quoted{items_->ids[0]});
    }
    const bool one_past = to_whole(id) == rows_;
    return joined(Quoted{id}, " is not a row number from 0 to ", rows_ - 1, "; ",
                  one_past ? "if rows count from 1, give " : "to use ids, give ",
                  one_past ? Advice{messages, "id_column", ids_from_one}
                           : Advice{messages, "id_column", "COLUMN"},
                  " for ", items_->source);
  }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  void index(const std::vector<std::string>& ids) {
    for (const std::string& id : ids) add(id);
  }

  void add(const std::string& id) {
    by_text_.emplace(id, count_);
    if (const auto number = detail::to_whole(id)) by_number_.emplace(*number, count_);
    ++count_;
  }

  const ItemTable* items_ = nullptr;
  std::vector<std::string>* open_ = nullptr;
  Index rows_ = 0;
  Index count_ = 0;
  std::unordered_map<std::string, Index, Hash, std::equal_to<>> by_text_;
  std::unordered_multimap<Index, Index> by_number_;
};

}  // namespace sca::io
