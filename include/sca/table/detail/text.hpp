#pragma once

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sca/support/random.hpp"

// Text as it is compared: folded, and cut into terms.
namespace sca::detail {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_mark(char c) { return c == ' ' || c == '.' || c == '-'; }
constexpr bool starts_character(char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80; }
constexpr char ascii_lower(char c) { return c >= 'A' && c <= 'Z' ? char(c - 'A' + 'a') : c; }

inline bool is_ascii(std::string_view text) {
  unsigned bits = 0;
  for (const char c : text) bits |= static_cast<unsigned char>(c);
  return bits < 0x80;
}

/// What parts two words once `c`, which is no letter, has followed `mark` between them.
constexpr char mark_after(char mark, char c) {
  return mark == ' ' || c <= ' ' ? ' ' : c == '.' && mark == 0 ? '.' : '-';
}

/// What Folder does, in one pass. Folding a table takes longer than reading it.
inline std::string fold_ascii(std::string_view text) {
  static constexpr auto letters = [] {
    std::array<char, 128> table{};
    for (char c = 0; c < 127; ++c) {
      if (is_letter(ascii_lower(c)) || is_digit(c)) table[c] = ascii_lower(c);
    }
    return table;
  }();
  std::string result;
  result.resize_and_overwrite(text.size(), [&](char* out, std::size_t) {
    std::size_t size = 0;
    char mark = 0;
    for (const char c : text) {
      const char letter = letters[c];
      if (letter == 0) {
        mark = mark_after(mark, c);
        continue;
      }
      out[size] = mark;
      size += mark != 0 && size > 0;
      out[size++] = letter;
      mark = 0;
    }
    return size;
  });
  return result;
}

/// Builds folded text a character at a time: see Columns::folded.
class Folder {
 public:
  void add(char c) {
    c = ascii_lower(c);
    if (is_letter(c) || is_digit(c)) return add_letter({&c, 1}, false);
    mark_ = mark_after(mark_, c);
  }

  void add(utf8proc_int32_t point) {
    if (point < 0x80) return add(static_cast<char>(point));
    // Only these marks are accents. In other scripts marks are vowels.
    if (point >= 0x300 && point <= 0x36F) return;
    const utf8proc_category_t category = utf8proc_category(point);
    const bool spelled = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
    if (!spelled && category != UTF8PROC_CATEGORY_SO) {
      return add(category >= UTF8PROC_CATEGORY_ZS ? ' ' : '-');
    }
    utf8proc_uint8_t bytes[4];
    const auto size = static_cast<std::size_t>(utf8proc_encode_char(point, bytes));
    const std::string_view letter(reinterpret_cast<const char*>(bytes), size);
    const int width = utf8proc_charwidth(point);
    if (width == 0 && mark_ == 0) {
      text += letter;
    } else {
      add_letter(letter, width == 2);
    }
  }

  std::string text;

 private:
  /// Scripts of wide characters have no spaces, so each such character is a word.
  void add_letter(std::string_view letter, bool wide) {
    if ((wide || was_wide_) && mark_ == 0) mark_ = ' ';
    if (mark_ != 0 && !text.empty()) text += mark_;
    mark_ = 0;
    was_wide_ = wide;
    text += letter;
  }

  char mark_ = 0;  ///< What will part the next letter from the last.
  bool was_wide_ = false;
};

/// It gives nothing if `text` is not UTF-8.
inline std::optional<std::string> fold(std::string_view text) {
  if (is_ascii(text)) return fold_ascii(text);
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT |
                                                      UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
  std::vector<utf8proc_int32_t> points;
  for (utf8proc_ssize_t size = std::ssize(text); size != std::ssize(points);) {
    points.resize(size);
    size = utf8proc_decompose(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                              std::ssize(text), points.data(), size, options);
    if (size < 0) return {};
  }
  Folder folder;
  for (const utf8proc_int32_t point : points) folder.add(point);
  return std::move(folder.text);
}

/// The same on every machine, as a saved model depends on it.
inline std::uint64_t hash_of(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325U;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3U;
  return scramble(hash);
}

/// Folded text without its spaces and punctuation.
inline std::string letters_of(std::string folded) {
  std::size_t size = 0;
  for (const char c : folded) {
    folded[size] = c;
    size += !is_mark(c);
  }
  folded.resize(size);
  return folded;
}

template <class Type>
concept TermVisitor = std::invocable<Type, std::string_view>;

/// Visits the parts of `text` between the characters that `parts` it.
void for_each_part(std::string_view text, const std::predicate<char> auto& parts,
                   const TermVisitor auto& visit) {
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    for (end = begin; end < text.size() && !parts(text[end]);) ++end;
    if (end > begin) visit(text.substr(begin, end - begin));
  }
}

// The rest take folded text.

void for_each_word(std::string_view text, const TermVisitor auto& visit) {
  for_each_part(text, is_mark, visit);
}

/// Each word has a space on either side.
void for_each_trigram(std::string_view text, const TermVisitor auto& visit) {
  if (is_ascii(text)) {
    std::array<char, 3> run{' ', ' ', ' '};
    for (std::size_t at = 0; at <= text.size(); ++at) {
      run = {run[1], run[2], at == text.size() || is_mark(text[at]) ? ' ' : text[at]};
      if (run[1] != ' ') visit(std::string_view(run.data(), run.size()));
    }
    return;
  }
  std::string padded;
  for_each_word(text, [&](std::string_view word) {
    padded.assign(1, ' ').append(word) += ' ';
    std::size_t starts[] = {0, 0, 0};
    for (std::size_t end = 1, count = 1; end <= padded.size(); ++end) {
      if (end < padded.size() && !starts_character(padded[end])) continue;
      if (count >= 3)
        visit(std::string_view(padded).substr(starts[count % 3], end - starts[count % 3]));
      starts[count++ % 3] = end;
    }
  });
}

/// 7.50 is 7.5, and 7.0 is 7.
void for_each_number(std::string_view text, const TermVisitor auto& visit) {
  const auto parts = [](char c) { return !is_digit(c) && c != '.'; };
  for_each_part(text, parts, [&](std::string_view number) {
    if (number.starts_with('.')) number.remove_prefix(1);
    while (number.contains('.') && (number.ends_with('0') || number.ends_with('.'))) {
      number.remove_suffix(1);
    }
    if (!number.empty()) visit(number);
  });
}

/// A code is long enough to name one thing, has a digit, and is taken without its punctuation.
void for_each_code(std::string_view text, const TermVisitor auto& visit) {
  constexpr std::size_t shortest = 4;
  const auto parts = [](char c) { return c == ' '; };
  for_each_part(text, parts, [&](std::string_view word) {
    if (word.size() < shortest || std::ranges::none_of(word, is_digit)) return;
    const std::string code = letters_of(std::string(word));
    // Four digits are more likely a year or a size.
    if (code.size() >= shortest + std::ranges::all_of(code, is_digit)) visit(code);
  });
}

}  // namespace sca::detail
