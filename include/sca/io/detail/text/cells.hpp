#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "sca/io/detail/bytes/limits.hpp"
#include "sca/io/detail/text/messages.hpp"
#include "sca/io/detail/text/words.hpp"

// What the text of one cell can stand for.
namespace sca::io::detail {

/// How R, pandas, Weka, databases and spreadsheets write "no value".
inline bool is_missing(std::string_view text) {
  return is_one_of(text, {"", "?", "na", "n/a", "#n/a", "nan", "<na>", "null", "\\n"});
}

/// The finite number that is the whole of `text`.
inline std::optional<double> to_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (end != text.data() + text.size()) return {};
  const bool too_small = error == std::errc::result_out_of_range && text.find('-', 1) != text.npos;
  if (too_small || (error == std::errc{} && std::isfinite(value))) return value;
  return {};
}

/// A number written with a decimal point or a decimal comma.
inline std::optional<double> to_decimal(std::string_view text) {
  const auto comma = text.find(',');
  if (comma == text.npos || comma + 1 == text.size()) return to_number(text);
  return to_number(std::string(text).replace(comma, 1, "."));
}

/// Also takes "3.0" and "3.000e+00", which is how pandas and NumPy save whole numbers.
inline std::optional<Index> to_whole(std::string_view text) {
  const auto value = to_number(text);
  if (!value || std::abs(*value) >= 0x1p53 || *value != std::trunc(*value)) return {};
  return static_cast<Index>(*value);
}

inline bool is_number(std::string_view text) { return to_decimal(text).has_value(); }
inline bool is_whole(std::string_view text) { return to_whole(text).has_value(); }
inline bool is_word(std::string_view text) { return !is_number(text) && !is_missing(text); }

inline bool is_fraction(std::string_view text) {
  const double value = to_decimal(text).value_or(0);
  return value != std::trunc(value);
}

/// Whether the one mark of a number could separate thousands, as in "1,500".
inline bool may_be_thousands(std::string_view number) {
  const auto mark = number.find_first_of(".,");
  const double size = std::abs(to_number(number.substr(0, mark)).value_or(0));
  return mark != number.npos && number.size() == mark + 4 && size >= 1 && size < 1000;
}

inline std::optional<bool> to_boolean(std::string_view text) {
  if (is_one_of(text, {"true", "yes"})) return true;
  if (is_one_of(text, {"false", "no"})) return false;
  return {};
}

/// The words with which people judge a pair.
inline std::optional<bool> to_verdict(std::string_view text) {
  if (is_one_of(text, {"y", "t", "similar", "same", "match", "duplicate", "positive", "like"})) {
    return true;
  }
  if (is_one_of(text, {"n", "f", "dissimilar", "different", "distinct", "nonmatch", "non-match",
                       "non_match", "no match", "no_match", "mismatch", "negative", "dislike"})) {
    return false;
  }
  return to_boolean(text);
}

/// A verdict, or one of the numbers 1, 0 and -1.
inline std::optional<bool> to_yes_no(std::string_view text) {
  const auto number = to_decimal(text);
  if (!number) return to_verdict(text);
  return *number == 0 || std::abs(*number) == 1 ? std::optional(*number == 1) : std::nullopt;
}

/// Text that starts with a date in figures, such as 2021-03-01 or 1/3/2021.
inline bool is_date(std::string_view text) {
  const auto at = text.find_first_of("-/.");
  if (at == text.npos) return false;
  const char mark = text[at];
  text = text.substr(0, text.find_first_of(" T"));
  const auto figures = [](std::string_view part) {
    return !part.empty() && part.size() <= 4 && std::ranges::all_of(part, is_digit);
  };
  return figures(take_until(text, mark)) && figures(take_until(text, mark)) && figures(text);
}

/// A date, a number such as 20210301, or Unix time from 1990 to 2040 in s, ms, us or ns.
inline bool is_time(std::string_view text) {
  const double value = to_number(text).value_or(0);
  const auto is_unix = [&](double unit) { return value >= 6.3e8 * unit && value <= 2.2e9 * unit; };
  const bool calendar = value >= 19000101 && value <= 21001231 && text.size() == 8 &&
                        text.substr(4, 2) <= "12" && text.substr(6) <= "31";
  return calendar || std::ranges::any_of(std::array{1.0, 1e3, 1e6, 1e9}, is_unix) || is_date(text);
}

/// Spells a whole number plainly, so that "1.0" and "1" agree between files. "007" stays.
inline std::string plain_spelling(std::string_view text) {
  const auto whole = text.contains('.') ? to_whole(text) : std::nullopt;
  return whole ? std::to_string(*whole) : std::string(text);
}

/// The fewest digits that read back exactly, with no exponent on a whole number.
template <class Number>
  requires std::is_arithmetic_v<Number>
std::string number_text(Number value) {
  std::array<char, 32> digits{};
  const std::string_view text(digits.data(),
                              std::to_chars(digits.data(), &digits.back(), value).ptr);
  const auto whole = to_whole(text);
  return whole ? std::to_string(*whole) : std::string(text);
}

/// A class label, in which "+1" is "1" too.
inline std::string to_label(std::string_view text) {
  return plain_spelling(text.substr(text.starts_with('+') && is_whole(text)));
}

inline double number_at(const Place& place, std::string_view text) {
  auto value = to_number(text);
  if (const auto exponent = text.find_first_of("dD"); !value && exponent != text.npos) {
    value = to_number(std::string(text).replace(exponent, 1, "e"));  // As Fortran writes.
  }
  if (!value) fail(place, "expected a finite number, but found ", Quoted{text});
  return *value;
}

inline Index whole_at(const Place& place, std::string_view text, Index low, Index high) {
  const auto value = to_whole(text);
  if (!value || *value < low || *value > high) {
    fail(place, "expected a whole number from ", low, " to ", high, ", but found ", Quoted{text});
  }
  return *value;
}

}  // namespace sca::io::detail
