#pragma once

#include <string_view>
#include <vector>

#include "sca/io/detail/text/cells.hpp"
#include "sca/io/detail/text/lines.hpp"
#include "sca/io/item_table.hpp"

namespace sca::io::detail {

inline bool is_matrix_market(const File& file) {
  std::string_view text = file.bytes;
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  return same_word(trim(text).substr(0, 14), "%%MatrixMarket");
}

class MatrixMarket {
 public:
  explicit MatrixMarket(const File& file) : file_(file), lines_{file.bytes} {
    std::string_view banner = lines_.take();
    take_word(banner);
    const auto word = [&](std::initializer_list<std::string_view> known) {
      const std::string_view found = take_word(banner);
      require(is_one_of(found, known), place(), Quoted{found},
              " is not supported; the banner must ",
              "be like \"%%MatrixMarket matrix coordinate real general\"");
      return found;
    };
    word({"matrix"});
    dense_ = same_word(word({"coordinate", "array"}), "array");
    pattern_ =
        same_word(word({"real", "double", "integer", "unsigned-integer", "pattern"}), "pattern");
    const std::string_view symmetry = word({"general", "symmetric", "skew-symmetric"});
    mirror_ = same_word(symmetry, "general") ? 0 : same_word(symmetry, "symmetric") ? 1 : -1;
    require(!(dense_ && pattern_), place(), "an array cannot be a pattern");

    start_line();
    rows_ = whole(1, max_extent);
    cols_ = whole(1, max_extent);
    require(mirror_ == 0 || rows_ == cols_, place(), "a symmetric matrix must be square");
    const Index stored = mirror_ == 0 ? rows_ * cols_ : rows_ * (rows_ + mirror_) / 2;
    entries_ = dense_ ? stored : whole(0, max_values);
    end_line();
    check_values(file.name, dense_ ? rows_ * cols_ : entries_);
    require(entries_ <= (std::ssize(lines_.rest) + 1) / (dense_ ? 2 : 4), place(),
            "the file is too short for ", entries_, " entries; it may be cut off");
  }

  ItemTable read() {
    ItemTable items;
    items.source = file_.name;
    if (dense_) {
      read_array(items.values.emplace<RowMatrix<double>>());
    } else {
      read_coordinates(items.values.emplace<SparseRows<double>>());
    }
    if (next_line()) fail(place(), "there are more entries than the ", entries_, " declared");
    return items;
  }

 private:
  void read_array(RowMatrix<double>& values) {
    values.setZero(rows_, cols_);
    for (Index col = 0; col < cols_; ++col) {
      for (Index row = mirror_ == 0 ? 0 : col + (mirror_ < 0); row < rows_; ++row) {
        start_line();
        values(row, col) = number();
        if (mirror_ != 0) values(col, row) = mirror_ * values(row, col);
        end_line();
      }
    }
  }

  void read_coordinates(SparseRows<double>& values) {
    std::vector<Eigen::Triplet<double>> triplets;
    triplets.reserve(entries_);
    for (Index entry = 0; entry < entries_; ++entry) {
      start_line();
      const Index row = whole(1, rows_) - 1;
      const Index col = whole(1, cols_) - 1;
      const double value = pattern_ ? 1 : number();
      end_line();
      triplets.emplace_back(row, col, value);
      if (mirror_ != 0 && row != col) triplets.emplace_back(col, row, mirror_ * value);
    }
    values.resize(rows_, cols_);
    values.setFromTriplets(triplets.begin(), triplets.end());
    // Repeats add up, as in SciPy, except where that would double what was meant once.
    require(values.nonZeros() == std::ssize(triplets) || (mirror_ == 0 && !pattern_), file_.name,
            ": an entry is given twice; list each once, and one triangle of a symmetric matrix");
    require(values.coeffs().allFinite(), file_.name, ": repeated entries add up to infinity");
  }

  bool next_line() {
    while (!lines_.done()) {
      line_ = trim(lines_.take());
      column_ = 0;
      if (!line_.empty() && line_[0] != '%') return true;
    }
    return false;
  }

  void start_line() {
    if (!next_line()) fail(place(), "the file ends too early; it may be cut off");
  }
  void end_line() const {
    require(line_.empty(), place(column_ + 1), "expected the end of the line, but found ",
            Quoted{trim(line_)});
  }
  double number() { return number_at(place(++column_), take_word(line_)); }
  Index whole(Index low, Index high) {
    return whole_at(place(++column_), take_word(line_), low, high);
  }
  Place place(Index column = 0) const { return {file_.name, lines_.number, column}; }

  const File& file_;
  Lines lines_;
  std::string_view line_;
  Index column_ = 0;
  bool dense_ = false;
  bool pattern_ = false;
  int mirror_ = 0;  ///< What an entry is multiplied by across the diagonal.
  Index rows_ = 0;
  Index cols_ = 0;
  Index entries_ = 0;
};

}  // namespace sca::io::detail
