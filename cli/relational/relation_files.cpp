#include "relational/relation_files.hpp"

#include <algorithm>
#include <string_view>

#include "sca/io/relations.hpp"
#include "sca/relational/options.hpp"

#ifdef SCA_WITH_RDF
#include "sca/io/rdf/ntriples.hpp"
#endif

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
              std::ranges::none_of(file.types, std::ranges::empty),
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

io::CellOptions cell_options(const CellFiles& files, std::string_view name,
                             std::optional<bool> header) {
  const std::string_view given = setting_for(name, files.weights);
  const std::optional<double> weight = given.empty() ? 1 : io::detail::to_number(given);
  require(weight.has_value(), "--weight is \"", given, "\", but must be a number");
  return {
      chosen<relational::Loss>("--loss", relational::loss_names, setting_for(name, files.losses)),
      chosen<relational::Unlisted>("--unlisted", relational::unlisted_names,
                                   setting_for(name, files.unlisted)),
      *weight, header};
}

}  // namespace

void CellFiles::declare(const Command& command) {
  command.input("triples", triples, "Rows of head, relation, tail[, value], or N-Triples (.nt)");
  command.repeated("--relation", relations, "[NAME=]TYPE:TYPE=FILE",
                   "Rows of one id a type[, value]; may be repeated");
  command.repeated("--relation-header", relation_headers, "[NAME=]yes|no",
                   "Whether its first row is a header (default: find out)");
}

std::vector<RelationFile> CellFiles::relation_files() const {
  require(triples || !relations.empty(), "give --triples FILE, or --relation TYPE:TYPE=FILE");
  std::vector<RelationFile> files(relations.size());
  std::ranges::transform(relations, files.begin(), parse_relation_file);
  for (const std::string& setting : relation_headers) {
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
    const std::string_view given = setting_for(file.name, relation_headers);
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
#ifndef SCA_WITH_RDF
  require(!named, triples.path,
          ": this program was built without serd and PEGTL, which N-Triples needs; save the "
          "triples as a table, or install them and build again");
#endif
  return named;
}

relational::Data CellFiles::read() const {
  const std::vector<RelationFile> files = relation_files();
  relational::Names names;
  const auto note = [&](std::string_view name) {
    require(!names.find(name), "two files are both named \"", name,
            "\"; name each, as in --relation friend=user:user=FILE");
    names.add(name);
  };
  if (triples) note(triples_name);
  for (const RelationFile& file : files) note(file.name);
  for (const auto* settings : {&losses, &unlisted, &weights}) {
    for (const std::string& setting : *settings) {
      const std::string name = setting.substr(0, setting.find('='));
      require(name == setting || names.find(name), '"', setting, "\" is for \"", name,
              "\", but no file has that name");
    }
  }

  relational::Data data;
  if (triples) {
    auto reader = io::read_triples;
    if (is_ntriples(triples)) {
#ifdef SCA_WITH_RDF
      reader = io::read_ntriples;
#endif
    }
    reader(triples.path, data, cell_options(*this, triples_name, triples.header));
  }
  for (const RelationFile& file : files) {
    require(!data.schema().relation_names().find(file.name), "the triples have a relation \"",
            file.name, "\" already; give ", file.path, " another name");
    io::read_relation(file.path, data, file.name, file.type_names(),
                      cell_options(*this, file.name, file.header));
  }
  return data;
}

}  // namespace sca::cli
