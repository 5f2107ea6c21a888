#include "relation_files.hpp"

#include <algorithm>
#include <string_view>

#include "inputs.hpp"
#include "sca/io/rdf/ntriples.hpp"
#include "sca/io/relations.hpp"
#include "sca/relational/options.hpp"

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

/// The last of the settings, each [NAME=]VALUE, that is for all files or for this one.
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

io::CellOptions cell_options(const Arguments& arguments, std::string_view name,
                             std::optional<bool> header) {
  const std::string_view given = setting_for(name, arguments.weights);
  const std::optional<double> weight = given.empty() ? 1 : io::detail::to_number(given);
  require(weight.has_value(), "--weight is \"", given, "\", but must be a number");
  return {chosen<relational::Loss>("--loss", relational::loss_names,
                                   setting_for(name, arguments.losses)),
          chosen<relational::Unlisted>("--unlisted", relational::unlisted_names,
                                       setting_for(name, arguments.unlisted)),
          *weight, header};
}

}  // namespace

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

bool is_ntriples(const Input& triples) {
  std::string name = io::detail::lowered(triples.path);
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  for (const char* other : {".ttl", ".n3", ".nq", ".trig", ".rdf", ".owl", ".jsonld"}) {
    require(!name.ends_with(other), triples.path,
            ": the only RDF syntax that is read is N-Triples; convert the file to .nt");
  }
  const bool named = name.ends_with(".nt");
  require(!named || triples.header != true, triples.path, ": N-Triples has no header");
  return named;
}

relational::Data read_cells(const Arguments& arguments) {
  const std::vector<RelationFile> files = relation_files(arguments);
  relational::Names names;
  const auto note = [&](std::string_view name) {
    require(!names.find(name), "two files are both named \"", name,
            "\"; name each, as in --relation friend=user:user=FILE");
    names.add(name);
  };
  if (arguments.triples) note(triples_name);
  for (const RelationFile& file : files) note(file.name);
  for (const auto* settings : {&arguments.losses, &arguments.unlisted, &arguments.weights}) {
    for (const std::string& setting : *settings) {
      const std::string name = setting.substr(0, setting.find('='));
      require(name == setting || names.find(name), '"', setting, "\" is for \"", name,
              "\", but no file has that name");
    }
  }

  relational::Data data;
  if (arguments.triples) {
    const auto read = is_ntriples(arguments.triples) ? io::read_ntriples : io::read_triples;
    read(arguments.triples.path, data,
         cell_options(arguments, triples_name, arguments.triples.header));
  }
  for (const RelationFile& file : files) {
    require(!data.schema().relation_names().find(file.name), "the triples have a relation \"",
            file.name, "\" already; give ", file.path, " another name");
    io::read_relation(file.path, data, file.name, file.type_names(),
                      cell_options(arguments, file.name, file.header));
  }
  return data;
}

}  // namespace sca::cli
