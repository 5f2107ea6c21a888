// Search and classification.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <optional>
#include <vector>

#include "hits.hpp"
#include "model.hpp"
#include "module.hpp"
#include "sources.hpp"
#include "work.hpp"

namespace sca::python {
namespace {

Array<std::uint8_t> search_items(const Model& model, const ItemView& items, const ItemView& queries,
                                 Index top, OnlyComponent component) {
  return hit_records(
      without_gil([&] { return model.runtime.search(items, queries, {top, component}); }));
}

Array<std::uint8_t> neighbors_of(const Model& model, const ItemView& items, Index top,
                                 OnlyComponent component) {
  return hit_records(without_gil([&] { return model.runtime.neighbors(items, {top, component}); }));
}

RuntimeIndex index_of(const Model& model, const ItemView& items) {
  return without_gil([&] { return model.runtime.search_index(items); });
}

Array<std::uint8_t> search_index(const RuntimeIndex& index, const ItemView& queries, Index top,
                                 OnlyComponent component) {
  return hit_records(without_gil([&] { return index.search(queries, {top, component}); }));
}

RuntimeClassifier classifier_of(const Model& model, const ItemView& items, const Source& labels) {
  return without_gil(
      [&] { return model.runtime.classifier(items, std::get<Labels>(labels.kind)); });
}

Array<double> class_scores(const RuntimeClassifier& classifier, const ItemView& queries) {
  return to_array(without_gil([&] { return classifier.scores(queries); }));
}

}  // namespace

void bind_search(nb::module_& module, nb::class_<Model>& model) {
  nb::class_<RuntimeClassifier>(module, "Classifier")
      .def_prop_ro("classes", &RuntimeClassifier::classes)
      .def("scores", class_scores);
  nb::class_<RuntimeIndex>(module, "SearchIndex")
      .def_prop_ro("size", &RuntimeIndex::size)
      .def("search", search_index, nb::arg("queries"), nb::arg("top"), nb::arg("component").none());
  model.def("search_index", index_of)
      .def("search", search_items, nb::arg("items"), nb::arg("queries"), nb::arg("top"),
           nb::arg("component").none())
      .def("neighbors", neighbors_of, nb::arg("items"), nb::arg("top"), nb::arg("component").none())
      .def("classifier", classifier_of);
}

}  // namespace sca::python
