#pragma once

#include <variant>
#include <vector>

#include "arrays.hpp"
#include "sca/tasks/labels.hpp"
#include "sca/tasks/links.hpp"

namespace sca::python {

/// Supervision of any kind.
struct Source {
  std::variant<Pairs, GradedPairs, Labels, Tags, Links, Comparisons> kind;
};

/// From the first two columns.
inline std::vector<Edge> edges_of(const RowsIn& rows) {
  const auto cells = rows.view();
  std::vector<Edge> edges(cells.shape(0));
  for (Index at = 0; at < std::ssize(edges); ++at) {
    edges[at] = detail::checked_edge(cells(at, 0), cells(at, 1), at);
  }
  return edges;
}

}  // namespace sca::python
