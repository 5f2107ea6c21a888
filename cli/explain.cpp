#include <string>

#include "inputs.hpp"
#include "output.hpp"

namespace sca::cli {

void explain(const Arguments& arguments) {
  const auto model = LoadedModel::load(arguments.model, arguments.threads);
  const io::ItemTable items = items_for(*model, arguments);
  const std::vector<Edge> edges = given_edges(arguments, items);
  const Eigen::VectorXd log_odds = model->log_odds(view_of(items), edges);
  const Eigen::MatrixXd signatures = model->signatures(view_of(items), edges);

  std::string header = "first,second,probability";
  for (Index k = 0; k < model->components(); ++k) header += fmt::format(",component_{}", k);
  CsvWriter csv(header, model->single_precision);
  for (Index i = 0; i < log_odds.size(); ++i) {
    csv.add(items.id(edges[i].first));
    csv.add(items.id(edges[i].second));
    csv.add(probability_of(log_odds[i]));
    for (const double strength : signatures.row(i)) csv.add(strength);
    csv.end_row();
  }
  csv.finish();
}

}  // namespace sca::cli
