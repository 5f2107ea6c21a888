#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sca/relational/data.hpp"
#include "shared/command.hpp"

namespace sca::cli {

/// The name that settings such as --loss give the file of --triples.
inline constexpr std::string_view triples_name = "triples";

/// The member of an enum that is named, if any is.
template <class Choice>
  requires std::is_enum_v<Choice>
std::optional<Choice> chosen(std::string_view flag, std::span<const std::string_view> names,
                             std::string_view given) {
  if (given.empty()) return {};
  const auto found = std::ranges::find(names, given);
  std::string listed;
  for (const std::string_view name : names) listed.append(listed.empty() ? "" : ", ").append(name);
  require(found != names.end(), flag, " is \"", given, "\", but must be one of ", listed);
  return static_cast<Choice>(found - names.begin());
}

/// What --relation says: [NAME=]TYPE:TYPE[:TYPE...]=FILE. The name is by default the types.
struct RelationFile {
  std::string name, path;
  std::vector<std::string> types;
  io::TableOptions table{};

  relational::Ids type_names() const { return {types.begin(), types.end()}; }
};

/// The files of cells. Each of the settings after `relations` is [NAME=]VALUE.
struct CellFiles {
  Input triples;
  std::vector<std::string> relations, headers, separators, columns, losses, unlisted, weights;

  void declare(const Command& command);

  /// Refuses options that name no file of cells at all.
  std::vector<RelationFile> relation_files() const;

  /// The cells of --triples, and then of each --relation.
  relational::Data read() const;

  /// Calls visit(relation, ids) on the same cells in order, with ids spelled as in `known`. It
  /// reads no values.
  void for_each_cell(
      const relational::Schema& known,
      const std::function<void(std::string_view, const relational::Ids&)>& visit) const;
};

}  // namespace sca::cli
