#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sca/io/detail/text/cells.hpp"

namespace sca::io::detail {

/// Empties the labels that stand for none. Among codes of two capitals, NA is a code too.
inline void clear_missing_labels(std::vector<std::string>& labels, std::string_view file,
                                 const Messages& messages) {
  const auto is_code = [](std::string_view label) {
    return label.size() == 2 && std::ranges::all_of(label, is_upper);
  };
  Index codes = 0, others = 0;
  for (const std::string& label : labels) {
    if (!is_missing(label)) ++(is_code(label) ? codes : others);
  }
  const bool na_is_code = codes > others;
  if (na_is_code && std::ranges::contains(labels, "NA")) {
    warn(messages, file,
         ": \"NA\" is taken as a label, as the others are codes like it; leave a cell empty for "
         "none");
  }
  Index cleared = 0;
  std::string spelling;
  for (std::string& label : labels) {
    if (label.empty() || !is_missing(label) || (na_is_code && label == "NA")) continue;
    spelling = std::exchange(label, "");
    ++cleared;
  }
  if (cleared == 0) return;
  warn(messages, file, ": ", Quoted{spelling}, " stands for no label (such rows: ", cleared,
       "); if it is a class, rename it");
}

}  // namespace sca::io::detail
