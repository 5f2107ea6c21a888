#pragma once

#include <algorithm>
#include <cstring>
#include <forward_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sca/io/detail/text/cells.hpp"
#include "sca/io/detail/text/lines.hpp"
#include "sca/io/detail/text/number_text.hpp"

namespace sca::io::detail {

inline constexpr Index max_cells = 2'000'000;

/// Whether a spreadsheet would run the text as a formula, once any apostrophes before it are gone.
/// The program prints such text with an apostrophe in front, and the splitter takes that off.
inline bool could_be_formula(std::string_view text) {
  const auto start = text.find_first_not_of("' ");
  return start != text.npos && std::string_view("=+-@\t\r\n").contains(text[start]) &&
         !to_number(text);
}

/// One row of a text table. Its cells view the file, or `unquoted`.
struct Row {
  std::vector<std::string_view> cells;
  const char* start = nullptr;
  Index line = 0;          ///< Where it begins: a quoted cell may run over several lines.
  bool after_gap = false;  ///< An empty row is just above it.
  std::shared_ptr<std::forward_list<std::string>> unquoted;

  Index size() const { return std::ssize(cells); }
  std::string_view operator[](Index column) const { return column < size() ? cells[column] : ""; }

  /// The number of cells up to the last that holds something.
  Index used() const {
    Index count = size();
    while (count > 0 && cells[count - 1].empty()) --count;
    return count;
  }
};

/// Walks through prepared text, which ends at its only NUL, a cell at a time. The separator " "
/// stands for any run of blanks, and "" for none. A quote that encloses no cell is plain text.
class Splitter {
 public:
  /// `at` is the start of the line with the number `line`.
  Splitter(const char* at, Index line, std::string_view separator)
      : at_(at),
        line_(line),
        separator_(separator),
        lead_(separator.empty() ? '\0' : separator[0]),
        single_(separator.size() == 1 && lead_ != ' ') {}

  /// It does not stop where `lines` does, but where the whole text does.
  Splitter(Lines lines, std::string_view separator)
      : Splitter(std::to_address(lines.rest.begin()), lines.number + 1, separator) {}

  const char* at() const { return at_; }
  bool row_ended() const { return ended_; }

  void start_row(Row& row) {
    row.start = at_;
    row.line = line_;
    row.unquoted.reset();
    ended_ = false;
  }

  /// Reads the next row that holds something and starts before `stop`. A lone "" counts: it is how
  /// pandas saves a gap in a table of one column.
  bool next_row(Row& row, const char* stop = nullptr) {
    for (row.after_gap = false; *at_ != '\0' && (!stop || at_ < stop); row.after_gap = true) {
      start_row(row);
      row.cells.clear();
      while (!ended_ && row.size() <= max_cells) row.cells.push_back(take(row));
      if (row.used() > 0 || !ended_ || (row.size() == 1 && *row.start == '"')) return true;
    }
    return false;
  }

  std::string_view take(Row& row) {
    const char* const start = past_padding(at_);
    auto cell = *start == '"' ? take_quoted(start, row) : std::nullopt;
    if (!cell) {
      const char* stop = start;
      while (!at_line_end(stop) && !at_separator(stop)) ++stop;
      close(stop);
      cell = {start, stop};
    }
    const std::string_view text = trim(*cell);
    return text.substr(lead_ == ',' && text.starts_with('\'') && could_be_formula(text.substr(1)));
  }

  /// A short cut past `take` for a cell that is just a finite number.
  bool take_number(NumberText& numbers, double& value) {
    // Pixels and counts are mostly one digit.
    if (is_digit(*at_) && at_[1] == lead_ && single_) {
      value = *at_ - '0';
      at_ += 2;
      return true;
    }
    const char* const start = past_padding(at_);
    const bool quoted = *start == '"';
    if (!quoted && lead_ == numbers.mark()) return false;
    const char* const stop = numbers.scan(start + quoted, value);
    return stop && (!quoted || *stop == '"') && close(stop + quoted);
  }

 private:
  static bool at_line_end(const char* at) { return *at == '\n' || *at == '\0'; }

  bool at_separator(const char* at) const {
    if (lead_ == ' ') return is_space(*at);
    return *at == lead_ && (single_ || std::strncmp(at, separator_.data(), separator_.size()) == 0);
  }

  const char* past_padding(const char* at) const {
    while (*at == ' ' || (*at == '\t' && lead_ != '\t')) ++at;
    return at;
  }

  /// Moves past the separator or line end, if a cell can end at `stop`.
  bool close(const char* stop) {
    const char* const next = single_ && *stop == lead_ ? stop : past_padding(stop);
    if (at_line_end(next)) {
      at_ = next + (*next == '\n');
      ++line_;
      return ended_ = true;
    }
    if (!at_separator(lead_ == ' ' ? stop : next)) return false;
    at_ = lead_ == ' ' ? next : next + separator_.size();
    return true;
  }

  std::optional<std::string_view> take_quoted(const char* open, Row& row) {
    const char* stop = std::strchr(open + 1, '"');
    while (stop && stop[1] == '"') stop = std::strchr(stop + 2, '"');
    if (!stop) return {};
    const std::string_view text(open + 1, stop);
    const auto breaks = std::ranges::count(text, '\n');
    if ((breaks > 0 && swallows_rows(text, row)) || !close(stop + 1)) return {};
    line_ += breaks;
    if (!text.contains('"')) return text;

    if (!row.unquoted) row.unquoted = std::make_shared<std::forward_list<std::string>>();
    std::string& copy = row.unquoted->emplace_front();
    for (std::size_t at = 0; at < text.size(); at += 1 + (text[at] == '"')) copy += text[at];
    return copy;
  }

  /// Two stray quotes would make one cell of the rows between them. Those rows all have the same
  /// number of separators. Prose does not, and has a blank after its commas.
  bool swallows_rows(std::string_view text, const Row& row) const {
    if (lead_ == ' ' || separator_.empty()) return true;
    const auto separators = [&](const char* at, const char* stop) {
      Index count = 0;
      for (; stop ? at < stop : !at_line_end(at); ++at) count += at_separator(at) && at[1] != ' ';
      return count;
    };
    const Index each = row.line == line_ ? separators(row.start, nullptr) : 0;
    if (each == 0 || separators(text.data(), text.data() + text.size()) < each) return false;
    return std::ranges::all_of(text, [&](const char& c) {
      return c != '\n' || at_line_end(&c + 1) || separators(&c + 1, nullptr) == each;
    });
  }

  const char* at_;
  Index line_;
  std::string_view separator_;
  char lead_;    ///< The separator's first character.
  bool single_;  ///< Whether that is all of it.
  bool ended_ = false;
};

}  // namespace sca::io::detail
