#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "sca/table/detail/text.hpp"

// What the text of one cell means.
namespace sca::detail {

inline std::string_view trimmed(std::string_view text) {
  const auto is_blank = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

inline bool is_among(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) {
    return std::ranges::equal(text, word, {}, ascii_lower);
  });
}

inline bool is_gap(std::string_view text) {
  return text.size() <= 4 &&
         is_among(text, {"", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "?", "-"});
}

/// These are gaps among numbers and in text, but may well be categories.
inline bool is_gap_in_numbers(std::string_view text) {
  return is_gap(text) || (text.size() <= 7 && is_among(text, {"none", "unknown", "missing", "."}));
}

inline std::optional<double> parse_flag(std::string_view text) {
  if (is_among(text, {"true", "yes", "t", "y", "1", "1.0"})) return 1;
  if (is_among(text, {"false", "no", "f", "n", "0", "0.0"})) return 0;
  return {};
}

/// The text without a currency or a percent sign at either end.
inline std::string_view without_unit(std::string_view text) {
  if (text.empty() || (is_digit(text.front()) && is_digit(text.back()))) return text;
  for (const std::string_view sign :
       {"US$", "R$",  "$",   "€",   "£",   "¥",   "₹",   "₩",   "₽",
        "₺",   "₪",   "₫",   "฿",   "zł",  "kr",  "%",   "USD", "EUR",
        "GBP", "JPY", "CNY", "INR", "CHF", "CAD", "AUD", "BRL", "SEK"}) {
    if (text.starts_with(sign)) return trimmed(text.substr(sign.size()));
    if (text.ends_with(sign)) return trimmed(text.substr(0, text.size() - sign.size()));
  }
  return text;
}

/// As in 52,99 €. Without a unit, 52,99 might be a list.
inline bool is_price_with_comma(std::string_view text) {
  const std::string_view amount = without_unit(text);
  const std::size_t after = amount.size() - std::min(amount.rfind(','), amount.size());
  return amount.size() < text.size() && (after == 2 || after == 3);
}

inline std::optional<double> parse_signed(std::string_view text) {
  std::string swapped;
  if (is_price_with_comma(text)) {
    for (const char c : text) swapped += c == ',' ? '.' : c == '.' ? ',' : c;
    text = swapped;
  }
  text = without_unit(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  std::string plain;
  if (text.contains(',')) {
    const std::size_t point = std::min(text.find('.'), text.size());
    for (std::size_t at = 0; at < text.size(); ++at) {
      const bool due = at > 0 && at < point && (point - at) % 4 == 0 && is_digit(text[at - 1]);
      if ((text[at] == ',') != due) return {};
      if (!due) plain += text[at];
    }
    text = plain;
  }
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end() || !std::isfinite(value)) return {};
  return value;
}

/// It allows a currency or a percent sign, commas between thousands, and the negatives of
/// typesetters and accountants: −5, (5) and 5-.
inline std::optional<double> parse_number(std::string_view text) {
  constexpr std::string_view minus = "−";
  std::string_view size = text;
  if (text.starts_with(minus)) {
    size.remove_prefix(minus.size());
  } else if (text.starts_with('(') && text.ends_with(')')) {
    size = text.substr(1, text.size() - 2);
  } else if (text.ends_with('-') || text.starts_with("-$")) {
    size = text.substr(text.starts_with('-'), text.size() - 1);
  }
  const std::optional<double> value = parse_signed(size);
  if (size.size() == text.size() || !value) return value;
  return std::signbit(*value) ? std::nullopt : std::optional(-*value);
}

/// 1 Feb 2003, 01-Feb-2003 or February 1, 2003 as 2003-2-1, and any other text as nothing.
inline std::string date_in_figures(std::string_view text) {
  constexpr std::string_view months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
  if (text.size() > sizeof "September 30, 2003") return {};
  std::string_view year, day;
  std::ptrdiff_t month = 0, words = 0;
  for_each_part(
      text, [](char c) { return is_mark(c) || c == ',' || c == '/'; },
      [&](std::string_view word) {
        const auto* const named = std::ranges::find_if(months, [&](std::string_view name) {
          return word.size() >= 3 && is_among(word, {name.substr(0, word.size())});
        });
        ++words;
        if (named != std::end(months)) {
          month = named - months + 1;
        } else {
          (word.size() == 4 ? year : day) = word;
        }
      });
  if (words != 3 || month == 0) return {};
  return std::string(year).append("-").append(std::to_string(month)).append("-").append(day);
}

/// Days since 1970, from 2003-02-01, 1/2/2003 or 1.2.2003, with or without a time.
inline std::optional<double> parse_figures(std::string_view text, bool day_first) {
  std::array<int, 6> parts{};
  std::array<std::ptrdiff_t, 6> digits{};
  const char* at = text.begin();
  for (std::size_t part = 0; part < parts.size() && at != text.end(); ++part) {
    const std::string_view marks = part < 3 ? "-/." : part == 3 ? " T" : ":";
    if (part > 0 && !marks.contains(*at++)) {
      if (part == 5) break;  // What follows the minutes may be a zone.
      return {};
    }
    const auto [end, error] = std::from_chars(at, text.end(), parts[part]);
    if (error != std::errc{} || parts[part] < 0) return {};
    digits[part] = end - at;
    at = end;
  }
  const bool year_first = digits[0] == 4;
  if (digits[1] > 2 || digits[year_first ? 2 : 0] > 2 || (!year_first && digits[2] != 4)) return {};
  using namespace std::chrono;
  const year_month_day date{year(parts[year_first ? 0 : 2]),
                            month(parts[year_first || day_first ? 1 : 0]),
                            day(parts[year_first  ? 2
                                      : day_first ? 0
                                                  : 1])};
  if (!date.ok()) return {};
  return static_cast<double>(sys_days(date).time_since_epoch().count()) +
         (parts[3] + (parts[4] + parts[5] / 60.0) / 60) / 24;
}

inline std::optional<double> parse_date(std::string_view text, bool day_first) {
  return parse_figures(text, day_first).or_else([&] {
    return parse_figures(date_in_figures(text), day_first);
  });
}

/// The fewest digits that read back exactly, with no exponent in a whole number such as an id.
inline std::string number_text(double value) {
  constexpr double largest_whole = 1e18;
  std::array<char, 32> text{};
  const bool whole = value == std::trunc(value) && std::abs(value) < largest_whole;
  return {text.data(), whole ? std::to_chars(text.begin(), text.end(), std::int64_t(value)).ptr
                             : std::to_chars(text.begin(), text.end(), value).ptr};
}

inline std::string date_text(double days) {
  using namespace std::chrono;
  const year_month_day date(sys_days(std::chrono::days(std::lround(std::floor(days)))));
  std::string text = std::to_string(int(date.year()));
  for (const unsigned part : {unsigned(date.month()), unsigned(date.day())}) {
    for (const unsigned c : {unsigned{'-'}, '0' + part / 10, '0' + part % 10}) text += char(c);
  }
  return text;
}

void for_each_tag(std::string_view text, const TermVisitor auto& visit) {
  const auto parts = [](char c) { return c == '|' || c == ';' || c == ','; };
  for_each_part(text, parts, [&](std::string_view tag) {
    if (!trimmed(tag).empty()) visit(trimmed(tag));
  });
}

}  // namespace sca::detail
