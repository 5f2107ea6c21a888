#pragma once

#include <array>
#include <concepts>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "sca/io/detail/model_parts.hpp"
#include "sca/io/model_notes.hpp"
#include "sca/io/write_file.hpp"
#include "sca/model.hpp"

namespace sca::io {

/// The format that save_model writes, and the newest that load_model reads.
inline constexpr int model_format_version = 1;

using AnyModel = std::variant<SCAModel<FullMetric<float>>, SCAModel<FullMetric<double>>,
                              SCAModel<DiagonalMetric<float>>, SCAModel<DiagonalMetric<double>>>;

/// AnyModel, or one of its types.
template <class Type>
concept StorableModel = std::constructible_from<AnyModel, Type>;

template <StorableModel Model = AnyModel>
struct SavedModel {
  Model model;
  ModelNotes notes;
};

namespace detail {

// AnyModel's index is twice the metric's position, plus the scalar's.
inline constexpr std::string_view metric_names[] = {"full", "diagonal"};
inline constexpr std::string_view scalar_names[] = {"float", "double"};
inline constexpr std::string_view model_format = "sca-model";

template <class Model>
std::size_t kind_of() {
  return AnyModel(Model()).index();
}

inline std::string kind_name(std::size_t kind) {
  return std::string(metric_names[kind / 2]) + " metric in " + std::string(scalar_names[kind % 2]);
}

template <class MetricType>
std::string write_component(const Component<MetricType>& component) {
  const auto& gate = component.gate();
  return json_object({{"bias", json_value(component.bias())},
                      {"reliability", json_value(component.reliability())},
                      {"gate", gate ? json_object({{"offset", json_value(gate->offset)},
                                                   {"weights", json_numbers(gate->weights)}})
                                    : "null"},
                      {"factor", write_factor(component.projection().template cast<double>())}});
}

template <class MetricType>
Component<MetricType> read_component(const Field& field, Index features) {
  using Scalar = typename MetricType::Scalar;
  const Eigen::MatrixXd factor = read_factor(field.at("factor"), features);
  field.at("factor").expect((factor.array().abs() <= std::numeric_limits<Scalar>::max()).all(),
                            "within the range of the scalar type");
  std::optional<Gate> gate;
  if (const auto found = field.nullable("gate")) {
    gate = Gate{found->at("weights").numbers(features), found->at("offset").number()};
  }
  return Component<MetricType>(MetricType(factor.cast<Scalar>()), field.at("bias").number(),
                               field.at("reliability").number(), std::move(gate));
}

template <class MetricType>
std::string write_model(const SCAModel<MetricType>& model, const ModelNotes& notes) {
  const std::size_t kind = kind_of<SCAModel<MetricType>>();
  Members members{
      {"format", json_text(model_format)},
      {"version", json_value(model_format_version)},
      {"metric", json_text(metric_names[kind / 2])},
      {"scalar", json_text(scalar_names[kind % 2])},
      {"features", json_value(model.features())},
      {"chosen", write_options(model.chosen())},
      {"calibration", json_object({{"slope", json_value(model.calibration().slope)},
                                   {"offset", json_value(model.calibration().offset)}})}};
  write_notes(notes, model.features(), members);
  members.emplace_back("tfidf", model.tfidf() ? json_numbers(model.tfidf().weights()) : "null");
  std::vector<std::string> components(model.components().size());
  std::ranges::transform(model.components(), components.begin(), write_component<MetricType>);
  members.emplace_back("components", json_list(components));
  return json_object(members) + '\n';
}

template <class MetricType>
AnyModel read_model(const Field& root, Index features) {
  std::vector<Component<MetricType>> components;
  const Field list = root.at("components");
  for (Index k = 0; k < list.size(); ++k) {
    components.push_back(read_component<MetricType>(list[k], features));
  }
  const Field calibration = root.at("calibration");
  const auto tfidf = root.nullable("tfidf");
  const auto chosen = root.find("chosen");
  return SCAModel<MetricType>::from_parameters(
      NoisyOr<MetricType>(std::move(components),
                          {calibration.at("slope").number(), calibration.at("offset").number()},
                          tfidf ? TfIdf(tfidf->numbers(features)) : TfIdf()),
      chosen ? read_options(*chosen) : ModelOptions());
}

inline SavedModel<> parse_model(const File& file) {
  constexpr std::array readers = {read_model<FullMetric<float>>, read_model<FullMetric<double>>,
                                  read_model<DiagonalMetric<float>>,
                                  read_model<DiagonalMetric<double>>};
  return read_versioned(
      file, model_format, model_format_version, "an sca model", [&](const Field& root) {
        const int kind =
            2 * root.at("metric").choice(metric_names) + root.at("scalar").choice(scalar_names);
        const Index features = root.at("features").count();
        ModelNotes notes = read_notes(root, features);
        return SavedModel<>{readers[kind](root, features), std::move(notes)};
      });
}

}  // namespace detail

/// Writes a fitted model. If this throws, a file that was at `path` is unchanged.
template <StorableModel Model>
void save_model(const std::filesystem::path& path, const Model& model,
                const ModelNotes& notes = {}) {
  if constexpr (std::same_as<Model, AnyModel>) {
    std::visit([&](const auto& typed) { save_model(path, typed, notes); }, model);
  } else {
    write_file(path, detail::write_model(model, notes), model_kind);
  }
}

/// Reads a model of any built-in type, or insists on `Model`. The file may be gzipped.
template <StorableModel Model = AnyModel>
SavedModel<Model> load_model(const std::filesystem::path& path) {
  SavedModel<> saved = detail::parse_model(detail::read_file(path));
  if constexpr (std::same_as<Model, AnyModel>) {
    return saved;
  } else {
    detail::require(std::holds_alternative<Model>(saved.model), path.string(), ": the model has a ",
                    detail::kind_name(saved.model.index()), ", but a ",
                    detail::kind_name(detail::kind_of<Model>()),
                    " was asked for; ask for that type, or for AnyModel");
    return {std::get<Model>(std::move(saved.model)), std::move(saved.notes)};
  }
}

}  // namespace sca::io
