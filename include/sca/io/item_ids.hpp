#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sca/io/detail/text/cells.hpp"
#include "sca/io/detail/text/name_index.hpp"
#include "sca/io/item_table.hpp"

namespace sca::io {

/// Finds the row of an item that a file names. It is made where a reader is called, from either
/// the items or a list of ids.
class ItemIds {
 public:
  ItemIds(const ItemTable& items) : items_(&items), rows_(items.rows()), by_text_(items.ids) {
    if (items.parts.empty()) {
      index(items.ids);
      return;
    }
    parts_ = {items.parts[0], items.parts[1]};
    numeric_ = parts_[0].numeric_ && parts_[1].numeric_;
    for (Index row = parts_[0].rows_; row < rows_ && !overlap_; ++row) {
      overlap_ = parts_[0].find(items.ids[row]).has_value();
    }
  }

  /// For items that have no table: each new id that the file names is added to `ids`.
  ItemIds(std::vector<std::string>& ids) : open_(&ids), by_text_(ids) { index(ids); }

  /// Null if there is no table.
  const ItemTable* items() const { return items_; }

  /// Whether every item is named by a number, so that no word can be an id.
  bool numeric() const { return items_ && numeric_; }

  /// "7", "07" and "7.0" are the same item, unless the table tells them apart.
  std::optional<Index> find(std::string_view id) const {
    if (!parts_.empty()) return find_in(false, id).or_else([&] { return find_in(true, id); });
    if (const auto row = by_text_.find(id)) return row;
    const auto number = detail::to_whole(id);
    if (!number || (open_ && !id.contains('.'))) return {};
    if (items_ && items_->ids.empty())
      return *number >= 0 && *number < rows_ ? number : std::nullopt;
    const auto plain = by_text_.find(std::to_string(*number));
    if (oddly_spelled_.count(*number) + plain.has_value() != 1) return {};
    return plain ? plain : oddly_spelled_.find(*number)->second;
  }

  /// Where two joined tables have ids in common, the `second` of a pair is from the second.
  std::optional<Index> find_or_add(std::string_view id, bool second = false) {
    if (overlap_) return find_in(second, id);
    if (const auto row = find(id); row || !open_ || id.empty()) return row;
    add(open_->emplace_back(detail::plain_spelling(id)));
    return std::ssize(*open_) - 1;
  }

  /// Says why `id` was not found, and what to do.
  std::string why_unknown(std::string_view id, bool second, const Messages& messages) const {
    using namespace detail;
    if (overlap_ && find(id)) {
      return joined("no item of ", parts_[second].items_->source, " has the id ", Quoted{id},
                    "; as the tables have ids in common, the first of each pair must be from ",
                    parts_[0].items_->source, ", so say which that is with ",
                    Advice{messages, "columns", "first=COLUMN,second=COLUMN"});
    }
    if (id.empty()) return "the cell is empty; name an item, or remove the row";
    if (!items_->ids.empty()) {
      return joined("no item of ", items_->source, " has the id ", Quoted{id},
                    "; its ids are like ", Quoted{items_->ids[0]},
                    is_whole(id) ? joined(", and for row numbers, give ",
                                          Advice{messages, "id_column", ids_from_zero})
                                 : "");
    }
    const bool one_past = to_whole(id) == rows_;
    return joined(Quoted{id}, " is not a row number from 0 to ", rows_ - 1, "; ",
                  one_past ? "if rows count from 1, give " : "to use ids, give ",
                  one_past ? Advice{messages, "id_column", ids_from_one}
                           : Advice{messages, "id_column", "COLUMN"},
                  " for ", items_->source);
  }

 private:
  std::optional<Index> find_in(bool second, std::string_view id) const {
    return parts_[second].find(id).transform(
        [&](Index row) { return second ? parts_[0].rows_ + row : row; });
  }

  void index(const std::vector<std::string>& ids) {
    for (const std::string& id : ids) add(id);
  }

  void add(const std::string& id) {
    const Index row = by_text_.add_next();
    const auto number = detail::to_whole(id);
    numeric_ = numeric_ && number;
    if (number && id != std::to_string(*number)) oddly_spelled_.emplace(*number, row);
  }

  const ItemTable* items_ = nullptr;
  std::vector<std::string>* open_ = nullptr;
  Index rows_ = 0;
  bool numeric_ = true;
  std::vector<ItemIds> parts_;  ///< Of two joined tables.
  bool overlap_ = false;
  detail::NameIndex by_text_;
  std::unordered_multimap<Index, Index> oddly_spelled_;  ///< Rows whose ids are like "07" or "7.0".
};

}  // namespace sca::io
