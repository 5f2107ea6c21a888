#pragma once

// The model file itself. sca/io/model_file.hpp includes this, unless sca::precompiled is linked.

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "sca/io/detail/model/parts.hpp"
#include "sca/io/model_file.hpp"

namespace sca::io::detail {

inline constexpr std::string_view model_format = "sca-model";

/// A short file can stand for very many numbers, so they are counted before any is made. Each
/// component has a row more than its factor.
inline void check_model_size(Index rows, Index features) {
  constexpr Index most_numbers = Index{1} << 28U;
  require(std::max<Index>(rows, 1) <= most_numbers / features, "the model has ", rows, " rows of ",
          features, " features, past the limit of 2^28 numbers");
}

template <class MetricType>
std::string write_component(const Component<MetricType>& component) {
  const auto& gate = component.gate();
  const MetricType& metric = component.metric();
  std::string scales = "null";
  if constexpr (ScaledMetric<MetricType>) {
    if (metric.scales().size() > 0)
      scales = write_by_feature(metric.scales().template cast<double>());
  }
  return json_object(
      {{"bias", json_value(component.bias())},
       {"reliability", json_value(component.reliability())},
       {"gate", gate ? json_object({{"offset", json_value(gate->offset)},
                                    {"weights", write_by_feature(gate->weights)}})
                     : "null"},
       {"view_weights",
        component.view_weights().empty() ? "" : json_value(component.view_weights())},
       {"scales", scales},
       {"factor", write_factor(metric.factor().template cast<double>())}});
}

template <class MetricType>
Component<MetricType> read_component(const JsonValue& field, Index features, int version) {
  using Scalar = typename MetricType::Scalar;
  const auto narrow = [](const JsonValue& source, const Eigen::MatrixXd& values) -> Matrix<Scalar> {
    const auto fits = [](double value) {
      return std::abs(value) <= std::numeric_limits<Scalar>::max();
    };
    source.expect(std::ranges::all_of(sca::detail::cells_of(values), fits),
                  "within the range of the scalar type");
    return values.cast<Scalar>();
  };
  const auto metric = [&] {
    Matrix<Scalar> factor = narrow(field.at("factor"), read_factor(field.at("factor"), features));
    if (const auto scales = version > 1 ? field.nullable("scales") : std::nullopt) {
      scales->expect(ScaledMetric<MetricType>, "null in a diagonal metric");
      if constexpr (ScaledMetric<MetricType>) {
        return MetricType(std::move(factor), narrow(*scales, read_by_feature(*scales, features)));
      }
    }
    return MetricType(std::move(factor));
  };
  std::optional<Gate> gate;
  if (const auto found = field.nullable("gate")) {
    gate = Gate{read_by_feature(found->at("weights"), features), found->at("offset").number()};
  }
  std::vector<double> view_weights;
  if (const auto found = field.find("view_weights")) view_weights = read_list(*found);
  return Component<MetricType>(metric(), field.at("bias").number(),
                               field.at("reliability").number(), std::move(gate),
                               std::move(view_weights));
}

template <class MetricType>
std::string write_model(const SCAModel<MetricType>& model, const ModelNotes& notes) {
  Index rows = 0;
  for (const auto& component : model.components()) rows += component.metric().factor().rows() + 1;
  check_model_size(rows, model.features());
  const std::size_t kind = kind_of<SCAModel<MetricType>>();
  const std::optional<double>& floor = model.calibration().floor;
  Members members{{"format", json_text(model_format)},
                  {"version", json_value(model_format_version)},
                  {"metric", json_text(metric_names[kind / 2])},
                  {"scalar", json_text(scalar_names[kind % 2])},
                  {"features", json_value(model.features())},
                  {"chosen", write_options(model.chosen())},
                  {"calibration", json_object({{"slope", json_value(model.calibration().slope)},
                                               {"offset", json_value(model.calibration().offset)},
                                               {"floor", floor ? json_value(*floor) : ""}})}};
  members.emplace_back("threshold", json_value(model.threshold()));
  write_notes(notes, model.features(), members);
  if (notes.usual.size() > 0) members.emplace_back("usual", write_factor(notes.usual.transpose()));
  members.emplace_back("encoder", write_encoder(model.encoder()));
  std::vector<std::string> components(model.components().size());
  std::ranges::transform(model.components(), components.begin(), write_component<MetricType>);
  members.emplace_back("components", json_list(components));
  return json_object(members) + '\n';
}

template <class MetricType>
AnyModel read_model(const JsonValue& root, Index features) {
  const int version = root.at("version").count();
  std::vector<Component<MetricType>> components;
  const JsonValue list = root.at("components");
  Index rows = 0;
  for (Index k = 0; k < list.size(); ++k) rows += list[k].at("factor").size() + 1;
  check_model_size(rows, features);
  components.reserve(list.size());
  for (Index k = 0; k < list.size(); ++k) {
    components.push_back(read_component<MetricType>(list[k], features, version));
  }
  const JsonValue calibration = root.at("calibration");
  const auto chosen = root.find("chosen");
  return SCAModel<MetricType>::from_parameters(
      NoisyOr<MetricType>(std::move(components),
                          {calibration.at("slope").number(), calibration.at("offset").number(),
                           calibration.find("floor").transform(&JsonValue::number)},
                          read_encoder(root, features, version)),
      chosen ? read_options(*chosen) : ModelOptions(),
      version > 1 ? root.at("threshold").number() : even_odds);
}

template <class Once>
SavedModel<> parse_model(const File& file) {
  constexpr std::array readers = {read_model<FullMetric<float>>, read_model<FullMetric<double>>,
                                  read_model<DiagonalMetric<float>>,
                                  read_model<DiagonalMetric<double>>};
  return read_versioned(
      file, model_format, model_format_version, "an sca model", [&](const JsonValue& root) {
        const int kind =
            2 * root.at("metric").choice(metric_names) + root.at("scalar").choice(scalar_names);
        const Index features = root.at("features").count();
        ModelNotes notes = read_notes(root, features);
        AnyModel model = readers[kind](root, features);
        if (const auto usual = root.find("usual")) {
          const Schema* schema =
              std::visit([](const auto& any) { return any.encoder().schema(); }, model);
          usual->expect(usual->size() == 0 || usual->size() == root.at("components").size(),
                        "a row a component");
          notes.usual = read_factor(*usual, schema ? schema->all_text() + 1 : features).transpose();
        }
        return SavedModel<>{std::move(model), std::move(notes)};
      });
}

template <class Once>
std::string model_text(const AnyModel& model, const ModelNotes& notes) {
  return std::visit([&](const auto& typed) { return write_model(typed, notes); }, model);
}

}  // namespace sca::io::detail
