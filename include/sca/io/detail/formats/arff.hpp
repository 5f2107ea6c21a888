#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "sca/io/detail/text/lines.hpp"

namespace sca::io::detail {

inline bool is_arff(const File& file) {
  std::string_view line = first_statement(file.bytes, "%");
  return same_word(take_word(line), "@relation");
}

/// Removes one name or value from `text`, and returns it as a quoted cell of CSV.
inline std::string take_arff_value(std::string_view& text, std::string_view ends) {
  text = trim(text);
  const bool quoted = text.starts_with('\'') || text.starts_with('"');
  if (quoted) ends = text.substr(0, 1);
  std::string cell = "\"";
  std::size_t at = quoted;
  for (; at < text.size() && !ends.contains(text[at]); ++at) {
    if (text[at] == '\\' && at + 1 < text.size()) ++at;
    cell.append(text[at] == '"' ? 2 : 1, text[at]);
  }
  text = trim(text.substr(std::min(at + quoted, text.size())));
  if (text.starts_with(',')) text.remove_prefix(1);
  return cell + '"';
}

/// Rewrites Weka's format as CSV with a header, and keeps each row on its line.
inline void arff_to_csv(File& file) {
  std::string csv, names;
  bool in_data = false;
  for (Lines lines{file.bytes}; !lines.done(); csv += '\n') {
    std::string_view line = trim(lines.take());
    if (line.starts_with('%')) continue;
    if (in_data) {
      require(!line.starts_with('{'), Place{file.name, lines.number},
              "this is sparse ARFF, which is not read; save it as LIBSVM or as plain ARFF");
      std::string row;
      while (!line.empty()) append_to(row, ",", take_arff_value(line, ","));
      csv += row;
    } else if (const std::string_view word = take_word(line); same_word(word, "@attribute")) {
      append_to(names, ",", take_arff_value(line, " \t{"));
    } else if (same_word(word, "@data")) {
      in_data = true;
      csv += names;
    }
  }
  require(in_data && !names.empty(), file.name, ": an ARFF file needs @attribute and @data lines");
  file.bytes = std::move(csv);
}

}  // namespace sca::io::detail
