// Each kind of supervision, from arrays whose shapes the package has checked.

#include "sources.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <string>
#include <string_view>
#include <vector>

#include "module.hpp"

namespace sca::python {
namespace {

using Numbers = VectorIn<double>;

Source pairs(const RowsIn& rows, const VectorIn<bool>& similar, const Numbers& weights) {
  Pairs result;
  result.reserve(rows.shape(0));
  for (std::size_t i = 0; i < rows.shape(0); ++i) {
    result.add(rows(i, 0), rows(i, 1), similar(i), weights(i));
  }
  return {std::move(result)};
}

Source ratings(const RowsIn& rows, const Numbers& values, const Numbers& weights,
               double least_alike, double most_alike) {
  GradedPairs result(least_alike, most_alike);
  for (std::size_t i = 0; i < rows.shape(0); ++i) {
    result.add(rows(i, 0), rows(i, 1), values(i), weights(i));
  }
  return {std::move(result)};
}

template <class Kind, int... Column>
Source comparisons(const RowsIn& rows, const Numbers& weights) {
  Kind result;
  for (std::size_t i = 0; i < rows.shape(0); ++i) result.add(rows(i, Column)..., weights(i));
  return {Comparisons(std::move(result))};
}

/// Each class is a position among the `names`, or negative for no label.
Source labels(const VectorIn<std::int64_t>& classes, const std::vector<std::string>& names) {
  std::vector<std::string_view> known(classes.size());
  for (std::size_t i = 0; i < known.size(); ++i) {
    if (classes(i) >= 0) known[i] = names.at(classes(i));
  }
  return {Labels(known)};
}

}  // namespace

void bind_sources(nb::module_& module) {
  nb::class_<Source>(module, "Source")
      .def_static("pairs", pairs)
      .def_static("ratings", ratings)
      .def_static("labels", labels)
      .def_static("tags",
                  [](const std::vector<std::vector<int>>& all) { return Source{Tags(all)}; })
      .def_static("links", [](const RowsIn& rows) { return Source{Links(edges_of(rows))}; })
      .def_static("triplets", comparisons<Triplets, 0, 1, 2>)
      .def_static("odd_one_out", comparisons<OddOneOut, 0, 1, 2>)
      .def_static("quadruplets", comparisons<Quadruplets, 0, 1, 2, 3>);
}

}  // namespace sca::python
