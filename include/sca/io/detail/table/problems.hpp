#pragma once

#include <map>
#include <string>
#include <string_view>

#include "sca/io/detail/table/table.hpp"

namespace sca::io::detail {

/// The line of a row that looks like a spreadsheet's totals, and else 0.
inline Index totals_line_of(const Row& row) {
  return is_one_of(row[0], {"total", "totals", "grand total"}) ? row.line : 0;
}

inline void refuse_totals(std::string_view file, Index line) {
  require(line == 0, Place{file, line, 1},
          "the last row looks like a row of totals; remove it, or move it up");
}

/// The first bad cell of each column, so that one run reports them all.
class Problems {
 public:
  struct Problem {
    std::string first;
    Index cells = 0;
  };

  static constexpr std::size_t most_shown = 30;

  template <class... Parts>
  void add(const Place& place, const Parts&... parts) {
    Problem& problem = columns_[place.column - 1];
    if (problem.cells++ == 0) problem.first = joined(place, parts...);
  }

  /// Says why `cell` is no number of `table`.
  void add_no_number(const Table& table, const Place& place, std::string_view cell) {
    if (cell.empty()) return add(place, "the cell is empty");
    if (is_missing(cell)) return add(place, Quoted{cell}, " is a missing value");
    if (!is_number(cell))
      return add(place, "expected a finite number such as -1234.5, but found ", Quoted{cell});
    add(place, "the mark in ", Quoted{cell}, " may separate decimals or thousands, as the table's ",
        "decimal mark is \"", table.decimal_mark(), "\"; use that one, and none for thousands");
  }

  /// `later` is about later rows.
  void merge(const Problems& later) {
    for (const auto& [column, problem] : later.columns_) {
      const auto [found, fresh] = columns_.emplace(column, problem);
      if (!fresh) found->second.cells += problem.cells;
    }
  }

  const std::map<Index, Problem>& columns() const { return columns_; }

  void raise_any(const Row& names, const std::string& remedy = {}) const {
    std::string text;
    for (std::size_t shown = 0; const auto& [column, problem] : columns_) {
      if (++shown > most_shown) break;
      append_to(text, "\n", problem.first);
      std::string about =
          column >= 0 && !names[column].empty() ? joined("column ", Quoted{names[column]}) : "";
      if (problem.cells > 1) append_to(about, ", ", joined(problem.cells, " bad cells"));
      if (!about.empty()) text += " (" + about + ")";
    }
    if (columns_.size() > most_shown)
      text += joined("\nand so for ", columns_.size(), " columns in all");
    require(columns_.empty(), text, remedy.empty() ? "" : "\n", remedy);
  }

 private:
  std::map<Index, Problem> columns_;
};

}  // namespace sca::io::detail
