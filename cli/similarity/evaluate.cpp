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

/// Writes the measures of a model, and the leading ones of plain distance after its own.
struct Measures {
  const ModelFile& saved;
  ItemView items;
  RuntimeModel plain = saved.model.plain_model(items);
  CsvWriter csv{"measure,value"};

  void beside_plain(const std::string& name, double of_model, double of_plain) {
    csv.row(name, of_model);
    csv.row("plain_" + name, of_plain);
  }

  void add(const Pairs& pairs) {
    const Evaluation evaluation(saved.model.log_odds(items, pairs), pairs);
    const Evaluation floor(plain.log_odds(items, pairs), pairs);
    const Threshold stored = evaluation.at_threshold(saved.shape.threshold);
    const Threshold for_accuracy = evaluation.threshold_for_accuracy();
    const Threshold for_f1 = evaluation.threshold_for_f1();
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
    csv.row("threshold", saved.shape.threshold);
    csv.row("f1", stored.f1());
    csv.row("precision", stored.precision);
    csv.row("recall", stored.recall);
    csv.row("plain_auc", floor.auc());
    csv.row("plain_average_precision", floor.average_precision());
  }

  void add(const Labels& labels) {
    const Retrieval found = saved.model.measure_retrieval(items, labels);
    const Retrieval floor = plain.measure_retrieval(items, labels);
    beside_plain("class_accuracy", found.class_accuracy, floor.class_accuracy);
    for (std::size_t k = 0; k < Retrieval::ks.size(); ++k) {
      beside_plain("recall_at_" + std::to_string(Retrieval::ks[k]), found.recall_at[k],
                   floor.recall_at[k]);
    }
    beside_plain("map_at_r", found.map_at_r, floor.map_at_r);
  }

  void add(const GradedPairs& pairs) {
    csv.row("pairs", pairs.size());
    beside_plain("rank_correlation", rank_correlation(saved.model.log_odds(items, pairs), pairs),
                 rank_correlation(plain.log_odds(items, pairs), pairs));
  }

  void add(const Comparisons& comparisons) {
    const auto share = [&](const RuntimeModel& model) {
      return share_in_order(model.log_odds(items, comparisons.lists().pairs()), comparisons);
    };
    csv.row("comparisons", comparisons.size());
    beside_plain("in_order", share(saved.model), share(plain));
  }
};

void EvaluateCommand::run() const {
  if (cells) return cells.evaluate(*this);
  const ModelFile saved = read_model(model, threads);
  const io::ItemTable items = files.read_items(saved, threads);
  const GivenEvidence evidence = files.read_evidence(items);
  Measures measures{saved, view_of(items)};
  const auto add = [&]<class Kind>(const Kind& kind) {
    if constexpr (std::same_as<Kind, GradedPairs> || std::derived_from<Kind, Comparisons>) {
      measures.add(kind);
    } else {
      const TestPairs test = test_pairs(files, items, evidence, seed);
      require(test.pairs.has_both_labels(), files.pairs.path,
              ": evaluation needs both similar and dissimilar pairs");
      measures.add(test.pairs);
      if constexpr (std::same_as<Kind, Labels>) measures.add(kind);
    }
  };
  std::visit(add, evidence);
  measures.csv.finish();
}

}  // namespace

void add_evaluate(CLI::App& program) {
  add_command<EvaluateCommand>(program, "evaluate",
                               "Measure a model, and find the best thresholds: measure,value",
                               "--model model.json --items people.csv --pairs test_pairs.csv");
}

}  // namespace sca::cli
