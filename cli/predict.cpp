#include <string>

#include "inputs.hpp"
#include "output.hpp"

namespace sca::cli {

void predict(const Arguments& arguments) {
  require(arguments.threshold >= 0 && arguments.threshold <= 1, "--threshold is ",
          arguments.threshold, ", but must be a probability from 0 to 1");
  const auto model = LoadedModel::load(arguments.model, arguments.threads);
  const io::ItemTable items = items_for(*model, arguments);
  const std::vector<Edge> edges = given_edges(arguments, items);
  const Eigen::VectorXd log_odds = model->log_odds(view_of(items), edges);

  const std::string header = "first,second,probability,similar";
  CsvWriter csv(arguments.log_odds ? header + ",log_odds" : header, model->single_precision);
  for (Index i = 0; i < log_odds.size(); ++i) {
    const double probability = probability_of(log_odds[i]);
    csv.add(items.id(edges[i].first));
    csv.add(items.id(edges[i].second));
    csv.add(probability);
    csv.add(probability > arguments.threshold);
    if (arguments.log_odds) csv.add(log_odds[i]);
    csv.end_row();
  }
  csv.finish();
}

}  // namespace sca::cli
