#pragma once

#include <filesystem>
#include <string>

#include "sca/io/detail/relational/json_versions.hpp"
#include "sca/io/detail/relational/read_model.hpp"
#include "sca/io/write_file.hpp"

namespace sca::io {
namespace detail {

inline std::string write_relational(const relational::Model& model) {
  return ModelWriter(model).bytes();
}

/// Returns read(root) of the JSON of a relational model.
inline relational::Model read_relational(const File& json,
                                         const std::invocable<const JsonValue&> auto& read) {
  return read_versioned(json, relational_format, relational_format_version, "a relational model",
                        read);
}

inline relational::Model read_archive(const std::string& name, const ArrayReader& arrays) {
  require(arrays.is_open(), name,
          ": the model file is cut short or damaged, as it is not a whole zip archive");
  require(arrays.has("model.json"), name, ": this is not a relational model file");
  File json{name, {}};
  try {
    json.bytes = arrays.text("model.json");
  } catch (const Error& error) {
    fail(name, ": the model file is damaged: ", error.what());
  }
  return read_relational(json,
                         [&](const JsonValue& root) { return ModelReader(root, arrays).model(); });
}

inline relational::Model parse_relational(const File& file) {
  return file.bytes.starts_with("PK") ? read_archive(file.name, ArrayReader(file))
                                      : read_relational(file, read_json_version);
}

}  // namespace detail

/// Writes a fitted model as a NumPy .npz archive, whatever the name. If this throws, a file that
/// was at `path` is unchanged.
inline void save_relational_model(const std::filesystem::path& path,
                                  const relational::Model& model) {
  write_file(path, detail::write_relational(model), model_kind);
}

/// The file may be of any version, and may be gzipped or a pipe.
inline relational::Model load_relational_model(const std::filesystem::path& path) {
  // An archive on a disk is read in place, which halves the time and the memory.
  if (std::error_code absent; std::filesystem::is_regular_file(path, absent)) {
    if (const detail::ArrayReader arrays(path); arrays.is_open())
      return detail::read_archive(path.string(), arrays);
  }
  return detail::parse_relational(detail::read_file(path));
}

}  // namespace sca::io
