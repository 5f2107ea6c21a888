#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "sca/io/detail/text/cells.hpp"
#include "sca/io/detail/text/lines.hpp"
#include "sca/io/item_table.hpp"

namespace sca::io::detail {

inline std::string_view without_comment(std::string_view line) {
  return line.substr(0, line.find('#'));
}

/// An item with several labels has commas between them, and one with none starts with a blank.
inline std::string_view take_labels(std::string_view& line) {
  std::string_view rest = line;
  return !line.empty() && is_space(line[0]) && take_word(rest).contains(':') ? "" : take_word(line);
}

/// Whether the first line with more than a label goes on with "index:value".
inline bool is_libsvm(const File& file) {
  for (Lines lines{file.bytes}; !lines.done() && lines.number < 1000;) {
    std::string_view line = without_comment(lines.take());
    const std::string_view labels = take_labels(line);
    std::string_view word = take_word(line);
    if (!labels.empty() && !to_number(labels.substr(0, labels.find(',')))) break;
    if (word.empty()) continue;
    const std::string_view index = take_until(word, ':');
    return (index == "qid" || to_whole(index)) && !word.empty() &&
           word.find_first_of(":,;") == word.npos;
  }
  return false;
}

/// Index j is column j. Guessing whether a file counts from 0 or 1 would shift the features of any
/// file that happens not to use index 0.
inline ItemTable parse_libsvm(const File& file) {
  ItemTable items;
  items.source = file.name;
  items.open_width = true;
  std::vector<int> starts{0};
  std::vector<int> indices;
  std::vector<double> values;
  Index cols = 0;
  for (Lines lines{file.bytes}; !lines.done();) {
    std::string_view line = without_comment(lines.take());
    if (trim(line).empty()) continue;
    Place place{file.name, lines.number, 1};
    std::string& tags = items.labels.emplace_back();
    for (std::string_view labels = take_labels(line); !labels.empty();) {
      const std::string_view label = take_until(labels, ',');
      require(to_number(label).has_value(), place, "expected a numeric label, but found ",
              Quoted{label});
      items.multi_label = items.multi_label || !tags.empty();
      append_to(tags, "|", to_label(label));
    }

    Index previous = -1;
    for (auto word = take_word(line); !word.empty(); word = take_word(line)) {
      if (++place.column == 2 && word.starts_with("qid:")) continue;
      const auto colon = word.find(':');
      require(colon != std::string_view::npos, place, "expected index:value, but found ",
              Quoted{word});
      const Index index = whole_at(place, word.substr(0, colon), 0, max_extent - 1);
      require(index > previous, place, "index ", index, " follows ", previous,
              "; list each index once, in rising order");
      indices.push_back(previous = index);
      values.push_back(number_at(place, word.substr(colon + 1)));
    }
    cols = std::max(cols, previous + 1);
    check_shape(file.name, std::ssize(starts), max_extent);
    check_values(file.name, std::ssize(values));
    starts.push_back(std::ssize(values));
  }
  check_shape(file.name, std::ssize(items.labels), cols);
  items.values.emplace<SparseRows<double>>(
      Eigen::Map<const SparseRows<double>>(std::ssize(items.labels), cols, std::ssize(values),
                                           starts.data(), indices.data(), values.data()));
  return items;
}

}  // namespace sca::io::detail
