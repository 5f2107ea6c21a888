// What a fitted model says of pairs.

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <string>
#include <utility>
#include <vector>

#include "model.hpp"
#include "sca/evaluate.hpp"
#include "sources.hpp"
#include "work.hpp"

namespace sca::python {
namespace {

Array<double> log_odds_of(const Model& model, const ItemView& items, const RowsIn& pairs) {
  return to_array(without_gil([&] { return model.runtime.log_odds(items, edges_of(pairs)); }));
}

Array<double> signatures_of(const Model& model, const ItemView& items, const RowsIn& pairs) {
  return to_array(without_gil([&] { return model.runtime.signatures(items, edges_of(pairs)); }));
}

Array<double> vectors_of(const Model& model, const ItemView& items, Index component) {
  return to_array(without_gil([&] { return model.runtime.transform(items, component); }));
}

/// Of each component's vectors.
std::vector<Index> widths_of(const Model& model) {
  std::vector<Index> widths;
  for (const auto& embedding : model.runtime.embeddings()) widths.push_back(embedding.size());
  return widths;
}

/// A component's factor, and its scales.
std::pair<Array<double>, Array<double>> metric_of(const Model& model, Index component) {
  auto all = model.runtime.embeddings();
  detail::require(component >= 0 && component < std::ssize(all), "there is no component ",
                  component, ": the model has ", all.size());
  return {to_array(std::move(all[component].factor)), to_array(std::move(all[component].scales))};
}

std::vector<std::pair<std::string, double>> figures_of(const Model& model, const ItemView& items,
                                                       const Source& source, std::uint64_t seed) {
  return without_gil([&] {
    const auto measure = [&](const auto& kind) {
      return evaluate(model.runtime, items, kind, seed);
    };
    std::vector<std::pair<std::string, double>> figures;
    for (const auto& [name, value] : std::visit(measure, source.kind)) {
      figures.emplace_back(name, value);
    }
    return figures;
  });
}

}  // namespace

void bind_scoring(nb::class_<Model>& model) {
  model.def("log_odds", log_odds_of)
      .def("signatures", signatures_of)
      .def("evaluate", figures_of)
      .def("transform", vectors_of)
      .def("metric", metric_of)
      .def_prop_ro("widths", widths_of);
}

}  // namespace sca::python
