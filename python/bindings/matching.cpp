// Duplicates within one set of items, and matches between two.

#include <nanobind/stl/optional.h>

#include <optional>

#include "model.hpp"
#include "sca/hnsw.hpp"
#include "sca/match.hpp"
#include "sources.hpp"
#include "work.hpp"

// The library names a query first, so a pair's `first` items are its queries.
namespace sca::python {
namespace {

Array<std::uint8_t> matches_of(const Model& model, const ItemView& first, const ItemView* second,
                               std::optional<double> threshold, bool one_to_one) {
  const MatchOptions options{threshold, one_to_one, hnsw};
  return to_records(without_gil([&] {
    return second ? match(model.runtime, *second, first, options)
                  : match(model.runtime, first, options);
  }));
}

/// The rows of `second` come before those of `first`.
Array<Index> clusters_of(const Model& model, const ItemView& first, const ItemView* second,
                         std::optional<double> threshold, bool one_to_one) {
  const MatchOptions options{threshold, one_to_one, hnsw};
  return to_array(without_gil([&] {
    return second ? clusters(model.runtime, *second, first, options)
                  : clusters(model.runtime, first, options);
  }));
}

Array<std::uint8_t> questions_of(const Model& model, const ItemView& first, const ItemView* second,
                                 const Source& labelled, Index count, std::uint64_t seed) {
  const Pairs& known = std::get<Pairs>(labelled.kind);
  const LabelingOptions options{.count = count, .seed = seed};
  return to_records(without_gil([&] {
    return second ? pairs_to_label(model.runtime, *second, first, known, options)
                  : pairs_to_label(model.runtime, first, known, options);
  }));
}

}  // namespace

void bind_matching(nb::class_<Model>& model) {
  const auto first = nb::arg("first");
  const auto second = nb::arg("second").none();
  const auto threshold = nb::arg("threshold").none();
  model.def("match", matches_of, first, second, threshold, nb::arg("one_to_one"))
      .def("clusters", clusters_of, first, second, threshold, nb::arg("one_to_one"))
      .def("pairs_to_label", questions_of, first, second, nb::arg("labelled"), nb::arg("count"),
           nb::arg("seed"));
}

}  // namespace sca::python
