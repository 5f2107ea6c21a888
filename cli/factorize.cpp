#include <algorithm>
#include <filesystem>
#include <iostream>
#include <optional>
#include <span>
#include <string>

#include "inputs.hpp"
#include "progress.hpp"
#include "relation_files.hpp"
#include "sca/io/relational_file.hpp"
#include "sca/io/relations.hpp"

namespace sca::cli {
namespace {

constexpr std::string_view triples_name = "triples";

template <class Choice>
std::optional<Choice> chosen(std::string_view flag, std::span<const std::string_view> names,
                             std::string_view given) {
  if (given.empty()) return {};
  const auto found = std::ranges::find(names, given);
  std::string listed;
  for (const std::string_view name : names) listed.append(listed.empty() ? "" : ", ").append(name);
  require(found != names.end(), flag, " is \"", given, "\", but must be one of ", listed);
  return static_cast<Choice>(found - names.begin());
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

relational::Data read_cells(const Arguments& arguments) {
  const std::vector<RelationFile> files = relation_files(arguments);
  relational::Names names;
  const auto note = [&](std::string_view name, const std::string& path) {
    require(!names.find(name), "two files are both named \"", name,
            "\"; name each, as in --relation friend=user:user=FILE");
    names.add(name);
    std::error_code absent;
    require(!std::filesystem::equivalent(arguments.model, path, absent), "cannot write ",
            arguments.model, ": it is one of the files to read");
  };
  if (arguments.triples) note(triples_name, arguments.triples.path);
  for (const RelationFile& file : files) note(file.name, file.path);
  for (const auto* settings : {&arguments.losses, &arguments.unlisted, &arguments.weights}) {
    for (const std::string& setting : *settings) {
      const std::string name = setting.substr(0, setting.find('='));
      require(name == setting || names.find(name), '"', setting, "\" is for \"", name,
              "\", but no file has that name");
    }
  }
  io::check_writable(arguments.model);

  relational::Data data;
  if (arguments.triples) {
    io::read_triples(arguments.triples.path, data,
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

/// Says what the reader took each file for. The relations of the triples come first.
void describe(const relational::Data& data, const Arguments& arguments) {
  const relational::Schema& schema = data.schema();
  const auto from_triples = std::ssize(schema.relations()) - std::ssize(arguments.relations);
  Index cells = 0;
  for (int r = 0; r < schema.relation_names().size(); ++r) {
    cells += data.cells()[r].size();
    const relational::Relation& relation = schema.relations()[r];
    const bool more_alike = r + 1 < from_triples &&
                            schema.relations()[r + 1].loss == relation.loss &&
                            schema.relations()[r + 1].unlisted == relation.unlisted;
    if (more_alike) continue;
    std::cerr << "Read " << std::exchange(cells, 0) << " cells of "
              << (r < from_triples ? triples_name : schema.relation_names()[r]) << ": loss "
              << relational::loss_names[static_cast<int>(relation.loss)] << ", unlisted cells "
              << relational::unlisted_names[static_cast<int>(relation.unlisted)] << ".\n";
  }
  for (int type = 0; type < schema.type_names().size(); ++type) {
    std::cerr << "The type " << schema.type_names()[type] << " has " << schema.ids(type).size()
              << " ids, the first being "
              << (schema.ids(type).size() > 0 ? schema.ids(type)[0] : "none") << ".\n";
  }
}

relational::FitReport train(relational::Model& model, const relational::Data& data,
                            const Arguments& arguments) {
  ProgressDisplay display(arguments.quiet);
  const auto progress = [&](const Progress& now) {
    catch_interrupts();
    display.show(now);
    return !interrupted();
  };
  return model.fit(data, {.seed = arguments.seed,
                          .threads = arguments.threads,
                          .holdout = arguments.holdout != "none",
                          .max_iterations = arguments.max_iterations,
                          .progress = progress});
}

}  // namespace

void factorize(const Arguments& arguments) {
  relational::Model model(
      {arguments.rank, arguments.private_rank,
       chosen<relational::Method>("--method", relational::method_names, arguments.method),
       chosen<relational::Core>("--core", relational::core_names, arguments.core),
       arguments.ridge});
  const relational::Data data = read_cells(arguments);
  if (!arguments.quiet) describe(data, arguments);
  const relational::FitReport summary = train(model, data, arguments);
  io::save_relational_model(arguments.model, model);
  if (!arguments.quiet) std::cerr << summary;
  if (summary.stop == StopReason::cancelled) {
    std::cerr << "Interrupted. Saved the best model so far to " << arguments.model << ".\n";
  } else if (!arguments.quiet) {
    std::cerr << "Saved the model to " << arguments.model << ".\n";
  }
}

}  // namespace sca::cli
