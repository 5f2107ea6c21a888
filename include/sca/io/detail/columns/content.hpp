#pragma once

#include <algorithm>
#include <concepts>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "sca/io/detail/columns/names.hpp"
#include "sca/io/detail/table/table.hpp"

namespace sca::io::detail {

/// What the sampled cells of a column say of it. Every answer is a vote, so that one odd cell does
/// not change it: that cell gets an error of its own when it is read.
class Column {
 public:
  /// With fewer rows than this, a pattern may be chance.
  static constexpr Index telling_rows = 8;

  Column(const Table& table, Index index) : table_(table), index_(index) {}

  std::string_view name() const { return table_.names()[index_]; }
  bool is_named(bool (*test)(std::string_view)) const { return table_.has_names() && test(name()); }

  /// What an option calls it: its name, if that is safe to type and means no other.
  std::string handle() const {
    const auto is_safe = [](char c) {
      return is_digit(c) || c == '_' || (lower(c) >= 'a' && lower(c) <= 'z');
    };
    const bool plain =
        is_word(name()) && std::ranges::all_of(name(), is_safe) && table_.find(name()) == index_;
    return plain ? std::string(name()) : std::to_string(index_ + 1);
  }

  std::string description() const {
    return name().empty() ? joined("column ", index_ + 1) : joined(Quoted{name()});
  }

  /// The share of the filled cells that pass `test`, or 0 if none is filled.
  double share(const std::predicate<std::string_view> auto& test) const {
    Index filled = 0, passed = 0;
    for (const Row& row : table_.sample()) {
      if (is_missing(row[index_])) continue;
      ++filled;
      passed += test(row[index_]);
    }
    return static_cast<double>(passed) / static_cast<double>(std::max<Index>(filled, 1));
  }
  bool mostly(const auto& test) const { return share(test) > 0.5; }
  bool nearly_all(const auto& test) const { return share(test) >= 0.85; }

  bool is_empty() const {
    return share([](auto) { return true; }) == 0;
  }

  Index rows() const { return std::ssize(table_.sample()); }

  Index distinct() const {
    std::unordered_set<std::string_view> cells;
    for (const Row& row : table_.sample()) cells.insert(row[index_]);
    return std::ssize(cells);
  }

  /// Whether nearly every row has a whole number or a word of its own.
  bool is_unique() const {
    return !mostly(is_fraction) && distinct() >= rows() - rows() / telling_rows;
  }

  /// Whether it has few different numbers, as ratings do and ids do not.
  bool is_graded() const {
    constexpr Index most_grades = 11;
    return mostly(is_number) && distinct() <= std::min(most_grades, rows() / 2);
  }

  /// Whether it says yes or no, as "has_id" would.
  bool is_indicator() const {
    return nearly_all([](auto cell) { return to_yes_no(cell).has_value(); });
  }

  /// Whether its numbers step by one from row to row, up or down.
  bool counts_rows() const {
    const auto rows = table_.head();
    Index steps = 0;
    for (std::size_t k = 1; k < rows.size(); ++k) {
      const auto before = to_whole(rows[k - 1][index_]);
      const auto now = to_whole(rows[k][index_]);
      if (before && now && std::abs(*now - *before) == 1) steps += *now - *before;
    }
    return std::ssize(rows) >= telling_rows && 4 * std::abs(steps) >= 3 * std::ssize(rows);
  }

  /// Whether its whole numbers rise from row to row, as ids do after some rows have been dropped.
  bool rises() const {
    const auto rows = table_.head();
    const auto falls = [&](const Row& before, const Row& now) {
      return to_whole(now[index_]) <= to_whole(before[index_]);
    };
    return std::ssize(rows) >= 4 * telling_rows &&
           std::ranges::adjacent_find(rows, falls) == rows.end();
  }

  /// A number as large as Unix time could be a population, so its name must not say otherwise.
  bool holds_times() const {
    return is_named(is_timestamp_name) || mostly(is_date) ||
           ((!table_.has_names() || hints_at_time(name())) && nearly_all(is_time));
  }

 private:
  const Table& table_;
  Index index_;
};

/// Says what each column was taken for. `uses` has the text for those that have a role.
inline void summarize(const Table& table, std::string uses, const std::vector<Index>& ignored) {
  constexpr std::size_t most_shown = 12;
  for (std::size_t k = 0; k < std::min(ignored.size(), most_shown); ++k) {
    uses += (k == 0 ? "; ignored: " : ", ") + Column(table, ignored[k]).description();
  }
  if (ignored.size() > most_shown) uses += joined(" and ", ignored.size() - most_shown, " more");
  const auto& summary = table.options().messages.summary;
  if (summary) summary(joined(table.name(), ": ", uses, "."));
}

}  // namespace sca::io::detail
