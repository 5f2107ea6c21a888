#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <string_view>

#include "sca/io/detail/columns/shape.hpp"

// Files about pairs that do not list one pair a row.
namespace sca::io::detail {

/// Whether the names along the top are those down the side.
inline bool is_named_square(const Table& table) {
  const auto& top = table.top().cells;
  const Index size = table.width() - 1;
  if (size < 2 || is_number(top[0]) || std::ssize(table.head()) < std::min(size, sampled_rows / 2))
    return false;
  const std::set<std::string_view> across(top.begin() + 1, top.end());
  const Column side(table, 0);
  return side.distinct() == side.rows() &&
         side.nearly_all([&](auto id) { return across.contains(id); }) &&
         !Column(table, 1).mostly(is_word);
}

/// Whether rows have many lengths, and each starts with an id of its own.
inline bool is_adjacency_lists(const Table& table, const Shape& shape) {
  std::set<Index> lengths;
  std::set<std::string_view> starts;
  Index odd = 0;
  const auto is_id = [&](std::string_view cell) { return cell.empty() || shape.could_be_id(cell); };
  for (const Row& row : table.first_rows()) {
    if (!starts.insert(row[0]).second || !std::ranges::all_of(row.cells, is_id)) return false;
    lengths.insert(row.used());
    odd += row.used() != table.width();
  }
  return lengths.size() > 2 && 4 * odd > std::ssize(table.first_rows());
}

/// The pairs of Labeled Faces in the Wild, whose rows of three cells would pass for ours.
inline bool is_lfw(std::string_view text) {
  const auto pattern = [](std::string_view line) {
    std::string kinds;
    while (!trim(line).empty()) kinds += is_whole(take_word(line)) ? '1' : 'a';
    return kinds;
  };
  text = text.substr(0, text.find_last_not_of('\n') + 1);
  Lines lines{text};
  const std::string counts = pattern(lines.take());
  return (counts == "1" || counts == "11") && pattern(lines.take()) == "a11" &&
         pattern(text.substr(text.rfind('\n') + 1)) == "a1a1";
}

/// A narrow array is a table without a header. PyTorch Geometric keeps links as two long rows.
inline std::string array_to_csv(RowMatrix<double> values, Index most_columns) {
  if (values.rows() == 2 && values.cols() > most_columns) values.transposeInPlace();
  std::string text;
  for (const auto& row : values.rowwise()) {
    for (const double value : row) text += number_text(value) + ',';
    text.back() = '\n';
  }
  return text;
}

}  // namespace sca::io::detail
