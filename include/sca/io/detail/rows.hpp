#pragma once

#include <csv.h>

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sca/io/detail/text.hpp"

namespace sca::io::detail {

inline constexpr Index max_cells = 2'000'000;

/// The separator of a table of one column: text holds no NUL.
inline constexpr char no_separator = '\0';

/// One row of a text table. Its cells view the file, or `unquoted`.
struct Row {
  std::vector<std::string_view> cells;
  Lines start;                  ///< Where to read this row again.
  Index line = 0;               ///< Where it begins: a quoted cell may run over several lines.
  const char* fault = nullptr;  ///< Why the cells cannot be trusted.
  bool after_gap = false;       ///< An empty row is just above it.
  std::shared_ptr<std::vector<std::string>> unquoted;

  Index size() const { return std::ssize(cells); }
  std::string_view operator[](Index column) const { return column < size() ? cells[column] : ""; }

  /// The number of cells up to the last that holds something.
  Index used() const {
    Index count = size();
    while (count > 0 && cells[count - 1].empty()) --count;
    return count;
  }
};

/// Splits without copying, which is all that most rows need. ' ' stands for any run of blanks.
inline void split_plain(std::string_view line, char separator, Row& row) {
  if (separator == ' ') {
    while (!line.empty() && row.size() <= max_cells) row.cells.push_back(take_word(line));
    row.cells.resize(row.used());
    return;
  }
  while (row.size() <= max_cells) {
    const auto end = line.find(separator);
    row.cells.push_back(trim(line.substr(0, end)));
    if (end == std::string_view::npos) return;
    line.remove_prefix(end + 1);
  }
}

/// Splits a row that has quoted cells, taking more lines while a quote is open.
inline void split_quoted(std::string_view line, Lines& lines, char separator, Row& row) {
  struct State {
    std::vector<std::string> cells;
    bool skip_empty = false;
    bool ended = false;
  } state{{}, separator == ' '};
  const auto on_cell = [](void* text, std::size_t size, void* data) {
    auto& self = *static_cast<State*>(data);
    if ((!text && self.skip_empty) || std::ssize(self.cells) > max_cells) return;
    self.cells.emplace_back(trim({static_cast<const char*>(text), size}));
  };
  const auto on_end = [](int, void* data) { static_cast<State*>(data)->ended = true; };

  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_EMPTY_IS_NULL);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
  csv_set_delim(&parser, separator);
  csv_set_blk_size(&parser, 1024 + line.size());
  const auto feed = [&](std::string_view text) {
    return csv_parse(&parser, text.data(), text.size(), on_cell, on_end, &state) == text.size();
  };

  Lines ahead = lines;
  bool valid = feed(line) && feed("\n");
  while (valid && !state.ended && !ahead.done() && ahead.number < lines.number + 1000) {
    valid = feed(ahead.take()) && feed("\n");
  }
  if (!valid || !state.ended) {
    row.fault = "a quote is misplaced or not closed; quote the whole cell, and double any inside";
    return;
  }
  lines = ahead;
  row.unquoted = std::make_shared<std::vector<std::string>>(std::move(state.cells));
  row.cells.assign(row.unquoted->begin(), row.unquoted->end());
}

/// Reads the next row that holds something. A lone "" counts: it is how pandas saves a gap in a
/// table of one column.
inline bool next_row(Lines& lines, char separator, Row& row) {
  for (row.after_gap = false; !lines.done(); row.after_gap = true) {
    row.start = lines;
    const std::string_view line = lines.take();
    row.line = lines.number;
    row.fault = nullptr;
    row.cells.clear();
    split_plain(line, separator, row);
    const auto opens_quote = [](std::string_view cell) { return cell.starts_with('"'); };
    const bool quoted = std::ranges::any_of(row.cells, opens_quote);
    if (quoted) split_quoted(line, lines, separator, row);
    if (row.size() > max_cells) row.fault = "the row is past the limit of 2000000 cells";
    if (row.fault || row.used() > 0 || (quoted && row.size() == 1)) return true;
  }
  return false;
}

}  // namespace sca::io::detail
