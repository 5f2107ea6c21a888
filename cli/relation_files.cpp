#include "relation_files.hpp"

#include <algorithm>
#include <string_view>

#include "inputs.hpp"

namespace sca::cli {
namespace {

/// Removes from `text` all up to the first `mark`, and returns what was before that.
std::string_view take_until(std::string_view& text, char mark) {
  const std::string_view part = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

RelationFile parse_relation_file(const std::string& given) {
  std::string_view rest = given;
  const std::string_view name = take_until(rest, '=');
  std::string_view types = name.find(':') == std::string_view::npos ? take_until(rest, '=') : name;
  RelationFile file{std::string(name), std::string(rest), {}};
  while (!types.empty()) file.types.emplace_back(take_until(types, ':'));
  require(!name.empty() && !rest.empty() && file.types.size() >= 2 &&
              std::ranges::count(file.types, "") == 0,
          "--relation is \"", given, "\", but must be like user:film=FILE or rates=user:film=FILE");
  return file;
}

}  // namespace

std::vector<RelationFile> relation_files(const Arguments& arguments) {
  require(arguments.triples || !arguments.relations.empty(),
          "give --triples FILE, or --relation TYPE:TYPE=FILE");
  std::vector<RelationFile> files(arguments.relations.size());
  std::ranges::transform(arguments.relations, files.begin(), parse_relation_file);
  return files;
}

}  // namespace sca::cli
