#pragma once

#include <ostream>
#include <sstream>
#include <string>
#include <string_view>

#include "sca/io/table_options.hpp"
#include "sca/support/eigen.hpp"

namespace sca::io::detail {

/// Where a message points. Lines and columns count from 1; 0 leaves one out.
struct Place {
  std::string_view file;
  Index line = 0;
  Index column = 0;

  friend std::ostream& operator<<(std::ostream& out, const Place& place) {
    out << place.file;
    if (place.line > 0) out << ", line " << place.line;
    if (place.column > 0) out << ", column " << place.column;
    return out << ": ";
  }
};

/// A file's text inside a message: quoted, short, and without control codes for the terminal.
struct Quoted {
  std::string_view text;

  friend std::ostream& operator<<(std::ostream& out, const Quoted& quoted) {
    constexpr std::size_t longest = 60;
    out << '"';
    for (const char c : quoted.text.substr(0, longest)) out << (c >= 0 && c < ' ' ? '?' : c);
    return out << (quoted.text.size() > longest ? "...\"" : "\"");
  }
};

/// An option that a message advises, as the reader's caller spells it.
struct Advice {
  const Messages& messages;
  std::string_view option;
  std::string_view value;

  friend std::ostream& operator<<(std::ostream& out, const Advice& advice) {
    if (advice.messages.spell) return out << advice.messages.spell(advice.option, advice.value);
    if (advice.option == "reader") return out << "read_" << advice.value;
    return out << "the option " << advice.option << " = " << advice.value;
  }
};

template <class... Parts>
std::string joined(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

template <class... Parts>
void warn(const Messages& messages, const Parts&... parts) {
  if (messages.warning) messages.warning(joined(parts...));
}

}  // namespace sca::io::detail
