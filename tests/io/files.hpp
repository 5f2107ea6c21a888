#pragma once

#include <concepts>
#include <string>
#include <variant>
#include <vector>

#include "catch.hpp"
#include "sca/io/items.hpp"

namespace io_test {

using Strings = std::vector<std::string>;
using Numbers = std::vector<std::vector<double>>;

inline std::string fixture(const std::string& name) { return SCA_TEST_DIR "/io/fixtures/" + name; }

inline sca::io::ItemTable items_of(const std::string& bytes,
                                   const sca::io::ItemOptions& options = {}) {
  return sca::io::detail::parse_items({"items", bytes}, options);
}

/// Keeps what a reader says.
struct Heard {
  std::string summary, warnings;

  sca::io::Messages messages() {
    return {[this](const std::string& line) { summary += line; },
            [this](const std::string& line) { warnings += line; }};
  }
};

/// `count` lines of line(k).
std::string lines_of(int count, const std::invocable<int> auto& line) {
  std::string text;
  for (int k = 0; k < count; ++k) text += line(k) + '\n';
  return text;
}

using sca::io::detail::joined;

inline Numbers numbers(const sca::io::ItemTable& items) {
  Numbers rows(items.rows(), std::vector<double>(items.cols()));
  sca::detail::for_each_row(items.view(), [&](sca::Index row, const sca::ItemView::Row& cells) {
    for (const auto& [column, value] : cells) rows[row][column] = value;
  });
  return rows;
}

}  // namespace io_test
