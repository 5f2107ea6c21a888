#pragma once

#include <algorithm>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

#include "sca/io/detail/columns/positions.hpp"

namespace sca::io::detail {

/// Gives the columns of a table their roles: as the options say, then by name, then by position
/// and content. It settles the header too.
class Roles {
 public:
  Roles(Table& table, Shape shape)
      : table_(table),
        shape_(std::move(shape)),
        reading_(shape_.roles.size(), unsettled),
        free_(all_columns()) {
    table.set_header(has_header());
    take_given();
    take_named();
    take_counted();
    reading_ = Positions(table, shape_, reading_, free_).settle();
    std::ranges::replace(reading_, unsettled, no_column);
    // A weight with nothing to weigh is the value, as in "source,target,weight".
    const std::size_t value = shape_.value_role();
    if (value < size() && reading_[value] == no_column && table.options().columns.empty()) {
      std::swap(reading_[value], reading_[value + 1]);
    }
    describe();
  }

  std::size_t size() const { return reading_.size(); }
  Index operator[](std::size_t role) const { return reading_[role]; }

  /// The `columns` option for this reading.
  std::string option() const { return shape_.option(table_, reading_); }

  /// The same, with `role` moved to the column `handle`.
  std::string with(std::size_t role, std::string_view handle) const {
    Reading others = reading_;
    others[role] = no_column;
    std::ranges::replace(others, no_column, unsettled);
    return joined(table_.advice("columns", joined(shape_.spelled(table_, others), ',',
                                                  shape_.roles[role].name, '=', handle)));
  }

 private:
  Column column(Index k) const { return {table_, k}; }
  Columns all_columns() const {
    return {std::from_range, std::views::iota(Index{0}, table_.width())};
  }

  void take(std::size_t role, Index k) {
    reading_[role] = k;
    std::erase(free_, k);
  }

  bool has_header() const {
    std::string_view given = table_.options().columns;
    while (!table_.header() && !given.empty()) {
      const std::string_view entry = take_until(given, ',');
      if (top_has(table_, trim(entry.substr(entry.find('=') + 1)))) return true;
    }
    std::string names = joined(' ', shape_.schemes, ' ');
    std::ranges::replace(names, ',', ' ');
    for (const Role& role : shape_.roles) names += plain_name(role.name) + ' ' + role.aliases + ' ';
    const auto is_name = [&](std::string_view cell) {
      return cell.size() > 1 && (names.contains(' ' + plain_name(cell) + ' ') || is_end_name(cell));
    };
    if (const auto found = find_header(table_, is_name, shape_.is_known)) return *found;
    if (find_scheme(table_.top()) || find_ends(table_.top())) return true;
    if (std::ranges::any_of(table_.top().cells, is_name))
      ask_for_header(table_, "one cell is a column's name");
    if (column(0).mostly(shape_.is_known)) ask_for_header(table_, "no cell is an item's id");
    return false;
  }

  void take_given() {
    std::string names;
    for (const Role& known : shape_.roles) append_to(names, ", ", known.name);
    std::string_view given = table_.options().columns;
    for (std::size_t role = 0; !given.empty(); ++role) {
      std::string_view entry = take_until(given, ',');
      if (entry.contains('=')) {
        const std::string_view name = trim(take_until(entry, '='));
        role = std::ranges::find(shape_.roles, name, &Role::name) - shape_.roles.begin();
      }
      require(role < size(), table_.name(), ": the columns are given as ",
              Quoted{table_.options().columns}, ", but the roles are ", names);
      entry = trim(entry);
      const Index k = entry == "none" && !table_.find(entry) ? no_column : table_.column(entry);
      require(k != no_column || !shape_.is_id(role), table_.name(), ": the role ",
              Quoted{shape_.roles[role].name}, " needs a column");
      require(k == no_column || !std::ranges::contains(reading_, k), table_.name(), ": the column ",
              Quoted{entry}, " is given two roles");
      take(role, k);
    }
  }

  /// The one free column with this plain name.
  std::optional<Index> find(const Row& names, std::string_view plain) const {
    const auto matches = [&](Index k) { return plain_name(names[k]) == plain; };
    const auto found = std::ranges::find_if(free_, matches);
    if (found == free_.end() || std::ranges::count_if(free_, matches) > 1) return {};
    return *found;
  }

  std::optional<Reading> find_scheme(const Row& names) const {
    for (std::string_view schemes = shape_.schemes; !schemes.empty();) {
      Reading found;
      for (std::string_view scheme = take_until(schemes, ','); !scheme.empty();) {
        const std::string_view name = take_word(scheme);
        const Index taken = reading_[found.size()];
        found.push_back(taken >= 0 && plain_name(names[taken]) == name
                            ? taken
                            : find(names, name).value_or(no_column));
      }
      if (!std::ranges::contains(found, no_column)) return found;
    }
    return {};
  }

  /// Two columns of ids whose names differ only in a side, as "ltable_id" and "rtable_id" do. Such
  /// pairs also hold attributes, so names for ids go first, and others need to have no rivals.
  std::optional<Reading> find_ends(const Row& names) const {
    constexpr std::size_t most_searched = 200;
    if (shape_.far_end == 0 || free_.size() > most_searched) return {};
    Columns ids = free_;
    std::erase_if(ids,
                  [&](Index k) { return !shape_.fits(0, column(k)) || column(k).is_indicator(); });
    std::optional<Reading> found;
    for (const Index one : ids) {
      for (const Index other : ids) {
        if (!are_two_sides(names[one], names[other])) continue;
        // Ids such as "node1" have the same start as their neighbours below.
        const std::string stem = words_of(names[one])[0];
        if (!table_.header() &&
            column(one).mostly([&](auto cell) { return lowered(cell).starts_with(stem); }))
          continue;
        const bool named = is_id_name(names[one]) || words_of(names[one]).size() == 1;
        const bool unrivalled = ids.size() < 4 || (one == ids[0] && other == ids[shape_.far_end]);
        if (!named && (found || !unrivalled)) continue;
        found = Reading(shape_.far_end + 1, unsettled);
        std::tie(found->front(), found->back()) = std::pair(one, other);
        if (named) return found;
      }
    }
    return found;
  }

  void take_named() {
    if (!table_.has_names()) return;
    const auto take_names = [&](const auto& names_of) {
      for (std::size_t role = 0; role < size(); ++role) {
        const std::string list = names_of(shape_.roles[role]);
        for (std::string_view names = list; reading_[role] == unsettled && !names.empty();) {
          if (const auto found = find(table_.names(), take_word(names))) take(role, *found);
        }
      }
    };
    const auto take_all = [&](const std::optional<Reading>& found) {
      for (std::size_t role = 0; found && role < found->size(); ++role) {
        if (reading_[role] == unsettled) take(role, (*found)[role]);
      }
    };
    take_names([](const Role& role) { return plain_name(role.name); });
    take_all(find_scheme(table_.names()));
    take_names([](const Role& role) { return role.aliases; });
    if (reading_[0] == unsettled && reading_[shape_.far_end] == unsettled)
      take_all(find_ends(table_.names()));
  }

  /// OpenKE writes the number of triples, and then head, tail and relation as numbers.
  void take_counted() {
    if (!table_.has_count_line() || shape_.far_end != 2 || table_.width() != 3 ||
        free_.size() != 3 || !column(1).mostly(is_whole))
      return;
    for (std::size_t role = 0; const Index k : {0, 2, 1}) take(role++, k);
    warn(table_.options().messages, table_.name(),
         ": the first line counts the rows, so this is read as OpenKE's format: ",
         shape_.option(table_, reading_));
  }

  void describe() const {
    std::string uses;
    Columns ignored = all_columns();
    for (std::size_t role = 0; role < size(); ++role) {
      const std::string& name = shape_.roles[role].name;
      require(reading_[role] != no_column || !shape_.is_id(role), table_.place(table_.top()),
              "no column is left for the role ", Quoted{name}, ", as the table has ",
              table_.width(), "; add one, or name the separator with ",
              table_.advice("separator", "TEXT"));
      if (reading_[role] == no_column || (shape_.ids_only && !shape_.is_id(role))) continue;
      append_to(uses, ", ", name + " is " + column(reading_[role]).description());
      std::erase(ignored, reading_[role]);
    }
    summarize(table_, uses, ignored);

    const std::size_t value = shape_.value_role();
    if (shape_.ids_only || !table_.options().columns.empty() ||
        (value < size() && reading_[value] >= 0))
      return;
    for (const Index k : ignored) {
      const Column cells = column(k);
      if (cells.rows() < Column::telling_rows || cells.distinct() != 2 || cells.holds_times() ||
          is_calendar_name(cells.name()))
        continue;
      return warn(table_.options().messages, table_.name(), ": ", cells.description(),
                  " has two values and may be a verdict, but it is ignored, so every row counts as "
                  "it stands");
    }
  }

  const Table& table_;
  Shape shape_;
  Reading reading_;
  Columns free_;
};

}  // namespace sca::io::detail
