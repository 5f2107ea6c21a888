#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sca/data/encoder.hpp"
#include "sca/data/spreads.hpp"
#include "sca/io/detail/model/schema.hpp"
#include "sca/io/model_notes.hpp"

// The parts of a model file that do not depend on the model's type, each written and then read.
namespace sca::io::detail {

// In the order of their enumerations.
inline constexpr std::string_view recipe_names[] = {"standard", "paper"};
inline constexpr std::string_view encoder_names[] = {"none", "cosine", "tfidf", "table"};
inline constexpr std::string_view measure_names[] = {
    "average_precision", "class_accuracy", "precision_at_1", "rank_correlation", "in_order"};

inline constexpr std::pair<const char*, double Quality::*> quality_figures[] = {
    {"accuracy", &Quality::accuracy},
    {"auc", &Quality::auc},
    {"average_precision", &Quality::average_precision},
    {"log_loss", &Quality::log_loss},
    {"base_log_loss", &Quality::base_log_loss},
    {"calibration_error", &Quality::calibration_error}};

inline std::string write_options(const ModelOptions& options) {
  const auto& scaling = options.scaling;
  return json_object({{"components", json_value(options.components)},
                      {"rank", json_value(options.rank)},
                      {"gates", json_value(options.gates)},
                      {"scaling", scaling ? json_text(to_string(*scaling)) : "null"},
                      {"ridge", json_value(options.ridge)},
                      {"disjointness", json_value(options.disjointness)},
                      {"sparsity", json_value(options.sparsity)},
                      {"noisy", json_value(options.noisy)},
                      {"recipe", json_text(recipe_names[static_cast<int>(options.recipe)])}});
}

inline ModelOptions read_options(const JsonValue& field) {
  ModelOptions options;
  if (const auto value = field.find("components")) options.components = value->count();
  if (const auto value = field.find("rank"))
    options.rank = value->number() == 0 ? 0 : value->count();
  if (const auto value = field.find("gates")) options.gates = value->flag();
  if (const auto value = field.find("scaling")) {
    options.scaling = static_cast<Scaling>(value->choice(scaling_names));
  }
  if (const auto value = field.find("ridge")) options.ridge = value->number();
  options.disjointness = field.at("disjointness").number();
  options.sparsity = field.at("sparsity").number();
  options.noisy = field.at("noisy").flag();
  options.recipe = static_cast<Recipe>(field.at("recipe").choice(recipe_names));
  return options;
}

inline std::string write_held_out(const HeldOut& held_out) {
  // JSON would write these as null, and the file could not be read.
  const auto check = [](bool finite) { require(finite, "the held-out figures must be finite"); };
  Members members{{"holdout", json_text(holdout_names[static_cast<int>(held_out.holdout)])}};
  for (const auto& [name, figure] : quality_figures) {
    check(std::isfinite(held_out.quality.*figure));
    members.emplace_back(name, json_value(held_out.quality.*figure));
  }
  std::vector<std::string> bins;
  for (const Evaluation::Bin& bin : held_out.quality.calibration_curve) {
    check(std::isfinite(bin.weight + bin.predicted + bin.observed));
    bins.push_back(json_value(std::vector{bin.weight, bin.predicted, bin.observed}));
  }
  members.emplace_back("calibration_curve", json_list(bins));
  return json_object(members);
}

inline HeldOut read_held_out(const JsonValue& field) {
  HeldOut held_out{static_cast<Holdout>(field.at("holdout").choice(holdout_names))};
  for (const auto& [name, figure] : quality_figures) {
    held_out.quality.*figure = field.at(name).number();
  }
  const JsonValue curve = field.at("calibration_curve");
  for (Index i = 0; i < curve.size(); ++i) {
    const Eigen::VectorXd bin = curve[i].numbers(3);
    held_out.quality.calibration_curve.push_back({bin[0], bin[1], bin[2]});
  }
  return held_out;
}

inline std::string write_gain(const Gain& gain) {
  require(std::isfinite(gain.model + gain.plain), "the held-out figures must be finite");
  return json_object({{"measure", json_text(measure_names[static_cast<int>(gain.measure)])},
                      {"model", json_value(gain.model)},
                      {"plain", json_value(gain.plain)}});
}

inline void write_notes(const ModelNotes& notes, Index features, Members& members) {
  require(notes.features.empty() || std::ssize(notes.features) == features, "there are ",
          notes.features.size(), " names for ", features, " features");
  std::vector<std::string> names(notes.features.size());
  std::ranges::transform(notes.features, names.begin(), json_text);
  if (!notes.sentences.empty()) members.emplace_back("sentences", json_text(notes.sentences));
  members.emplace_back("held_out", notes.held_out ? write_held_out(*notes.held_out) : "null");
  members.emplace_back("gain", notes.gain ? write_gain(*notes.gain) : "null");
  members.emplace_back("id_column", notes.id_column.empty() ? "null" : json_text(notes.id_column));
  members.emplace_back("feature_names", names.empty() ? "null" : json_list(names));
}

inline ModelNotes read_notes(const JsonValue& root, Index features) {
  ModelNotes notes;
  if (const auto held_out = root.find("held_out")) notes.held_out = read_held_out(*held_out);
  if (const auto gain = root.find("gain")) {
    notes.gain = {static_cast<Measure>(gain->at("measure").choice(measure_names)),
                  gain->at("model").number(), gain->at("plain").number()};
  }
  if (const auto sentences = root.find("sentences")) notes.sentences = sentences->text();
  if (const auto column = root.find("id_column")) notes.id_column = column->text();
  if (const auto names = root.find("feature_names")) {
    names->expect_size(features);
    for (Index i = 0; i < features; ++i) notes.features.push_back((*names)[i].text());
  }
  return notes;
}

/// A number for each feature. Where most are equal, as with hashed columns, only the rest are
/// listed.
inline std::string write_by_feature(const Eigen::VectorXd& values) {
  constexpr Index few_features = 256;
  constexpr Index one_in = 4;
  const double usual = sca::detail::median({values.begin(), values.end()});
  std::vector<Index> columns;
  std::vector<double> others;
  for (Index column = 0; column < values.size(); ++column) {
    if (values[column] == usual) continue;
    columns.push_back(column);
    others.push_back(values[column]);
  }
  if (values.size() <= few_features || one_in * std::ssize(columns) > values.size()) {
    return json_numbers(values);
  }
  return json_object({{"usual", json_value(usual)},
                      {"columns", json_value(columns)},
                      {"values", json_value(others)}});
}

inline Eigen::VectorXd read_by_feature(const JsonValue& field, Index features) {
  if (!field.is_object()) return field.numbers(features);
  const JsonValue list = field.at("columns");
  const Eigen::VectorXd columns = list.numbers(list.size());
  const Eigen::VectorXd others = field.at("values").numbers(list.size());
  Eigen::VectorXd values = Eigen::VectorXd::Constant(features, field.at("usual").number());
  for (Index i = 0; i < columns.size(); ++i) {
    list.expect(columns[i] >= (i > 0 ? columns[i - 1] + 1 : 0) &&
                    columns[i] < static_cast<double>(features) &&
                    columns[i] == std::trunc(columns[i]),
                "rising whole numbers, each below the number of features");
    values[static_cast<Index>(columns[i])] = others[i];
  }
  return values;
}

inline std::string write_encoder(const Encoder& encoder) {
  if (!encoder) return "null";
  if (encoder.schema()) {
    return json_object({{"kind", json_text("table")}, {"schema", write_schema(*encoder.schema())}});
  }
  return json_object({{"kind", json_text(encoder_names[static_cast<int>(encoder.kind())])},
                      {"whole_row", json_value(encoder.whole_row())},
                      {"weights", write_by_feature(encoder.weights())}});
}

inline Encoder read_encoder(const JsonValue& root, Index features, int version) {
  const auto field = root.nullable(version == 1 ? "tfidf" : "encoder");
  if (!field) return {};
  if (version == 1) return {Encoder::Kind::tfidf, field->numbers(features)};
  const auto kind = static_cast<Encoder::Kind>(field->at("kind").choice(encoder_names));
  if (kind == Encoder::Kind::none) return {};
  if (kind == Encoder::Kind::table) return Encoder(read_schema(field->at("schema")));
  return {kind, read_by_feature(field->at("weights"), features), field->at("whole_row").number()};
}

/// The length of every row that is a list is checked first, so the file's size bounds those.
inline Eigen::MatrixXd read_factor(const JsonValue& field, Index features) {
  for (Index row = 0; row < field.size(); ++row) {
    if (!field[row].is_object()) field[row].expect_size(features);
  }
  Eigen::MatrixXd factor(field.size(), features);
  for (Index row = 0; row < factor.rows(); ++row)
    factor.row(row) = read_by_feature(field[row], features);
  return factor;
}

inline std::string write_factor(const Eigen::MatrixXd& factor) {
  std::vector<std::string> rows(factor.rows());
  for (Index row = 0; row < factor.rows(); ++row) rows[row] = write_by_feature(factor.row(row));
  return json_list(rows);
}

}  // namespace sca::io::detail
