#pragma once

#include "arrays.hpp"

// Each adds the classes of its file to sca._core.
namespace sca::python {

void bind_items(nb::module_& module);
void bind_table(nb::module_& module);
void bind_sources(nb::module_& module);
void bind_model(nb::module_& module);
void bind_item_index(nb::module_& module);
void bind_relational(nb::module_& module);

}  // namespace sca::python
