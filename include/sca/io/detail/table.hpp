#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "sca/io/detail/layout.hpp"

namespace sca::io::detail {

/// A text table with its separator, width and title lines worked out. Whether its top row is a
/// header depends on what the table should hold, so each reader decides that.
class Table {
 public:
  /// `file` must have been through prepare_text, and must outlive the table.
  explicit Table(const File& file, bool one_column = false) : file_(file.name) {
    Lines lines{file.bytes};
    Lines comment = skip_comments(lines);
    layout_ = one_column ? sample_layout(lines, no_separator) : find_layout(lines);
    const auto& rows = layout_.rows;
    require(!rows.empty(), file_, ": there are no rows of data");

    for (const Row& row : rows) {
      if (row.size() > max_cells) check(row);
    }

    // A separator at the end of each row makes no column.
    width_ = 1;
    for (const Row& row : rows) width_ = std::max(width_, std::min(row.used(), layout_.width));

    const auto top = std::ranges::find_if_not(rows, [&](const Row& row) { return is_title(row); });
    top_ = top == rows.end() ? 0 : top - rows.begin();
    if (Row row; next_row(comment, separator(), row) && row.used() == width_) comment_ = row;
  }

  char separator() const { return layout_.separator; }
  Index width() const { return width_; }
  Place place(const Row& row, Index column = -1) const { return {file_, row.line, column + 1}; }

  /// The first row below any title, and a sample of those after it.
  const Row& top() const { return layout_.rows[top_]; }
  std::span<const Row> below() const { return std::span(layout_.rows).subspan(top_ + 1); }

  /// Whether the top row has a column of this name.
  bool top_has(std::string_view name) const {
    return !name.empty() && !to_whole(name) &&
           std::ranges::any_of(top().cells, [&](auto cell) { return same_word(cell, name); });
  }

  /// Whether the top row starts as pandas and R start the header over their row names.
  bool top_has_index() const {
    if (width_ == 1 || !is_one_of(top()[0], {"", "Unnamed: 0"})) return false;
    return std::ranges::none_of(below(), [](const Row& row) { return row[0].empty(); });
  }

  /// Takes the rows above `row`, which is one of below(), for a title.
  void start_at(const Row& row) { top_ = &row - layout_.rows.data(); }

  /// Settles whether the top row is the header. Call it before what follows.
  void set_header(bool header) {
    header_ = header;
    if (header) check(top());
    names_ = header ? top() : comment_;
  }

  bool has_names() const { return names_.size() > 0; }
  bool has_index() const { return header_ && top_has_index(); }
  const Row& names() const { return names_; }

  /// The first column with one of these names, in any case.
  std::optional<Index> find(std::initializer_list<std::string_view> names) const {
    for (const std::string_view name : names) {
      for (Index column = 0; column < names_.size(); ++column) {
        if (same_word(names_[column], name)) return column;
      }
    }
    return {};
  }

  /// The column that a user gave by name or by position.
  Index column(std::string_view wanted) const {
    const auto exact = std::ranges::find(names_.cells, wanted);
    if (exact != names_.cells.end()) return exact - names_.cells.begin();
    if (const auto named = find({wanted})) return *named;
    const Index position = to_whole(wanted).value_or(0);
    require(position != 0 && std::abs(position) <= width_, place(top()), "there is no column ",
            Quoted{wanted}, "; give a name from the header, or a position from 1 to ", width_);
    return position > 0 ? position - 1 : width_ + position;
  }

  /// Where the rows of data start.
  Lines body() const {
    // Without a header, a short first row may be damaged data: only a clear title is skipped.
    Lines lines = header_ || title_stands_apart() ? top().start : layout_.rows[0].start;
    if (Row row; header_) next_row(lines, separator(), row);
    return lines;
  }

  /// Calls `visit` on each row of data, all of the table's width.
  template <class Visit>
  void for_each(Visit visit) const {
    Lines lines = body();
    Row row;
    Index count = 0;
    for (; next_row(lines, separator(), row); ++count) {
      check(row);
      visit(std::as_const(row));
    }
    require(count > 0, file_, ": there are no rows of data below the header");
  }

 private:
  /// Spreadsheets pad a title, or a name and a value, to the table's width.
  bool is_title(const Row& row) const {
    return !row.fault && width_ > 1 && row.used() < width_ &&
           (row.size() != layout_.width || row.used() <= 2);
  }

  bool title_stands_apart() const {
    const Row& first = layout_.rows[0];
    return top_ > 0 && top().after_gap && !to_number(first[0]) &&
           (first.used() == 1 || separator() == ' ');
  }

  void check(const Row& row) const {
    if (row.fault) fail(place(row), row.fault);
    if (row.size() >= width_ && row.used() <= width_) return;
    fail(place(row, std::min(row.size(), width_)), "the table has ", width_,
         " columns, but this row has ", row.size(), "; give every row as many, quote cells ",
         "that hold the separator, and start notes above the table with \"# \"");
  }

  std::string_view file_;
  Layout layout_;
  Index width_ = 0;
  Index top_ = 0;
  bool header_ = false;
  Row comment_;
  Row names_;
};

}  // namespace sca::io::detail
