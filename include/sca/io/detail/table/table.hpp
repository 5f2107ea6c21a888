#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sca/io/detail/formats/arff.hpp"
#include "sca/io/detail/table/layout.hpp"

namespace sca::io::detail {

/// The one reader of text tables. It finds the separator, the width, the decimal mark and the lines
/// that are no data, and hands over cells as text. What the columns mean is a later step.
class Table {
 public:
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  /// `file` must outlive the table.
  Table(File& file, const TableOptions& options)
      : file_(file), options_(options), header_(options.header) {
    prepare_text(file);
    if (is_arff(file)) {
      arff_to_csv(file);
      header_ = true;
    }
    find_rows();
    for (const Row& row : rows_) {
      require(row.size() <= max_cells, place(row), "the row is past the limit of ", max_cells,
              " cells");
    }
    head_ = std::ssize(rows_);
    sample_the_rest();
    // A separator at the end of each row makes no column.
    for (const Row& row : rows_) width_ = std::max(width_, std::min(row.used(), layout_width_));
    skip_count_line();
    find_top();
    find_decimal_mark();
  }

  std::string_view name() const { return file_.name; }
  const TableOptions& options() const { return options_; }
  std::string_view separator() const { return separator_; }
  char decimal_mark() const { return mark_; }
  bool points_are_certain() const { return mark_ == '.' && mark_is_certain_; }
  Index width() const { return width_; }
  Place place(const Row& row, Index column = -1) const { return {name(), row.line, column + 1}; }
  Advice advice(std::string_view option, std::string_view value) const {
    return {options_.messages, option, value};
  }

  /// Whether the first line was the number of rows, as word2vec and OpenKE write it.
  bool has_count_line() const { return counted_; }

  /// The first row below any title, and whether it is the header, if that is known yet.
  const Row& top() const { return rows_[top_]; }
  std::optional<bool> header() const { return header_; }

  void set_header(bool header, bool spans_the_table = true) {
    header_ = header;
    if (header && spans_the_table) check_width(top());
  }

  /// Takes the rows above `row`, which is one of first_rows(), for a title.
  void start_at(const Row& row) { top_ = &row - rows_.data(); }

  /// The first rows of the file, with any title and header.
  std::span<const Row> first_rows() const { return std::span(rows_).first(head_); }

  /// Rows of data from all over the table, and those of them that follow each other at its top.
  std::span<const Row> sample() const { return std::span(rows_).subspan(first_data()); }
  std::span<const Row> head() const { return sample().first(head_ - first_data()); }

  /// The header, or else a last comment of the right width, where NumPy puts the header.
  const Row& names() const { return header_ == true ? top() : comment_; }
  bool has_names() const { return names().size() > 0; }

  /// A column by its name, in any case, or else by its position.
  std::optional<Index> find(std::string_view wanted) const {
    if (wanted.empty()) return {};
    const auto& cells = names().cells;
    auto found = std::ranges::find(cells, wanted);
    if (found == cells.end()) {
      found = std::ranges::find_if(cells, [&](auto cell) { return same_word(cell, wanted); });
    }
    if (found != cells.end() && found - cells.begin() < width_) return found - cells.begin();
    const Index position = to_whole(wanted).value_or(0);
    if (position == 0 || std::abs(position) > width_) return {};
    return position > 0 ? position - 1 : width_ + position;
  }

  Index column(std::string_view wanted) const {
    const auto found = find(wanted);
    if (!found) {
      fail(place(top()), "there is no column ", Quoted{wanted},
           "; give a name from the header, or a position from 1 to ", width_);
    }
    return *found;
  }

  /// A cell as a number. The decimal mark is the same throughout the table.
  std::optional<double> number(std::string_view cell) const {
    if (!cell.contains(mark_ == '.' ? ',' : '.')) return to_decimal(cell);
    return mark_is_certain_ || may_be_thousands(cell) ? std::nullopt : to_decimal(cell);
  }

  /// The text of the rows of data, and the number of the line before it.
  Lines body() const {
    // Without a header, a short first row may be damaged data: only a clear title is skipped.
    const Row& first = header_ == true || title_stands_apart() ? top() : rows_[0];
    Splitter splitter(first.start, first.line, separator_);
    Row row;
    if (header_ == true) splitter.next_row(row);
    splitter.start_row(row);
    return {{row.start, end()}, row.line - 1};
  }

  /// False for a comment among the rows, or the header again where files were joined.
  bool is_data(const Row& row) const {
    if (!fits(row) && is_comment_mark(*row.start) &&
        (separator_ == " " || is_space(row.start[1]))) {
      return false;
    }
    return header_ != true || width_ == 1 || row.cells != top().cells ||
           std::ranges::any_of(row.cells, is_number);
  }

  bool fits(const Row& row) const { return row.size() >= width_ && row.used() <= width_; }

  void check_width(const Row& row) const {
    if (fits(row)) return;
    fail(place(row, std::min(row.size(), width_)), "the table has ", width_,
         " columns, but this row has ", row.size(), "; give every row as many, quote cells that ",
         "hold the separator, start notes with \"# \", or name the separator with ",
         advice("separator", "TEXT"));
  }

  /// Calls `visit` on each row of data, however wide.
  void for_each(const std::invocable<const Row&> auto& visit) const {
    const Lines lines = body();
    Splitter splitter(lines, separator_);
    bool any = false;
    for (Row row; splitter.next_row(row);) {
      if (!is_data(row)) continue;
      visit(std::as_const(row));
      any = true;
    }
    require(any, name(), ": there are no rows of data below the header");
  }

 private:
  const char* end() const { return file_.bytes.data() + file_.bytes.size(); }
  Index first_data() const { return top_ + header_.value_or(true); }

  /// Finds the layout below the comments, and then takes back those that are rows after all.
  void find_rows() {
    const Lines all{file_.bytes};
    Lines lines = past_comments(all);
    if (lines.done()) lines = all;
    Layout layout = options_.separator.empty() ? find_layout(lines)
                                               : given_layout(lines, options_.separator, name());
    require(!layout.rows.empty(), name(), ": there are no rows of data");
    separator_ = layout.separator;
    layout_width_ = layout.width;
    for (Lines above = all; above.number < lines.number;) {
      const Lines here = above;
      const std::string_view line = trim(above.take());
      if (line.empty() || !is_comment_mark(line[0])) continue;
      Row row;
      Splitter(here, separator_).next_row(row);
      // "#tag" starts a row, and so does the word "#" before its vector.
      const bool attached = line.size() > 1 && !is_space(line[1]) && line[1] != line[0];
      const bool vector = separator_ == " " && is_number(row[1]) && is_word(layout.rows[0][0]);
      if (row.size() == layout.width && (attached || vector)) {
        layout = sample_layout(here, separator_);
        break;
      }
      const bool may_name = line[0] == '#' && line.size() > 1 &&
                            Splitter(line.data() + 1, above.number, separator_).next_row(row);
      comment_ = may_name && row.used() == layout.width ? row : Row();
    }
    rows_ = std::move(layout.rows);
  }

  /// A sorted table's top is unlike the rest. A jump may land inside a quoted cell, so only rows of
  /// the right width are kept.
  void sample_the_rest() {
    const Index jumps = std::min(sampled_rows, max_cells / layout_width_);
    Splitter splitter(rows_.back().start, 0, separator_);
    Row row;
    splitter.next_row(row);
    const std::string_view rest(splitter.at(), end());
    for (Index jump = 0; jump < jumps; ++jump) {
      const std::size_t at = rest.size() * jump / jumps;
      if (rest.data() + at >= splitter.at()) {
        const std::size_t start = std::min(rest.find('\n', at), rest.size() - 1) + 1;
        splitter = Splitter(rest.data() + (at == 0 ? 0 : start), 0, separator_);
        if (splitter.next_row(row) && row.size() == layout_width_) rows_.push_back(row);
      }
    }
  }

  void skip_count_line() {
    if (head_ < 2 || width_ < 3) return;
    std::string_view line = first_statement({rows_[0].start, end()}, "");
    const auto count = to_whole(take_word(line));
    if (!count || (!line.empty() && to_whole(trim(line)) != width_ - 1)) return;
    const std::string_view rest(rows_[1].start, end());
    counted_ = (!line.empty() && is_word(rows_[1][0])) ||
               count == count_lines(rest.substr(0, rest.find_last_not_of('\n') + 1));
    if (!counted_) return;
    rows_.erase(rows_.begin());
    --head_;
    header_ = header_.value_or(false);
  }

  void find_top() {
    // Spreadsheets pad a title, or a name and a value, to the table's width.
    const auto is_title = [&](const Row& row) {
      return width_ > 1 && row.used() < width_ && (row.size() != layout_width_ || row.used() <= 2);
    };
    while (top_ < head_ && is_title(rows_[top_])) ++top_;
    if (top_ == head_) top_ = 0;
    // A row above the header may name groups of columns, and leave gaps between those names.
    const auto words = [&](Index k) { return std::ranges::count_if(rows_[k].cells, is_word); };
    if (header_ != false && top_ + 2 < head_ && words(top_) + top()[0].empty() < width_ &&
        std::ranges::none_of(top().cells, is_number) && words(top_ + 1) == width_ &&
        std::ranges::any_of(rows_[top_ + 2].cells, is_number)) {
      ++top_;
    }
    if (top_ == 0 || top().after_gap) return;

    // R writes no name above its row names.
    Row& above = rows_[top_ - 1];
    if (width_ > 2 && above.size() == width_ - 1 && std::ranges::all_of(above.cells, is_word) &&
        (is_word(top()[0]) || top()[0] == "1") && is_number(top()[width_ - 1])) {
      above.cells.insert(above.cells.begin(), "");
      --top_;
    }
  }

  bool title_stands_apart() const {
    return top_ > 0 && top().after_gap && !is_number(rows_[0][0]) &&
           (rows_[0].used() == 1 || separator_ == " ");
  }

  /// By a vote of the numbers whose mark can separate no thousands.
  void find_decimal_mark() {
    Index points = 0, commas = 0;
    for (const Row& row : std::span(rows_).subspan(top_)) {
      for (const std::string_view cell : row.cells) {
        const auto mark = cell.find_first_of(".,");
        if (mark == cell.npos || !is_number(cell) || may_be_thousands(cell)) continue;
        ++(cell[mark] == '.' ? points : commas);
      }
    }
    mark_is_certain_ = points + commas > 0;
    mark_ = commas > points || (commas == points && separator_ == ";") ? ',' : '.';
  }

  const File& file_;
  TableOptions options_;
  std::optional<bool> header_;
  std::string_view separator_;
  std::vector<Row> rows_;   ///< The first rows, and then a sample of the others.
  Index head_ = 0;          ///< The number of first rows.
  Index layout_width_ = 1;  ///< The commonest number of cells, empty ones included.
  Index width_ = 1;
  Index top_ = 0;
  Row comment_;
  bool counted_ = false;
  char mark_ = '.';
  bool mark_is_certain_ = false;
};

}  // namespace sca::io::detail
