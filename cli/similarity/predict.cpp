#include <string>

#include "commands.hpp"
#include "shared/output.hpp"
#include "similarity/inputs.hpp"

namespace sca::cli {
namespace {

struct PredictCommand : CommonOptions {
  ItemFiles files;
  Input pairs;
  std::optional<double> threshold;
  bool with_log_odds = false;

  void declare(const Command& command) {
    files.declare(command);
    files.declare_second_table(command);
    command.input("pairs", pairs, "Rows of first, second")->required();
    command.number("--threshold", threshold, "P",
                   "Similar above this (default: the best F1 in fitting)");
    command->add_flag("--log-odds", with_log_odds, "Add the column log_odds");
  }

  void run() const;
};

void PredictCommand::run() const {
  const ModelFile saved = read_model(model, threads);
  const double cut = threshold.value_or(saved.shape.threshold);
  require(cut >= 0 && cut <= 1, "--threshold is ", cut, ", but must be a probability from 0 to 1");
  const io::ItemTable items = files.read_items(saved, threads);
  const std::vector<Edge> edges = read_edges(pairs, items);
  const Eigen::VectorXd log_odds = saved.model.log_odds(view_of(items), edges);

  const std::string header = "first,second,probability,similar";
  CsvWriter csv(with_log_odds ? header + ",log_odds" : header, saved.shape.single_precision);
  for (Index i = 0; i < log_odds.size(); ++i) {
    const double probability = probability_of(log_odds[i]);
    csv.add(items.id(edges[i].first));
    csv.add(items.id(edges[i].second));
    csv.add(probability);
    csv.add(log_odds[i] > sca::detail::logit(cut));
    if (with_log_odds) csv.add(log_odds[i]);
    csv.end_row();
  }
  csv.finish();
}

}  // namespace

void add_predict(CLI::App& program) {
  add_command<PredictCommand>(program, "predict", "Score pairs: first,second,probability,similar",
                              "--model model.json --items people.csv --pairs new_pairs.csv");
}

}  // namespace sca::cli
