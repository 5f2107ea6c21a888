#pragma once

#include <concepts>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "sca/any_model.hpp"
#include "sca/io/model_notes.hpp"
#include "sca/io/write_file.hpp"

namespace sca::io {

/// The format that save_model writes, and the newest that load_model reads.
inline constexpr int model_format_version = 2;

using sca::AnyModel;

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

template <class Model>
std::size_t kind_of() {
  return AnyModel(Model()).index();
}

inline std::string kind_name(std::size_t kind) {
  return std::string(metric_names[kind / 2]) + " metric in " + std::string(scalar_names[kind % 2]);
}

// Both are defined in detail/model/format.hpp. As templates they are compiled only if used.
template <class Once = void>
SavedModel<> parse_model(const File& file);

template <class Once = void>
std::string model_text(const AnyModel& model, const ModelNotes& notes);

}  // namespace detail

/// Writes a fitted model. If this throws, a file that was at `path` is unchanged.
template <StorableModel Model>
void save_model(const std::filesystem::path& path, const Model& model,
                const ModelNotes& notes = {}) {
  write_file(path, detail::model_text(model, notes), model_kind);
}

/// Reads a model of any built-in type, or insists on `Model`. The file may be gzipped.
template <StorableModel Model = AnyModel>
SavedModel<Model> load_model(const std::filesystem::path& path) {
  SavedModel<> saved = detail::parse_model(detail::read_file(path));
  if constexpr (std::same_as<Model, AnyModel>) {
    return saved;
  } else {
    sca::detail::require(std::holds_alternative<Model>(saved.model), path.string(),
                         ": the model has a ", detail::kind_name(saved.model.index()), ", but a ",
                         detail::kind_name(detail::kind_of<Model>()),
                         " was asked for; ask for that type, or for AnyModel");
    return {std::get<Model>(std::move(saved.model)), std::move(saved.notes)};
  }
}

}  // namespace sca::io

#ifndef SCA_PRECOMPILED
#include "sca/io/detail/model/format.hpp"
#endif
