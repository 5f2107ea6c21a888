#pragma once

#include <variant>

#include "arrays.hpp"
#include "sca/tasks/labels.hpp"
#include "sca/tasks/links.hpp"

namespace sca::python {

/// Supervision of any kind.
struct Source {
  std::variant<Pairs, GradedPairs, Labels, Tags, Links, Comparisons> kind;
};

/// An array of two columns, as a PairList.
class Edges {
 public:
  explicit Edges(const RowsIn& rows) : rows_(rows) {}

  Index size() const { return rows_.shape(0); }
  Edge operator[](Index at) const { return detail::checked_edge(rows_(at, 0), rows_(at, 1), at); }

  std::vector<Edge> all() const {
    std::vector<Edge> edges(size());
    for (Index at = 0; at < size(); ++at) edges[at] = (*this)[at];
    return edges;
  }

 private:
  const RowsIn& rows_;
};

}  // namespace sca::python
