// A model's shape, and its file.

#include "model.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <filesystem>
#include <string>
#include <utility>

#include "module.hpp"
#include "sca/io/item_table.hpp"
#include "sca/io/model_file.hpp"
#include "text.hpp"
#include "work.hpp"

namespace sca::python {
namespace {

Model from_saved(io::SavedModel<> saved) {
  return {RuntimeModel(std::move(saved.model)), std::move(saved.notes)};
}

Model load_model(const std::filesystem::path& path) {
  return without_gil([&] { return from_saved(io::load_model(path)); });
}

void save_model(const Model& model, const std::filesystem::path& path) {
  without_gil([&] { io::save_model(path, model.runtime.any(), model.notes); });
}

std::string model_state(const Model& model) {
  return io::detail::model_text(model.runtime.any(), model.notes);
}

void restore_model(Model* model, std::string text) {
  new (model) Model(from_saved(io::detail::parse_model({"the pickle", std::move(text)})));
}

Model with_threads(const Model& model, int threads) {
  detail::thread_count(threads);
  return {RuntimeModel(model.runtime.any(), threads), model.notes};
}

/// Of the columns that the model takes, if they have any.
std::vector<Text> names_of(const Model& model) {
  const Encoder encoder = model.runtime.encoder();
  if (!encoder.schema()) return texts_of(model.notes.features);
  std::vector<Text> names;
  for (const Field& field : encoder.schema()->fields) names.push_back({field.name});
  return names;
}

}  // namespace

void bind_model(nb::module_& module) {
  module.attr("ids_from_features") = std::string(io::ids_from_features);
  nb::class_<Model> model(module, "Model");
  model.def_static("unfitted", [](int threads) { return Model{RuntimeModel({}, threads)}; })
      .def_static("load", load_model)
      .def("save", save_model)
      .def("__getstate__", model_state)
      .def("__setstate__", restore_model)
      .def("with_threads", with_threads)
      .def_prop_ro("sentences", [](const Model& self) { return Text{self.notes.sentences}; })
      .def_prop_ro("threads", [](const Model& self) { return self.runtime.threads(); })
      .def_prop_ro("tabular",
                   [](const Model& self) { return self.runtime.encoder().schema() != nullptr; })
      .def_prop_ro("names", names_of)
      .def_prop_ro("id_column", [](const Model& self) { return Text{self.notes.id_column}; })
      .def_prop_ro("features", [](const Model& self) { return self.runtime.shape().features; })
      .def_prop_ro("components",
                   [](const Model& self) { return self.runtime.shape().components(); })
      .def_prop_ro("threshold", [](const Model& self) { return self.runtime.shape().threshold; });
  bind_fitting(model);
  bind_scoring(model);
  bind_explaining(model);
  bind_matching(model);
  bind_search(module, model);
}

}  // namespace sca::python
