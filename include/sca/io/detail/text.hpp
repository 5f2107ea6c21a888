#pragma once

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>

#include "sca/io/detail/file.hpp"

namespace sca::io::detail {

/// Where a message points. Lines and columns count from 1; 0 leaves the column out.
struct Place {
  std::string_view file;
  Index line = 0;
  Index column = 0;

  friend std::ostream& operator<<(std::ostream& out, const Place& place) {
    out << place.file << ", line " << place.line;
    if (place.column > 0) out << ", column " << place.column;
    return out << ": ";
  }
};

/// A file's text inside a message: quoted, short, and without control codes for the terminal.
struct Quoted {
  std::string_view text;

  friend std::ostream& operator<<(std::ostream& out, const Quoted& quoted) {
    out << '"';
    for (const char c : quoted.text.substr(0, 60)) out << (c >= 0 && c < ' ' ? '?' : c);
    return out << (quoted.text.size() > 60 ? "...\"" : "\"");
  }
};

/// Drops the byte-order mark and ends every line with '\n' alone.
inline void prepare_text(File& file) {
  std::string& text = file.bytes;
  require(!text.starts_with("PK\3\4"), file.name,
          ": this is a zip archive, such as .xlsx or .npz; save the data as CSV or .npy");
  require(!text.starts_with("\xFF\xFE") && !text.starts_with("\xFE\xFF"), file.name,
          ": the text is UTF-16; save it as UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  std::size_t kept = std::min(text.find('\r'), text.size());
  for (std::size_t at = kept; at < text.size();) {
    if (text[++at] != '\n') text[kept++] = '\n';
    const std::size_t length = std::min(text.find('\r', at), text.size()) - at;
    std::string::traits_type::move(&text[kept], &text[at], length);
    kept += length;
    at += length;
  }
  text.resize(kept);
  if (const auto nul = text.find('\0'); nul != std::string::npos) {
    fail(Place{file.name, 1 + std::count(text.data(), text.data() + nul, '\n')},
         "found a NUL byte where UTF-8 text was expected; save the data as CSV");
  }
}

/// A position in a text, moved on a line at a time.
struct Lines {
  std::string_view rest;
  Index number = 0;  ///< Of the line last taken.

  bool done() const { return rest.empty(); }
  std::string_view take() {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    ++number;
    return line;
  }
};

inline Index count_lines(std::string_view text) {
  Lines lines{text};
  while (!lines.done()) lines.take();
  return lines.number;
}

inline bool is_space(char c) { return c == ' ' || c == '\t'; }

inline std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// Removes the first word from `text` and returns it.
inline std::string_view take_word(std::string_view& text) {
  text = trim(text);
  const std::string_view word(text.begin(), std::ranges::find_if(text, is_space));
  text.remove_prefix(word.size());
  return word;
}

/// Folds ASCII letters only, whatever the locale.
inline char lower(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

inline std::string lowered(std::string text) {
  std::ranges::transform(text, text.begin(), lower);
  return text;
}

inline bool same_word(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower, lower);
}

inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return same_word(text, word); });
}

/// How R, pandas, Weka and spreadsheets write "no value".
inline bool is_missing(std::string_view text) {
  return is_one_of(text, {"", "?", "na", "n/a", "#n/a", "nan"});
}

/// The finite number that is the whole of `text`.
inline std::optional<double> to_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) return {};
  return value;
}

/// Also takes "3.0" and "3.000e+00", which is how NumPy saves whole numbers.
inline std::optional<Index> to_whole(std::string_view text) {
  const auto value = to_number(text);
  if (!value || std::abs(*value) >= 0x1p53 || *value != std::trunc(*value)) return {};
  return static_cast<Index>(*value);
}

inline double number_at(const Place& place, std::string_view text) {
  const auto value = to_number(text);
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

/// A class label, spelled so that "1", "+1" and "1.0" agree between files. "" is no label.
inline std::string to_label(std::string_view text) {
  if (is_missing(text)) return {};
  const bool decorated = text.starts_with('+') || text.find('.') != std::string_view::npos;
  const auto whole = decorated ? to_whole(text) : std::nullopt;
  return whole ? std::to_string(*whole) : std::string(text);
}

}  // namespace sca::io::detail
