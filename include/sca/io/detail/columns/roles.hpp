#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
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

/// The columns that a kind of file has, in their usual order. The ids come first, and a weight
/// follows a value.
struct Shape {
  std::vector<Role> roles;

  /// Sets of plain names for the ids, with commas between. A set counts only if all of it is there,
  /// as "target" or "item" alone could be anything. "-" leaves a role out.
  std::string_view schemes{};

  bool ids_only = false;  ///< The reader has no use for the other roles.

  /// The ids' columns in a file that starts with its number of rows.
  std::vector<Index> after_count_line{};

  CellTest is_known = [](std::string_view) { return false; };
  CellTest could_be_id = [](std::string_view cell) { return !is_fraction(cell); };
};

/// Gives the columns of a table their roles: as the options say, then by name, then by position
/// and content. It refuses if two readings remain.
class Roles {
 public:
  static constexpr Index none = -1;

  Roles(Table& table, Shape shape)
      : table_(table), shape_(std::move(shape)), reading_(shape_.roles.size(), open) {
    table.set_header(has_header());
    for (Index column = 0; column < table.width(); ++column) free_.push_back(column);
    take_given();
    take_named();
    take_counted();
    take_by_position();
    std::ranges::replace(reading_, open, none);
    // A weight with nothing to weigh is the value, as in "source,target,weight".
    const std::size_t value = value_role();
    if (value < size() && reading_[value] == none && table.options().columns.empty())
      std::swap(reading_[value], reading_[value + 1]);
    describe();
  }

  std::size_t size() const { return reading_.size(); }
  Index operator[](std::size_t role) const { return reading_[role]; }

  /// The `columns` option for this reading, with `role` moved to the column `handle`.
  std::string with(std::size_t role, std::string_view handle) const {
    Reading others = reading_;
    others[role] = open;
    std::ranges::replace(others, none, open);
    return joined(table_.advice(
        "columns", spelled(others) + "," + shape_.roles[role].name + "=" + std::string(handle)));
  }

 private:
  using Reading = std::vector<Index>;  ///< A column for each role.
  using Columns = std::vector<Index>;
  static constexpr Index open = -2;

  Column column(Index index) const { return {table_, index}; }

  void take(std::size_t role, Index index) {
    reading_[role] = index;
    std::erase(free_, index);
  }

  std::size_t value_role() const {
    return std::ranges::find(shape_.roles, Role::value, &Role::kind) - shape_.roles.begin();
  }

  void describe() const {
    std::string uses;
    Columns ignored(std::from_range, std::views::iota(Index{0}, table_.width()));
    for (std::size_t role = 0; role < size(); ++role) {
      const auto& [name, kind, aliases] = shape_.roles[role];
      require(reading_[role] != none || kind != Role::id, table_.place(table_.top()),
              "no column is left for the role ", Quoted{name}, ", as the table has ",
              table_.width(), "; add one, or name the separator with ",
              table_.advice("separator", "TEXT"));
      if (reading_[role] == none || (shape_.ids_only && kind != Role::id)) continue;
      append_to(uses, ", ", name + " is " + column(reading_[role]).description());
      std::erase(ignored, reading_[role]);
    }
    summarize(table_, uses, ignored);
  }

  void take_counted() {
    const Columns& order = shape_.after_count_line;
    if (!table_.has_count_line() || order.empty() || free_.size() != order.size() ||
        table_.width() != std::ssize(order))
      return;
    if (!column(order[1]).mostly(is_whole)) return;
    for (std::size_t role = 0; role < order.size(); ++role) take(role, order[role]);
    warn(table_.options().messages, table_.name(),
         ": the first line counts the rows, so this is read as OpenKE's format: ",
         table_.advice("columns", spelled(reading_)));
  }

  bool has_header() const {
    std::string_view given = table_.options().columns;
    while (!table_.header() && !given.empty()) {
      const std::string_view entry = take_until(given, ',');
      if (top_has(table_, trim(entry.substr(entry.find('=') + 1)))) return true;
    }
    std::string names(shape_.schemes);
    std::ranges::replace(names, ',', ' ');
    for (const Role& role : shape_.roles) names += ' ' + plain_name(role.name) + ' ' + role.aliases;
    const auto is_name = [&](std::string_view cell) {
      return cell.size() > 1 && (' ' + names + ' ').contains(' ' + plain_name(cell) + ' ');
    };
    if (const auto found = find_header(table_, is_name, shape_.is_known)) return *found;
    const auto& top = table_.top().cells;
    if (find_scheme(table_.top())) return true;
    if (std::ranges::any_of(top, is_name)) ask_for_header(table_, "one cell is a column's name");
    if (column(0).mostly(shape_.is_known)) ask_for_header(table_, "no cell is an item's id");
    return false;
  }

  void take_given() {
    std::string_view given = table_.options().columns;
    for (std::size_t role = 0; !given.empty(); ++role) {
      std::string_view entry = take_until(given, ',');
      if (entry.contains('=')) {
        const std::string_view name = trim(take_until(entry, '='));
        role = std::ranges::find(shape_.roles, name, &Role::name) - shape_.roles.begin();
      }
      std::string names;
      for (const Role& known : shape_.roles) append_to(names, ", ", known.name);
      require(role < size(), table_.name(), ": the columns are given as ",
              Quoted{table_.options().columns}, ", but the roles are ", names);
      entry = trim(entry);
      const Index index = entry == "none" && !table_.find(entry) ? none : table_.column(entry);
      require(index == none || !std::ranges::contains(reading_, index), table_.name(),
              ": the column ", Quoted{entry}, " is given two roles");
      take(role, index);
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
        const bool has_it = name == "-" || (taken >= 0 && plain_name(names[taken]) == name);
        found.push_back(has_it ? open : find(names, name).value_or(none));
      }
      if (!std::ranges::contains(found, none)) return found;
    }
    return {};
  }

  void take_named() {
    if (!table_.has_names()) return;
    const auto take_names = [&](const auto& names_of) {
      for (std::size_t role = 0; role < size(); ++role) {
        const std::string list = names_of(shape_.roles[role]);
        for (std::string_view names = list; reading_[role] == open && !names.empty();) {
          if (const auto found = find(table_.names(), take_word(names))) take(role, *found);
        }
      }
    };
    take_names([](const Role& role) { return plain_name(role.name); });
    const Reading scheme = find_scheme(table_.names()).value_or(Reading());
    for (std::size_t role = 0; role < scheme.size(); ++role) {
      if (reading_[role] == open) take(role, scheme[role]);
    }
    take_names([](const Role& role) { return role.aliases; });
  }

  bool fits(std::size_t role, Index index) const {
    const Column cells = column(index);
    if (shape_.roles[role].kind == Role::id) return cells.share(shape_.could_be_id) >= 0.5;
    const bool calendar = is_one_of(cells.name(), {"day", "month", "year", "hour"});
    if (table_.has_names() && (calendar || is_id_name(cells.name()) || cells.counts_rows()))
      return false;
    return !cells.nearly_all(is_time) &&
           cells.share([](auto cell) { return is_number(cell) || to_verdict(cell); }) >= 0.5;
  }

  /// Hands `columns` to the open roles from the left. Only under a header does a value pass over
  /// columns that do not fit it. Without one, it must come after the ids.
  Reading filled(Columns columns) const {
    Reading reading = reading_;
    for (std::size_t role = 0; role < size(); ++role) {
      const Role::Kind kind = shape_.roles[role].kind;
      const bool in_place =
          kind != Role::trailing || (table_.options().columns.empty() &&
                                     (!table_.has_names() || counting_run(table_.names()) > 0));
      if (reading[role] != open || kind == Role::named || !in_place) continue;
      const auto found = std::ranges::find_if(columns, [&](Index k) {
        if (kind == Role::id) return true;
        return kind == Role::value && table_.has_names() ? fits(role, k)
                                                         : k > std::ranges::max(reading);
      });
      reading[role] = found == columns.end() ? none : *found;
      std::erase(columns, reading[role]);
    }
    return reading;
  }

  /// Whether every column that was taken by position fits its role, and every id has one.
  bool is_sound(const Reading& reading) const {
    for (std::size_t role = 0; role < size(); ++role) {
      if (reading_[role] != open) continue;
      if (reading[role] >= 0 ? !fits(role, reading[role]) : shape_.roles[role].kind == Role::id)
        return false;
    }
    return true;
  }

  /// A column that is left over, but could have the role of the one before it.
  std::optional<Index> find_rival(const Reading& reading, const Columns& columns) const {
    std::optional<std::size_t> before;
    for (const Index k : columns) {
      const auto role = static_cast<std::size_t>(std::ranges::find(reading, k) - reading.begin());
      if (role < size()) before = role;
      if (role < size() || !before || (shape_.ids_only && shape_.roles[*before].kind != Role::id))
        continue;
      if (fits(*before, k)) return k;
    }
    return {};
  }

  /// Times, and the index of pandas, have a role only if the ids cannot do without them.
  void set_aside_times() {
    Index needed = 0;
    for (std::size_t role = 0; role < size(); ++role) {
      needed += reading_[role] == open && shape_.roles[role].kind == Role::id;
    }
    // Without a header, a long number in an id's place may well be an id.
    const Index first = table_.has_names() ? 0 : needed;
    for (Index k = std::ssize(free_) - 1; k >= first && std::ssize(free_) > needed; --k) {
      const Column cells = column(free_[k]);
      if (cells.holds_times() || cells.is_named(is_index_name)) free_.erase(free_.begin() + k);
    }
  }

  /// The only column of both yes and no is the label, even where it stands before the ids.
  void find_label(std::size_t role) {
    Columns labels;
    for (const Index k : free_) {
      const double yes = column(k).share([](auto cell) { return to_yes_no(cell) == true; });
      const double no = column(k).share([](auto cell) { return to_yes_no(cell) == false; });
      if (yes > 0 && no > 0 && yes + no > 0.9 && column(k).rows() >= Column::telling_rows / 2)
        labels.push_back(k);
    }
    if (labels.size() != 1) return;
    const Reading usual = filled(free_);
    const Columns all = free_;
    take(role, labels[0]);
    const Reading other = filled(free_);
    if (!is_sound(other)) {
      reading_[role] = open;
      free_ = all;
    } else if (usual[role] > labels[0] && column(usual[role]).is_graded()) {
      refuse_readings(other, usual);
    }
  }

  void take_by_position() {
    set_aside_times();
    const std::size_t value = value_role();
    const bool valued = value < size() && reading_[value] == open;
    if (valued && shape_.roles[value].name == "label") find_label(value);
    Reading reading = filled(free_);

    // A first column that numbers or dates the rows has pushed the others along, or is an id too.
    if (!free_.empty() && reading[0] == free_[0]) {
      const Column first = column(free_[0]);
      const Columns others(free_.begin() + 1, free_.end());
      const Reading shifted = filled(others);
      const bool graded = valued && reading[value] >= 0 && column(reading[value]).is_graded();
      if ((first.is_named(is_row_name) || first.counts_rows() || first.holds_times()) &&
          is_sound(shifted) && !(graded && shifted[value] < 0)) {
        const bool both = is_sound(reading) && !find_rival(reading, free_);
        if (both && !first.is_named(is_row_name)) refuse_readings(reading, shifted);
        reading = shifted;
        free_ = others;
      }
    }
    if (table_.has_names() && (find_rival(reading, free_) || !is_sound(reading))) {
      // Such as the names of the two tables that are being matched, or their text beside their ids.
      Columns fewer = free_;
      std::erase_if(fewer, [&](Index k) {
        return column(k).mostly(is_word) && !(valued && fits(value, k)) &&
               (column(k).distinct() == 1 || !fits(0, k));
      });
      if (is_sound(filled(fewer))) reading = filled(free_ = fewer);
    }
    if (const auto rival = find_rival(reading, free_)) {
      fail(table_.place(table_.top(), *rival),
           "the table has more columns than roles, so there is ",
           "more than one way to read it; name the columns, as in ",
           table_.advice("columns", spelled(reading)),
           value == 2 ? joined(", or if each row is about one id, give ",
                               table_.advice("columns", "matrix"), " or ",
                               table_.advice("columns", "lists"))
                      : "");
    }
    reading_ = reading;
  }

  std::string spelled(const Reading& reading) const {
    std::string text;
    for (std::size_t role = 0; role < size(); ++role) {
      const Index k = reading[role];
      if (k == open || (k == none && shape_.roles[role].kind != Role::value)) continue;
      append_to(text, ",",
                shape_.roles[role].name + '=' + (k == none ? "none" : column(k).handle()));
    }
    return text;
  }

  [[noreturn]] void refuse_readings(const Reading& one, const Reading& other) const {
    fail(table_.place(table_.top()), "there are two ways to read the columns; say which with ",
         table_.advice("columns", spelled(one)), " or ", table_.advice("columns", spelled(other)));
  }

  const Table& table_;
  Shape shape_;
  Reading reading_;
  Columns free_;
};

}  // namespace sca::io::detail
