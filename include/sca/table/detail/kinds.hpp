#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "sca/data/schema.hpp"
#include "sca/table/detail/cells.hpp"

// Tells what kind of field a column of text is.
namespace sca::detail {

using CellSample = std::vector<std::string_view>;

/// Evenly spread cells that are not empty.
inline CellSample sample_cells(const std::vector<std::string>& cells) {
  constexpr std::size_t enough = 10000;
  CellSample sample;
  const std::size_t step = cells.size() / enough + 1;
  for (std::size_t row = 0, due = 0; row < cells.size(); ++row) {
    if (row < due || is_gap_in_numbers(trimmed(cells[row]))) continue;
    sample.push_back(trimmed(cells[row]));
    due = row + step;
  }
  return sample;
}

inline double share_of(const CellSample& cells, const std::predicate<std::string_view> auto& is) {
  return static_cast<double>(std::ranges::count_if(cells, is)) / static_cast<double>(cells.size());
}

inline double share_of_dates(const CellSample& cells, bool day_first) {
  return share_of(cells, [&](auto cell) { return parse_date(cell, day_first).has_value(); });
}

/// Where every date could be either, those with slashes have the month first.
inline bool has_day_first(const CellSample& cells) {
  const double lead = share_of_dates(cells, true) - share_of_dates(cells, false);
  return lead > 0 || (lead == 0 && !cells[0].contains('/'));
}

/// A column with a few stray words is still one of numbers, so that reading it names them. Numbers
/// with leading zeros or very many digits are codes, and so are whole ones among others like 12a.
inline bool holds_numbers(const CellSample& cells) {
  constexpr double nearly_all = 0.9;
  constexpr double some = 0.01;
  constexpr std::size_t phone_digits = 10;
  const auto is_number = [](std::string_view cell) { return parse_number(cell).has_value(); };
  if (share_of(cells, is_number) < nearly_all) return false;
  const auto is_code = [](std::string_view cell) {
    return std::ranges::all_of(cell, is_digit) &&
           (cell.size() >= phone_digits || (cell.size() > 2 && cell[0] == '0'));
  };
  const auto is_fraction = [&](std::string_view cell) {
    return cell.contains('.') && is_number(cell);
  };
  const auto is_mixed = [&](std::string_view cell) {
    return !is_number(cell) && std::ranges::any_of(cell, is_digit);
  };
  if (share_of(cells, is_fraction) > some) return true;
  return share_of(cells, is_code) < some && std::ranges::none_of(cells, is_mixed);
}

/// Tags are few, and come in many combinations. Commas part the words of addresses too.
inline bool holds_tags(const CellSample& cells, std::size_t distinct_cells) {
  constexpr double some = 0.1;
  constexpr std::size_t uses_of_a_tag = 5;
  if (share_of(cells, [](std::string_view cell) { return cell.contains('|'); }) > some) return true;
  std::unordered_set<std::string_view> tags;
  for (const std::string_view cell : cells) for_each_tag(cell, [&](auto tag) { tags.insert(tag); });
  const auto is_list = [](std::string_view cell) {
    return cell.contains(',') || cell.contains(';');
  };
  return share_of(cells, is_list) > some && share_of(cells, is_list) < 1 &&
         2 * tags.size() < distinct_cells && uses_of_a_tag * tags.size() < cells.size();
}

inline FieldKind infer_kind(const CellSample& cells) {
  // Dates may hold typing errors.
  constexpr double most = 0.7;
  // A category has a handful of values, or some dozens that are each used a few times.
  constexpr std::size_t handful = 6;
  constexpr std::size_t dozens = 60;
  constexpr std::size_t uses_of_a_value = 5;
  if (cells.empty()) return FieldKind::category;
  if (std::ranges::all_of(cells, [](auto cell) { return parse_flag(cell).has_value(); })) {
    return FieldKind::flag;
  }
  if (holds_numbers(cells)) return FieldKind::number;
  if (share_of_dates(cells, has_day_first(cells)) > most) return FieldKind::date;
  const std::size_t distinct = std::unordered_set(cells.begin(), cells.end()).size();
  if (holds_tags(cells, distinct)) return FieldKind::tags;
  const bool few = distinct <= handful
                       ? 2 * distinct <= cells.size()
                       : distinct <= std::min(dozens, cells.size() / uses_of_a_value);
  return few ? FieldKind::category : FieldKind::text;
}

}  // namespace sca::detail
