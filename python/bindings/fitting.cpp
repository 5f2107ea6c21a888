// Options go in as a dictionary, and the report comes out as one.

#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <optional>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "model.hpp"
#include "options.hpp"
#include "sources.hpp"
#include "work.hpp"

namespace sca::python {
namespace {

constexpr std::string_view recipe_names[] = {"standard", "paper"};

AnyModel unfitted(const Options& given) {
  ModelOptions options{.components = given.get<int>("components"),
                       .rank = given.get<int>("rank"),
                       .gates = given.get<bool>("gates"),
                       .scaling = given.choice<Scaling>("scaling", scaling_names),
                       .ridge = given.get<double>("ridge")};
  given.read("disjointness", options.disjointness);
  given.read("sparsity", options.sparsity);
  given.read("noisy", options.noisy);
  options.recipe = given.choice<Recipe>("recipe", recipe_names).value_or(options.recipe);
  constexpr std::string_view metric_names[] = {"full", "diagonal"};
  if (given.choice<int>("metric", metric_names) == 1) {
    return SCAModel<DiagonalMetric<float>>(options);
  }
  return SCAModel<>(options);
}

FitOptions fit_options(const Options& given) {
  FitOptions options{.holdout = given.choice<Holdout>("holdout", holdout_names),
                     .base_rate = given.get<double>("base_rate")};
  given.read("seed", options.seed);
  given.read("threads", options.threads);
  given.read("max_iterations", options.max_iterations);
  return options;
}

nb::dict chosen_options(const Model& model) {
  nb::dict result;
  const auto describe = [&]<class MetricType>(const SCAModel<MetricType>& typed) {
    result["metric"] = MetricType::has_rank ? "full" : "diagonal";
    return typed.chosen();
  };
  const ModelOptions chosen = std::visit(describe, model.runtime.any());
  result["components"] = chosen.components;
  result["rank"] = chosen.rank;
  result["gates"] = chosen.gates;
  result["scaling"] = name_of(chosen.scaling, scaling_names);
  result["ridge"] = chosen.ridge;
  result["disjointness"] = chosen.disjointness;
  result["sparsity"] = chosen.sparsity;
  result["noisy"] = chosen.noisy;
  result["recipe"] = name_of(chosen.recipe, recipe_names);
  return result;
}

nb::dict report_of(const FitReport& report) {
  nb::dict result;
  result["summary"] = (std::ostringstream() << report).str();
  result["stop"] = name_of(report.stop, stop_names);
  result["holdout"] = to_string(report.holdout);
  if (report.rung) result["rung"] = to_string(*report.rung);
  if (report.gain) {
    result["measure"] = to_string(report.gain->measure);
    result["model"] = report.gain->model;
    result["plain"] = report.gain->plain;
  }
  result["evaluations"] = report.evaluations;
  result["seconds"] = report.seconds;
  return result;
}

/// With a `start`, the fit goes on from a copy of it.
std::pair<Model, nb::dict> fit_model(const ItemView& items, const Source& source,
                                     const Source* validation, const Model* start,
                                     const nb::dict& given, std::vector<std::string> names,
                                     std::string id_column,
                                     const std::optional<nb::callable>& listener) {
  FitOptions options = fit_options(Options(given));
  if (has_fields(items)) names.clear();  // The model keeps those itself.
  options.warm_start = start != nullptr;
  options.progress = progress_for(listener);
  if (validation) options.validation = std::get<Pairs>(validation->kind);
  Model model{
      RuntimeModel(start ? start->runtime.any() : unfitted(Options(given)), options.threads),
      {std::move(names), std::move(id_column)}};
  const FitReport report = without_gil([&] {
    return std::visit([&](const auto& kind) { return model.runtime.fit(items, kind, options); },
                      source.kind);
  });
  model.notes.held_out = io::HeldOut::of(report);
  model.notes.gain = report.gain;
  return {std::move(model), report_of(report)};
}

}  // namespace

void bind_fitting(nb::class_<Model>& model) {
  model
      .def_static("fit", fit_model, nb::arg("items"), nb::arg("source"),
                  nb::arg("validation").none(), nb::arg("start").none(), nb::arg("options"),
                  nb::arg("names"), nb::arg("id_column"), nb::arg("listener").none())
      .def_prop_ro("chosen", chosen_options);
}

}  // namespace sca::python
