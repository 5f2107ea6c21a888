#include <filesystem>
#include <iostream>
#include <string>

#include "inputs.hpp"
#include "progress.hpp"
#include "relation_files.hpp"
#include "sca/io/relational_file.hpp"

namespace sca::cli {
namespace {

void check_model_path(const Arguments& arguments) {
  const auto check = [&](const std::string& path) {
    std::error_code absent;
    require(!std::filesystem::equivalent(arguments.model, path, absent), "cannot write ",
            arguments.model, ": it is one of the files to read");
  };
  check(arguments.triples.path);
  for (const RelationFile& file : relation_files(arguments)) check(file.path);
  io::check_writable(arguments.model);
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
  check_model_path(arguments);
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
