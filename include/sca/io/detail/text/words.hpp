#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>

namespace sca::io::detail {

inline bool is_space(char c) { return c == ' ' || c == '\t'; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }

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

/// Removes from `text` all up to the first `mark`, and returns what was before that.
inline std::string_view take_until(std::string_view& text, char mark) {
  const std::string_view part = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

/// Folds ASCII letters only, whatever the locale.
inline char lower(char c) { return is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c; }

inline std::string lowered(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), lower);
  return result;
}

inline bool same_word(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower, lower);
}

inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return same_word(text, word); });
}

/// Adds an entry to a list that is spelled with `joint` between its entries.
inline void append_to(std::string& list, std::string_view joint, std::string_view entry) {
  list.append(list.empty() ? "" : joint).append(entry);
}

}  // namespace sca::io::detail
