#pragma once

#include <string>
#include <vector>

#include "arguments.hpp"
#include "sca/relational/schema.hpp"

namespace sca::cli {

/// What --relation says: [NAME=]TYPE:TYPE[:TYPE...]=FILE. The name is by default the types.
struct RelationFile {
  std::string name, path;
  std::vector<std::string> types;
  std::optional<bool> header{};

  relational::Ids type_names() const { return {types.begin(), types.end()}; }
};

/// The last of the settings, each [NAME=]VALUE, that is for all files or for this one.
std::string_view setting_for(std::string_view name, const std::vector<std::string>& settings);

/// Refuses arguments that name no file of cells at all.
std::vector<RelationFile> relation_files(const Arguments& arguments);

}  // namespace sca::cli
