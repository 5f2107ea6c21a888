#pragma once

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "sca/io/detail/table/splitter.hpp"

namespace sca::io::detail {

/// How many rows are looked at from a table's top, and as many again from all over the rest.
inline constexpr Index sampled_rows = 100;

/// The top of a table as one separator splits it.
struct Layout {
  std::string_view separator;
  std::vector<Row> rows{};
  Index width = 1;  ///< The commonest number of cells.
  Index votes = 0;  ///< How many rows have it.
};

inline Layout sample_layout(Lines lines, std::string_view separator) {
  Layout layout{separator};
  Splitter splitter(lines, separator);
  std::map<Index, Index> votes;
  Index cells = 0;
  for (Row row;
       std::ssize(layout.rows) < sampled_rows && cells < max_cells && splitter.next_row(row);) {
    ++votes[row.size()];
    cells += row.size();
    layout.rows.push_back(row);
  }
  for (const auto& [width, count] : votes) {
    if (count >= layout.votes) std::tie(layout.width, layout.votes) = std::pair(width, count);
  }
  return layout;
}

/// Picks the separator that splits most rows evenly. Commas lose ties with tabs and semicolons, as
/// they may be decimal marks. Bars may join tags, so they must give more columns to win a tie.
/// Blanks are the last resort, as names hold them.
inline Layout find_layout(Lines lines) {
  Layout best;
  for (const std::string_view separator : {"\t", ";", ",", "::", "|", " "}) {
    if (separator == " " && best.width > 1) break;
    Layout layout = sample_layout(lines, separator);
    const bool wider = best.separator == "," && layout.width > best.width;
    if (layout.width > 1 && layout.votes + wider > best.votes) best = std::move(layout);
  }
  return best.width > 1 ? best : sample_layout(lines, "");
}

inline Layout given_layout(Lines lines, std::string_view name, std::string_view file) {
  for (const auto& [word, separator] :
       {std::pair("tab", "\t"), {"\\t", "\t"}, {"space", " "}, {"none", ""}}) {
    if (name == word) return sample_layout(lines, separator);
  }
  const auto is_punctuation = [](char c) {
    return std::string_view("!#$%&*,/:;=@\\^_|~").contains(c);
  };
  require(name == " " || name == "\t" || std::ranges::all_of(name, is_punctuation), file, ": ",
          Quoted{name}, " cannot be a separator; give punctuation such as ; or tab, space or none");
  return sample_layout(lines, name);
}

inline bool is_comment_mark(char c) { return c == '#' || c == '%'; }

/// Skips the empty lines, Excel's "sep=" line, and every line that starts like a comment.
inline Lines past_comments(Lines lines) {
  for (Lines ahead = lines; !ahead.done(); lines = ahead) {
    const std::string_view line = trim(ahead.take());
    const bool hint = line.starts_with("sep=") && line.size() <= 5;
    if (!line.empty() && !is_comment_mark(line[0]) && !hint) break;
  }
  return lines;
}

}  // namespace sca::io::detail
