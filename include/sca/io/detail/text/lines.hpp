#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "sca/io/detail/bytes/file.hpp"
#include "sca/io/detail/formats/foreign.hpp"
#include "sca/io/detail/text/messages.hpp"
#include "sca/io/detail/text/words.hpp"

namespace sca::io::detail {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Drops the byte-order mark and ends every line with '\n' alone. The text then holds no NUL.
inline void prepare_text(File& file) {
  if (file.is_text) return;
  refuse_foreign_format(file);
  std::string& text = file.bytes;
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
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
  file.is_text = true;
}

/// A position in a text, moved on a line at a time.
struct Lines {
  std::string_view rest;
  Index number = 0;  ///< Of the line last taken.

  bool done() const { return rest.empty(); }
  std::string_view take() {
    ++number;
    return take_until(rest, '\n');
  }
};

inline Index count_lines(std::string_view text) {
  Lines lines{text};
  while (!lines.done()) lines.take();
  return lines.number;
}

/// The first line that is neither empty nor starts with one of `comment_marks`.
inline std::string_view first_statement(std::string_view text, std::string_view comment_marks) {
  for (Lines lines{text}; !lines.done();) {
    const std::string_view line = trim(lines.take());
    if (!line.empty() && !comment_marks.contains(line[0])) return line;
  }
  return {};
}

}  // namespace sca::io::detail
