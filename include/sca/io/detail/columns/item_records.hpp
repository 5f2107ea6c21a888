#pragma once

#include <array>
#include <concepts>
#include <string_view>
#include <utility>

#include "sca/io/detail/columns/records.hpp"
#include "sca/io/item_ids.hpp"

namespace sca::io::detail {

/// Records whose first `count` roles name items.
template <std::size_t count>
class ItemRecords : public Records {
 public:
  using Rows = std::array<Index, count>;

  /// `ids` must outlive the records.
  ItemRecords(File file, const TableOptions& options, Shape shape, ItemIds& ids)
      : Records(std::move(file), options, knowing(std::move(shape), ids), ids.items()), ids_(ids) {}

  /// Calls `visit` with the items' rows, for each record in which all are known.
  void for_each(const std::invocable<const Rows&> auto& visit) {
    Records::for_each([&] {
      Rows rows{};
      bool known = true;
      for (std::size_t role = 0; role < count; ++role) {
        const auto row = ids_.find_or_add((*this)[role], role > 0);
        if (!row) refuse(role, ids_.why_unknown((*this)[role], role > 0, messages()));
        known = known && row;
        rows[role] = row.value_or(0);
      }
      if (known) visit(rows);
    });
  }

 private:
  static Shape knowing(Shape shape, const ItemIds& ids) {
    if (!ids.items()) return shape;
    // Between two tables, the first of a pair is the item.
    if (count == 2 && !ids.items()->parts.empty()) shape.schemes = "item query,items queries";
    shape.is_known = [&ids](std::string_view cell) { return ids.find(cell).has_value(); };
    shape.could_be_id = shape.is_known;
    return shape;
  }

  ItemIds& ids_;
};

}  // namespace sca::io::detail
