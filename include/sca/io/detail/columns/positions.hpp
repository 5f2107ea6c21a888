#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <unordered_set>
#include <utility>

#include "sca/io/detail/columns/shape.hpp"

namespace sca::io::detail {

/// Gives the roles that no name has settled to the free columns. The usual order holds unless the
/// content speaks against it. Where it could mean either of two readings, this refuses.
class Positions {
 public:
  Positions(const Table& table, const Shape& shape, Reading named, Columns free)
      : table_(table),
        shape_(shape),
        named_(std::move(named)),
        free_(std::move(free)),
        value_(shape.value_role()) {}

  Reading settle() && {
    set_aside_times();
    if (is_open(value_)) place_value();
    set_aside_row_numbers();
    set_aside_text();
    const Reading reading = filled(free_);
    check_rivals(reading);
    check_order(reading);
    return reading;
  }

 private:
  Column column(Index k) const { return {table_, k}; }
  bool is_open(std::size_t role) const { return role < named_.size() && named_[role] == unsettled; }
  bool fits(std::size_t role, Index k) const { return shape_.fits(role, column(k)); }
  Columns free_but(Index k) const {
    Columns others = free_;
    std::erase(others, k);
    return others;
  }

  /// Hands `columns` to the open roles from the left. Only under a header does a value pass over
  /// columns that do not fit it. Without one, it must come after the ids.
  Reading filled(Columns columns, Reading reading = {}) const {
    if (reading.empty()) reading = named_;
    const bool unnamed = table_.options().columns.empty() &&
                         (!table_.has_names() || counting_run(table_.names()) > 0);
    for (std::size_t role = 0; role < reading.size(); ++role) {
      const Role::Kind kind = shape_.roles[role].kind;
      if (reading[role] != unsettled || kind == Role::named || (kind == Role::trailing && !unnamed))
        continue;
      const auto found = std::ranges::find_if(columns, [&](Index k) {
        if (kind == Role::id) return true;
        return kind == Role::value && table_.has_names() ? fits(role, k)
                                                         : k > std::ranges::max(reading);
      });
      reading[role] = found == columns.end() ? no_column : *found;
      std::erase(columns, reading[role]);
    }
    return reading;
  }

  /// Whether every column that was taken by position fits its role, and every id has one.
  bool is_sound(const Reading& reading) const {
    for (std::size_t role = 0; role < reading.size(); ++role) {
      if (is_open(role) && (reading[role] >= 0 ? !fits(role, reading[role]) : shape_.is_id(role)))
        return false;
    }
    return true;
  }

  /// A column that is left over, but could have the role of the one before it.
  std::optional<Index> find_rival(const Reading& reading) const {
    std::optional<std::size_t> before;
    for (const Index k : free_) {
      if (const auto found = std::ranges::find(reading, k); found != reading.end()) {
        before = found - reading.begin();
      } else if (before && fits(*before, k)) {
        // "book_id" is surely meant, unless it stands first, where the rows have their own ids.
        const Index holder = reading[*before];
        const bool sure =
            holder > 0 && column(holder).is_named(is_id_name) && !column(k).is_named(is_id_name);
        if (shape_.is_id(*before) ? !sure : !shape_.ids_only) return k;
      }
    }
    return {};
  }

  /// Times, and the index of pandas, have a role only if the ids cannot do without them.
  void set_aside_times() {
    Index needed = 0;
    for (std::size_t role = 0; role < named_.size(); ++role)
      needed += is_open(role) && shape_.is_id(role);
    // Without a header, a long number in an id's place may well be an id.
    const Index first = table_.has_names() ? 0 : needed;
    for (Index k = std::ssize(free_) - 1; k >= first && std::ssize(free_) > needed; --k) {
      const Column cells = column(free_[k]);
      if (cells.holds_times() || cells.is_named(is_index_name)) free_.erase(free_.begin() + k);
    }
  }

  /// The value may stand before the ids if it is the only column that is no ids, or for a label,
  /// the only one of both yes and no.
  void place_value() {
    const auto is_label = [&](const Column& cells) {
      return shape_.roles[value_].name == "label" && cells.is_indicator() && cells.distinct() > 1;
    };
    Columns found = free_;
    std::erase_if(
        found, [&](Index k) { return !fits(value_, k) || (fits(0, k) && !is_label(column(k))); });
    if (found.size() != 1 || column(0).rows() < Column::telling_rows / 2) return;
    Reading other = named_;
    other[value_] = found[0];
    other = filled(free_but(found[0]), other);
    const Reading usual = filled(free_);
    const auto is_id = [&](Index k) {
      return std::ranges::find(usual, k) - usual.begin() < static_cast<Index>(value_);
    };
    if (!is_sound(other) || (!is_id(found[0]) && !is_label(column(found[0])))) return;
    if (is_sound(usual) && usual[value_] > found[0] && column(usual[value_]).is_graded())
      refuse(other, usual);
    named_[value_] = found[0];
    free_ = free_but(found[0]);
  }

  /// A first column that numbers or dates the rows has pushed the others along, or is an id too.
  void set_aside_row_numbers() {
    const Reading usual = filled(free_);
    if (free_.empty() || usual[0] != free_[0]) return;
    const Column first = column(free_[0]);
    const Reading shifted = filled(free_but(free_[0]));
    const bool loses_grades = is_open(value_) && usual[value_] >= 0 &&
                              column(usual[value_]).is_graded() && shifted[value_] < 0;
    if (!is_sound(shifted) || loses_grades) return;
    if (!first.is_named(is_row_name)) {
      const bool rivalled = find_rival(usual).has_value();
      if (rivalled && first.is_named(is_id_name) && first.is_unique()) refuse(shifted, usual);
      if (!first.counts_rows() && !first.holds_times()) return;
      if (is_sound(usual) && !rivalled) refuse(usual, shifted);
    }
    free_.erase(free_.begin());
  }

  /// Such as the names of the two tables that are being matched, or their text beside their ids.
  void set_aside_text() {
    const Reading usual = filled(free_);
    if (!table_.has_names() || (is_sound(usual) && !find_rival(usual))) return;
    Columns fewer = free_;
    std::erase_if(fewer, [&](Index k) {
      return column(k).mostly(is_word) && !(is_open(value_) && fits(value_, k)) &&
             (column(k).distinct() == 1 || !fits(0, k));
    });
    if (is_sound(filled(fewer))) free_ = fewer;
  }

  void check_rivals(const Reading& reading) const {
    const auto rival = find_rival(reading);
    // One row for each id, with grades across, is a matrix that happens to be narrow.
    const bool wide = value_ == 2 && is_open(1) && is_open(2) && table_.header() == true &&
                      reading[1] >= 0 && reading[2] >= 0 && column(reading[0]).is_unique() &&
                      column(reading[1]).is_graded() && !column(reading[1]).is_named(is_id_name) &&
                      column(reading[2]).is_graded();
    if (!rival && !wide) return;
    fail(table_.place(table_.top(), rival.value_or(reading[1])),
         "there is more than one way to read the columns; name them, as in ",
         shape_.option(table_, reading),
         value_ == 2
             ? joined(", or if each row is about one id, give ",
                      table_.advice("columns", table_.header() == true ? "matrix" : "lists"))
             : "");
  }

  /// Signs that the last id and the column after it have changed places.
  void check_order(const Reading& reading) const {
    if (shape_.far_end == 0 || !is_open(1) || !is_open(2) || reading[2] < 0) return;
    const Column first = column(reading[0]), second = column(reading[1]),
                 third = column(reading[2]);
    if (first.rows() < Column::telling_rows) return;
    Reading swapped = reading;
    std::swap(swapped[1], swapped[2]);
    if (shape_.far_end == 2) {
      // Triples, in which the many "relations" are entities.
      std::unordered_set<std::string_view> heads;
      for (const Row& row : table_.sample()) heads.insert(row[reading[0]]);
      const auto is_head = [&](std::string_view cell) { return heads.contains(cell); };
      const bool few = 2 * third.distinct() < second.distinct();
      if (few &&
          (second.share(is_head) > 0.25 || (third.mostly(is_word) && third.share(is_head) == 0 &&
                                            8 * third.distinct() < second.distinct())))
        refuse(swapped, reading);
    } else if (third.share(shape_.is_known) == 1 && !third.is_graded() && !third.is_indicator()) {
      // Pairs, in which all three could be items.
      Reading shifted = reading;
      std::rotate(shifted.begin(), shifted.begin() + 1, shifted.begin() + 3);
      if (second.is_graded()) refuse(swapped, reading);
      if (!shape_.ids_only) return;
      warn(table_.options().messages, table_.name(), ": ", third.description(),
           " could name items too; if it does, give ", shape_.option(table_, shifted));
    }
  }

  [[noreturn]] void refuse(const Reading& one, const Reading& other) const {
    fail(table_.place(table_.top()), "there are two ways to read the columns; say which with ",
         shape_.option(table_, one), " or ", shape_.option(table_, other));
  }

  const Table& table_;
  const Shape& shape_;
  Reading named_;
  Columns free_;
  std::size_t value_;
};

}  // namespace sca::io::detail
