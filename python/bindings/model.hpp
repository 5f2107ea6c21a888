#pragma once

#include "arrays.hpp"
#include "sca/io/model_notes.hpp"
#include "sca/runtime_model.hpp"

namespace sca::python {

/// What a model file holds. Python never changes one, so its threads may share it.
struct Model {
  RuntimeModel runtime;
  io::ModelNotes notes{};
};

void bind_fitting(nb::class_<Model>& model);
void bind_scoring(nb::class_<Model>& model);
void bind_explaining(nb::class_<Model>& model);
void bind_matching(nb::class_<Model>& model);
void bind_search(nb::module_& module, nb::class_<Model>& model);

}  // namespace sca::python
