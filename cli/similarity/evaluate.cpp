#include "sca/evaluate.hpp"

#include "commands.hpp"
#include "relational/test_cells.hpp"
#include "shared/output.hpp"
#include "similarity/inputs.hpp"

namespace sca::cli {
namespace {

struct EvaluateCommand : CommonOptions {
  EvidenceFiles files;
  TestCells cells;
  std::uint64_t seed = 0;

  void declare(const Command& command) {
    files.declare(command);
    cells.declare(command);
    command.seed(seed);
  }

  void run() const;
};

void EvaluateCommand::run() const {
  if (cells) return cells.evaluate(*this);
  const ModelFile saved = read_model(model, threads);
  const io::ItemTable items = files.read_items(saved, threads);
  const GivenEvidence evidence = files.read_evidence(items);
  const auto* pairs = std::get_if<Pairs>(&evidence);
  require(!pairs || pairs->has_both_labels(), files.pairs.path,
          ": evaluation needs both similar and dissimilar pairs");
  const auto measure = [&](const auto& source) {
    return evaluate(saved.model, view_of(items), source, seed);
  };
  CsvWriter csv("measure,value");
  for (const auto& [name, value] : std::visit(measure, evidence)) {
    // A count would otherwise be written as 1e+06.
    if (name == "pairs" || name == "comparisons") {
      csv.row(name, static_cast<Index>(value));
    } else {
      csv.row(name, value);
    }
  }
  csv.finish();
}

}  // namespace

void add_evaluate(CLI::App& program) {
  add_command<EvaluateCommand>(program, "evaluate",
                               "Measure a model, and find the best thresholds: measure,value",
                               "--model model.json --items people.csv --pairs test_pairs.csv");
}

}  // namespace sca::cli
