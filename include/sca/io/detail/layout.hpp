#pragma once

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "sca/io/detail/rows.hpp"

namespace sca::io::detail {

/// The top of a table as one separator splits it.
struct Layout {
  char separator = no_separator;
  std::vector<Row> rows;
  Index width = 1;  ///< The commonest number of cells.
  Index votes = 0;  ///< How many rows have it.
};

inline Layout sample_layout(Lines lines, char separator) {
  Layout layout{separator, {}};
  std::map<Index, Index> votes;
  Index cells = 0;
  for (Row row; layout.rows.size() < 100 && cells < 2 * max_cells;) {
    if (!next_row(lines, separator, row)) break;
    // A row past the limit still votes, so that it is refused for its length.
    if (!row.fault || row.size() > max_cells) ++votes[row.size()];
    cells += row.size();
    layout.rows.push_back(row);
  }
  for (const auto& [width, count] : votes) {
    if (count >= layout.votes) std::tie(layout.width, layout.votes) = std::pair(width, count);
  }
  return layout;
}

/// Picks the separator that splits most rows evenly. Commas lose ties, as they may be decimal
/// marks, and blanks are the last resort, as names hold them.
inline Layout find_layout(Lines lines) {
  Layout best;
  for (const char separator : {'\t', ';', ',', ' '}) {
    if (separator == ' ' && best.width > 1) break;
    Layout layout = sample_layout(lines, separator);
    if (layout.width > 1 && layout.votes > best.votes) best = std::move(layout);
  }
  return best.width > 1 ? best : sample_layout(lines, no_separator);
}

/// Skips Excel's "sep=" line and the "# " lines at the top. Returns the text of the last of those,
/// where NumPy puts the header. A '#' without a blank after it is data, such as a hashtag.
inline Lines skip_comments(Lines& lines) {
  Lines last;
  for (Lines ahead = lines; !ahead.done();) {
    const std::string_view line = ahead.take();
    if (trim(line).empty()) continue;
    const bool comment = line == "#" || line.starts_with("# ");
    if (!comment && !(line.starts_with("sep=") && line.size() == 5)) break;
    if (comment) last = {line.substr(1), ahead.number - 1};
    lines = ahead;
  }
  return last;
}

}  // namespace sca::io::detail
