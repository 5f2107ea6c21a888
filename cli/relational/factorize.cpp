#include <iostream>
#include <string>

#include "commands.hpp"
#include "relational/relation_files.hpp"
#include "sca/io/relational_file.hpp"
#include "shared/output.hpp"
#include "shared/progress.hpp"

namespace sca::cli {
namespace {

std::string one_of(std::span<const std::string_view> names) {
  std::string listed(names[0]);
  for (std::size_t k = 1; k < names.size(); ++k) {
    listed.append(k + 1 < names.size() ? ", " : " or ").append(names[k]);
  }
  return listed;
}

struct FactorizeCommand : CommonOptions {
  CellFiles files;
  std::string method, core, holdout, choices, start;
  std::optional<int> rank, max_iterations;
  int private_rank = 0;
  std::optional<double> ridge;
  std::uint64_t seed = 0;
  bool quiet = false;

  void declare(const Command& command) {
    files.declare(command);
    command.repeated("--loss", files.losses, "[NAME=]LOSS",
                     one_of(relational::loss_names) + " (default: by the values)");
    command.repeated("--unlisted", files.unlisted, "[NAME=]missing|zero",
                     "What an unlisted cell is (default: zero if all values are 1)");
    command.repeated("--weight", files.weights, "[NAME=]W", "Of a file's loss (default: 1)");
    command.text("--method", method, "METHOD",
                 one_of(relational::method_names) + " (default: chosen)");
    command.text("--core", core, "CORE", one_of(relational::core_names) + " (default: chosen)");
    command.whole("--rank", rank, 1, "Columns that all types share (default: chosen)");
    command.whole("--private-rank", private_rank, 0, "Columns of each relation's own");
    command.number("--ridge", ridge, "X", "On the factors (default: chosen)");
    command.whole("--max-iterations", max_iterations, 1,
                  "For each ridge that is tried, or with --method vb or gibbs");
    command.choice("--holdout", holdout, {"cells", "none"}, "What to validate on (default: cells)");
    command.choice("--choices", choices, {"yes", "no"},
                   "Rank ratings by what gets rated (default: if no method is given)");
    command.text("--warm-start", start, "MODEL",
                 "Go on from this model, with the options that it chose");
    command.seed(seed);
    command->add_flag("--quiet", quiet, "Print no progress and no summary");
  }

  void run() const;
};

/// Says what the reader took each file for. The relations of the triples come first.
void describe(const relational::Data& data, const FactorizeCommand& given) {
  const relational::Schema& schema = data.schema();
  const auto from_triples = std::ssize(schema.relations()) - std::ssize(given.files.relations);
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
                            const FactorizeCommand& given) {
  ProgressDisplay display(given.quiet);
  const auto progress = [&](const Progress& now) {
    catch_interrupts();
    display.show(now);
    return !interrupted();
  };
  return model.fit(data, {.seed = given.seed,
                          .threads = given.threads,
                          .holdout = given.holdout != "none",
                          .max_iterations = given.max_iterations,
                          .progress = progress,
                          .warm_start = !given.start.empty()});
}

void FactorizeCommand::run() const {
  const relational::ModelOptions wanted{
      rank,
      private_rank,
      chosen<relational::Method>("--method", relational::method_names, method),
      chosen<relational::Core>("--core", relational::core_names, core),
      ridge,
      choices.empty() ? std::nullopt : std::optional(choices == "yes")};
  require(start.empty() || wanted == relational::ModelOptions{},
          "--warm-start keeps the model's method, core, ranks, ridge and choices: leave those out");
  relational::Model learned =
      start.empty() ? relational::Model(wanted) : io::load_relational_model(start);
  std::vector<std::string> inputs{files.triples.path};
  for (const RelationFile& file : files.relation_files()) inputs.push_back(file.path);
  check_output(model, inputs);
  const relational::Data data = files.read();
  if (!quiet) describe(data, *this);
  const relational::FitReport summary = train(learned, data, *this);
  if (!quiet) std::cerr << summary;
  save_fit(model, summary.stop, quiet,
           [&](const std::string& path) { io::save_relational_model(path, learned); });
}

}  // namespace

void add_factorize(CLI::App& program) {
  add_command<FactorizeCommand>(program, "factorize",
                                "Learn embeddings from links or ratings, with no features",
                                "--relation user:film=ratings.csv --model films.npz");
}

}  // namespace sca::cli
