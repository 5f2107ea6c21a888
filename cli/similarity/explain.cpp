#include <format>
#include <string>

#include "commands.hpp"
#include "shared/output.hpp"
#include "similarity/inputs.hpp"

namespace sca::cli {
namespace {

struct ExplainCommand : CommonOptions {
  ItemFiles files;
  Input pairs;

  void declare(const Command& command) {
    files.declare(command);
    files.declare_second_table(command);
    command.input("pairs", pairs, "Rows of first, second")->required();
  }

  void run() const;
};

void ExplainCommand::run() const {
  const ModelFile saved = read_model(model, threads);
  const io::ItemTable items = files.read_items(saved, threads);
  const std::vector<Edge> edges = read_edges(pairs, items);
  const Eigen::VectorXd log_odds = saved.model.log_odds(view_of(items), edges);
  const Eigen::MatrixXd signatures = saved.model.signatures(view_of(items), edges);

  std::string header = "first,second,probability";
  for (Index k = 0; k < saved.shape.components(); ++k) header += std::format(",component_{}", k);
  CsvWriter csv(header, saved.shape.single_precision);
  for (Index i = 0; i < log_odds.size(); ++i) {
    csv.add(items.id(edges[i].first));
    csv.add(items.id(edges[i].second));
    csv.add(probability_of(log_odds[i]));
    for (const double strength : signatures.row(i)) csv.add(strength);
    csv.end_row();
  }
  csv.finish();
}

}  // namespace

void add_explain(CLI::App& program) {
  add_command<ExplainCommand>(
      program, "explain", "Show why pairs are similar: first,second,probability,component_0,...",
      "--model model.json --items people.csv --pairs new_pairs.csv");
}

}  // namespace sca::cli
