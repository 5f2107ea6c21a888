#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sca/io/detail/columns/header.hpp"

namespace sca::io::detail {

/// What a column can be for.
struct Role {
  enum Kind : std::uint8_t {
    id,        ///< Names an item or an entity, and must be there.
    value,     ///< A number or a verdict. Any column of those may be it.
    trailing,  ///< A number. Under a header, it must be named.
    named,     ///< Is only ever taken by name.
  };

  std::string name;
  Kind kind = id;
  std::string aliases{};  ///< Other plain names, with blanks between, the best first.
};

using Columns = std::vector<Index>;

/// A column for each role, or one of these two.
using Reading = std::vector<Index>;
inline constexpr Index no_column = -1, unsettled = -2;

/// The columns that a kind of file has, in their usual order. The ids come first, and a weight
/// follows a value.
struct Shape {
  std::vector<Role> roles;

  /// Sets of plain names for the ids, with commas between. A set counts only if all of it is there,
  /// as "a" or "item" alone could be anything.
  std::string_view schemes{};

  /// The role that is the other end of a link from the first, or 0 if there is none.
  std::size_t far_end = 0;

  bool ids_only = false;  ///< The reader has no use for the other roles.

  CellTest is_known = [](std::string_view) { return false; };
  CellTest could_be_id = [](std::string_view cell) { return !is_fraction(cell); };

  bool is_id(std::size_t role) const { return roles[role].kind == Role::id; }

  /// Past the last role if there is none.
  std::size_t value_role() const {
    return std::ranges::find(roles, Role::value, &Role::kind) - roles.begin();
  }

  /// Whether the content of a column, and its name if it has one, allow it this role.
  bool fits(std::size_t role, const Column& cells) const {
    if (is_id(role)) return cells.share(could_be_id) >= 0.5;
    const bool calendar = is_calendar_name(cells.name());
    if (!cells.name().empty() && (calendar || is_id_name(cells.name()) || cells.counts_rows()))
      return false;
    return !cells.nearly_all(is_time) &&
           cells.share([](auto cell) { return is_number(cell) || to_verdict(cell); }) >= 0.5;
  }

  /// The value of the option `columns` that gives this reading.
  std::string spelled(const Table& table, const Reading& reading) const {
    std::string text;
    for (std::size_t role = 0; role < roles.size(); ++role) {
      const Index k = reading[role];
      if (k == unsettled || (k == no_column && role != value_role())) continue;
      append_to(text, ",",
                roles[role].name + '=' + (k == no_column ? "none" : Column(table, k).handle()));
    }
    return text;
  }

  std::string option(const Table& table, const Reading& reading) const {
    return joined(table.advice("columns", spelled(table, reading)));
  }
};

}  // namespace sca::io::detail
