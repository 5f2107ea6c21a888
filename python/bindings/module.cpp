// sca._core. The package's Python files turn what users have into what these bindings take.

#include "module.hpp"

#include "sca/support/error.hpp"

NB_MODULE(_core, module) {
  using namespace sca::python;
  const nb::exception<sca::Error> error(module, "Error", PyExc_ValueError);
  error.attr("__doc__") = "Bad input. The message names the cause.";
  module.attr("version") = SCA_VERSION;
  bind_items(module);
  bind_table(module);
  bind_sources(module);
  bind_model(module);
  bind_item_index(module);
  bind_relational(module);
}
