#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "similarity/inputs.hpp"

namespace sca::cli {

inline constexpr const char* reasons_help =
    "Add the column reasons: the fields that speak most for each";

/// The cells of that column, as in name|phone.
inline std::vector<std::string> leading_fields(const Explainer& explainer, const ItemView& firsts,
                                               const ItemView& seconds,
                                               const std::vector<Edge>& edges) {
  constexpr std::size_t at_once = 16384;
  std::vector<std::string> cells;
  for (std::size_t begin = 0; begin < edges.size(); begin += at_once) {
    const std::vector some(edges.begin() + begin,
                           edges.begin() + std::min(begin + at_once, edges.size()));
    for (const Reasons& reasons : explainer.reasons(firsts, seconds, some)) {
      std::string& cell = cells.emplace_back();
      for (const std::string& name : reasons.leading_fields())
        cell.append(cell.empty() ? "" : "|").append(name);
    }
  }
  return cells;
}

}  // namespace sca::cli
