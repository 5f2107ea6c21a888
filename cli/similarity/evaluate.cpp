#include "commands.hpp"
#include "relational/test_cells.hpp"
#include "shared/output.hpp"
#include "similarity/test_pairs.hpp"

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
  const auto loaded = LoadedModel::load(model, threads);
  const io::ItemTable items = files.read_items(*loaded, threads);
  const Pairs pairs = test_pairs(files, items, files.read_evidence(items), seed).pairs;
  require(pairs.has_both_labels(), files.pairs.path,
          ": evaluation needs both similar and dissimilar pairs");
  const Evaluation evaluation(loaded->log_odds(view_of(items), edges_of(pairs)), pairs);
  const Threshold for_accuracy = evaluation.threshold_for_accuracy();
  const Threshold for_f1 = evaluation.threshold_for_f1();

  CsvWriter csv("measure,value");
  csv.row("pairs", pairs.size());
  csv.row("base_rate", pairs.base_rate());
  csv.row("accuracy", evaluation.accuracy());
  csv.row("auc", evaluation.auc());
  csv.row("average_precision", evaluation.average_precision());
  csv.row("log_loss", evaluation.log_loss());
  csv.row("base_log_loss", evaluation.base_log_loss());
  csv.row("calibration_error", evaluation.calibration_error());
  csv.row("best_accuracy", for_accuracy.accuracy);
  csv.row("best_accuracy_threshold", for_accuracy.probability());
  csv.row("best_f1", for_f1.f1());
  csv.row("best_f1_threshold", for_f1.probability());
  csv.row("best_f1_precision", for_f1.precision);
  csv.row("best_f1_recall", for_f1.recall);
  csv.finish();
}

}  // namespace

void add_evaluate(CLI::App& program) {
  add_command<EvaluateCommand>(program, "evaluate",
                               "Measure a model, and find the best thresholds: measure,value",
                               "--model model.json --items people.csv --pairs test_pairs.csv");
}

}  // namespace sca::cli
