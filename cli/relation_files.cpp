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

std::string_view setting_for(std::string_view name, const std::vector<std::string>& settings) {
  std::string_view value;
  for (const std::string_view setting : settings) {
    const std::size_t mark = setting.find('=');
    if (mark == std::string_view::npos || setting.substr(0, mark) == name) {
      value = setting.substr(mark + 1);
    }
  }
  return value;
}

std::vector<RelationFile> relation_files(const Arguments& arguments) {
  require(arguments.triples || !arguments.relations.empty(),
          "give --triples FILE, or --relation TYPE:TYPE=FILE");
  std::vector<RelationFile> files(arguments.relations.size());
  std::ranges::transform(arguments.relations, files.begin(), parse_relation_file);
  for (const std::string& setting : arguments.relation_headers) {
    const std::size_t mark = setting.find('=');
    const auto is_named = [&](const RelationFile& file) {
      return file.name == setting.substr(0, mark);
    };
    require(
        (mark == std::string::npos ? files.size() == 1 : std::ranges::any_of(files, is_named)) &&
            (setting.substr(mark + 1) == "yes" || setting.substr(mark + 1) == "no"),
        "--relation-header is \"", setting,
        "\", but must be yes or no, and with several files must name one, as in user:film=yes");
  }
  for (RelationFile& file : files) {
    const std::string_view given = setting_for(file.name, arguments.relation_headers);
    if (!given.empty()) file.header = given == "yes";
  }
  return files;
}

}  // namespace sca::cli
