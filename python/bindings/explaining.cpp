// Reasons, sentences and the report.

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "model.hpp"
#include "sca/explain/side_by_side.hpp"
#include "sca/io/explain.hpp"
#include "sca/io/report.hpp"
#include "sources.hpp"
#include "text.hpp"
#include "work.hpp"

namespace sca::python {
namespace {

Explainer explainer_of(const Model& model, const ItemView& items) {
  return io::explainer(model.runtime, model.notes, items);
}

Pairs pairs_of(const Source& source, const ItemView& items, std::uint64_t seed) {
  return std::visit(
      [&](const auto& kind) { return representative_pairs(kind, items.rows(), seed); },
      source.kind);
}

/// Calls visit(position, reasons) for each pair. Only some reasons are held at once.
template <class Visit>
void for_each_reasons(const Model& model, const ItemView& items, const RowsIn& pairs,
                      const Visit& visit) {
  constexpr Index at_once = 4096;
  without_gil([&] {
    const std::vector<Edge> edges = edges_of(pairs);
    detail::check_rows(edges, items.rows());
    const Explainer explainer = explainer_of(model, items);
    for (Index at = 0; at < std::ssize(edges);) {
      const std::vector some(edges.begin() + at,
                             edges.begin() + std::min(at + at_once, std::ssize(edges)));
      for (const Reasons& reasons : explainer.reasons(items, some)) visit(at++, reasons);
    }
  });
}

/// It matches LEADER in _explaining.py.
struct Leader {
  double probability;
  Index component;
  double share;
};

/// Each pair's leading component, and the names of the fields that speak most for the pair.
std::pair<Array<std::uint8_t>, std::vector<std::vector<Text>>> leaders_of(const Model& model,
                                                                          const ItemView& items,
                                                                          const RowsIn& pairs) {
  std::vector<Leader> leaders;
  std::vector<std::vector<Text>> fields;
  for_each_reasons(model, items, pairs, [&](Index, const Reasons& reasons) {
    const ComponentReasons& first = reasons.components[0];
    leaders.push_back({reasons.probability, first.component, first.share});
    fields.push_back(texts_of(reasons.leading_fields()));
  });
  return {to_records(std::move(leaders)), std::move(fields)};
}

/// It matches REASON in _explaining.py.
struct Reason {
  Index pair, component;
  double share, evidence;
};

std::pair<Array<std::uint8_t>, std::vector<Text>> reasons_of(const Model& model,
                                                             const ItemView& items,
                                                             const RowsIn& pairs) {
  std::vector<Reason> rows;
  std::vector<Text> fields;
  for_each_reasons(model, items, pairs, [&](Index pair, const Reasons& reasons) {
    for (const ComponentReasons& part : reasons.components) {
      for (const FieldReason& field : part.fields) {
        rows.push_back({pair, part.component, part.share, field.evidence()});
        fields.push_back({field.name});
      }
    }
  });
  return {to_records(std::move(rows)), std::move(fields)};
}

/// A field's name, its two cells, its verdict and its evidence.
using Line = std::tuple<Text, Text, Text, Text, double>;

std::vector<Line> lines_of(const Model& model, const ItemView& items, const RowsIn& pair) {
  return without_gil([&] {
    const std::vector<Edge> edges = edges_of(pair);
    detail::check_rows(edges, items.rows());
    std::vector<Line> lines;
    for (const FieldLine& line :
         side_by_side(explainer_of(model, items), items, edges.at(0)).lines) {
      lines.push_back({{line.name},
                       {line.first},
                       {line.second},
                       {std::string(to_string(line.verdict))},
                       line.evidence});
    }
    return lines;
  });
}

/// The same model, with sentences and the usual pair of its training items in its notes.
Model described(Model model, const ItemView& items, const Source& source, std::uint64_t seed) {
  without_gil(
      [&] { io::describe(model.notes, model.runtime, items, pairs_of(source, items, seed)); });
  return model;
}

Text page_of(const Model& model, const ItemView& items, const Source& source, std::uint64_t seed,
             std::vector<std::string> ids, bool held_out,
             const std::optional<std::filesystem::path>& path) {
  return {without_gil([&] {
    io::ReportOptions options{.ids = std::move(ids), .held_out = held_out};
    if (const auto* labels = std::get_if<Labels>(&source.kind)) options.groups = *labels;
    std::string page =
        io::report(model.runtime, model.notes, items, pairs_of(source, items, seed), options);
    if (path) io::write_file(*path, page, io::report_kind);
    return page;
  })};
}

}  // namespace

void bind_explaining(nb::class_<Model>& model) {
  model.def("leaders", leaders_of)
      .def("reasons", reasons_of)
      .def("side_by_side", lines_of)
      .def("described", described)
      .def("report", page_of, nb::arg("items"), nb::arg("source"), nb::arg("seed"), nb::arg("ids"),
           nb::arg("held_out"), nb::arg("path").none());
}

}  // namespace sca::python
