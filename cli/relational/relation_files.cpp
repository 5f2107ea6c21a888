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

using io::detail::take_until;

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
                             const io::TableOptions& table) {
  const std::string_view given = setting_for(name, files.weights);
  const std::optional<double> weight = given.empty() ? 1 : io::detail::to_number(given);
  require(weight.has_value(), "--weight is \"", given, "\", but must be a number");
  return {
      chosen<relational::Loss>("--loss", relational::loss_names, setting_for(name, files.losses)),
      chosen<relational::Unlisted>("--unlisted", relational::unlisted_names,
                                   setting_for(name, files.unlisted)),
      *weight,
      table.header,
      table.separator,
      table.columns,
      table.messages};
}

std::string name_of(const Input& triples) {
  const std::string name = io::detail::lowered(triples.path);
  return name.substr(0, name.size() - (name.ends_with(".gz") ? 3 : 0));
}

io::detail::File read_triples_file(const Input& triples) {
  for (const char* other : {".ttl", ".n3", ".nq", ".trig", ".rdf", ".owl", ".jsonld"}) {
    require(!name_of(triples).ends_with(other), triples.path,
            ": the only RDF syntax that is read is N-Triples; convert the file to .nt");
  }
  return io::detail::read_file(triples.path);
}

/// By its content, or by its name, which gives a damaged first line the better message.
bool is_ntriples(const Input& triples, io::detail::File& file) {
  const bool found = io::detail::is_ntriples(file) || name_of(triples).ends_with(".nt");
  require(!found || triples.header != true, triples.path, ": N-Triples has no header");
#ifndef SCA_WITH_RDF
  require(!found, triples.path,
          ": this program was built without serd and PEGTL, which N-Triples needs; save the "
          "triples as a table, or install them and build again");
#endif
  return found;
}

}  // namespace

void CellFiles::declare(const Command& command) {
  command.input("triples", triples, "Rows of head, relation, tail[, value], or N-Triples (.nt)");
  command.repeated("--relation", relations, "[NAME=]TYPE:TYPE=FILE",
                   "Rows of one id a type[, value], or a matrix; may be repeated");
  command
      .repeated("--relation-header", headers, "[NAME=]yes|no", "Whether its first row is a header")
      ->group(Command::reading);
  command.repeated("--relation-separator", separators, "[NAME=]TEXT", "Between its cells")
      ->group(Command::reading);
  command
      .repeated("--relation-columns", columns, "[NAME=]ROLE=COLUMN,...",
                "The roles are the types, value and weight")
      ->group(Command::reading);
}

std::vector<RelationFile> CellFiles::relation_files() const {
  require(triples || !relations.empty(), "give --triples FILE, or --relation TYPE:TYPE=FILE");
  std::vector<RelationFile> files(relations.size());
  std::ranges::transform(relations, files.begin(), parse_relation_file);
  const auto settle = [&](std::string_view flag, const std::vector<std::string>& settings,
                          const auto& set) {
    for (const std::string_view setting : settings) {
      std::string_view value = setting;
      auto file = std::ranges::find(files, take_until(value, '='), &RelationFile::name);
      const bool named = file != files.end() && !value.empty();
      require(named || files.size() == 1, flag, " is \"", setting,
              "\", but with several files must name one, as in user:film=", setting);
      set((named ? *file : files[0]).table, named ? value : setting);
    }
  };
  settle("--relation-header", headers, [](io::TableOptions& table, std::string_view value) {
    require(value == "yes" || value == "no", "--relation-header is \"", value,
            "\", but must be yes or no");
    table.header = value == "yes";
  });
  settle("--relation-separator", separators,
         [](auto& table, auto value) { table.separator = value; });
  settle("--relation-columns", columns, [](auto& table, auto value) { table.columns = value; });
  for (RelationFile& file : files)
    file.table.messages = messages_for(
        "relation", files.size() > 1 || triples || std::ranges::contains(file.types, file.name)
                        ? file.name + '='
                        : "");
  return files;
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
    io::detail::File file = read_triples_file(triples);
    auto parse = io::detail::parse_triples;
    if (is_ntriples(triples, file)) {
#ifdef SCA_WITH_RDF
      parse = io::detail::parse_ntriples;
#endif
    }
    parse(std::move(file), data, cell_options(*this, triples_name, triples.options()));
  }
  for (const RelationFile& file : files) {
    require(!data.schema().relation_names().find(file.name), "the triples have a relation \"",
            file.name, "\" already; give ", file.path, " another name");
    io::read_relation(file.path, data, file.name, file.type_names(),
                      cell_options(*this, file.name, file.table));
  }
  return data;
}

void CellFiles::for_each_cell(
    const relational::Schema& known,
    const std::function<void(std::string_view, const relational::Ids&)>& visit) const {
  using io::detail::CellRecords;
  if (triples) {
    io::detail::File file = read_triples_file(triples);
    if (is_ntriples(triples, file)) {
#ifdef SCA_WITH_RDF
      io::detail::for_each_ntriple(std::move(file),
                                   [&](const auto& head, const auto& relation, const auto& tail) {
                                     visit(relation, {head, tail});
                                   });
#endif
    } else {
      CellRecords(std::move(file), {}, {}, triples.options(), true).for_each(known, visit);
    }
  }
  for (const RelationFile& file : relation_files()) {
    CellRecords(io::detail::read_file(file.path), file.name, file.type_names(), file.table, true)
        .for_each(known, visit);
  }
}

}  // namespace sca::cli
