// A frame's columns, as a Table.

#include "sca/table/table.hpp"

#include <nanobind/stl/vector.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "module.hpp"
#include "options.hpp"
#include "work.hpp"

namespace sca::python {
namespace {

using KindName = std::optional<std::string>;

std::optional<FieldKind> kind_named(const KindName& name) {
  nb::dict given;
  given["a kind"] = name;
  return Options(given).choice<FieldKind>("a kind", field_kind_names);
}

void add_texts(Table& table, std::string name, std::vector<std::string> cells,
               const KindName& kind) {
  const auto known = kind_named(kind);
  without_gil([&] { table.add(std::move(name), std::move(cells), known); });
}

void add_numbers(Table& table, std::string name, const VectorIn<double>& numbers,
                 const KindName& kind) {
  table.add(std::move(name), std::vector(numbers.data(), numbers.data() + numbers.size()),
            kind_named(kind));
}

void add_vectors(Table& table, std::string name, const ItemView& vectors) {
  table.add(std::move(name), vectors);
}

}  // namespace

void bind_table(nb::module_& module) {
  nb::class_<Table>(module, "Table")
      .def(nb::init<>())
      .def("add_texts", add_texts, nb::arg("name"), nb::arg("cells"), nb::arg("kind").none())
      .def("add_numbers", add_numbers, nb::arg("name"), nb::arg("numbers"), nb::arg("kind").none())
      .def("add_vectors", add_vectors)
      .def("append", &Table::append, nb::call_guard<nb::gil_scoped_release>())
      .def("view", [](const Table& table) -> ItemView { return table; }, nb::keep_alive<0, 1>());
}

}  // namespace sca::python
