#pragma once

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

inline Numbers numbers(const sca::io::ItemTable& items) {
  const auto dense = [](const auto& values) { return sca::RowMatrix<double>(values); };
  const sca::RowMatrix<double> values = std::visit(dense, items.values);
  Numbers rows;
  for (const auto& row : values.rowwise()) rows.emplace_back(row.begin(), row.end());
  return rows;
}

}  // namespace io_test
