#include "inputs.hpp"
#include "output.hpp"

namespace sca::cli {

void classify(const Arguments& arguments) {
  const auto model = LoadedModel::load(arguments.model, arguments.threads);
  const io::ItemTable items = items_for(*model, arguments);
  const Labels labels = given_labels(arguments, items);
  const io::ItemTable queries = queries_for(*model, arguments);
  const auto predictions = model->classify(view_of(items), labels, view_of(queries));

  CsvWriter csv("query,label,score");
  for (Index query = 0; query < queries.rows(); ++query) {
    csv.row(queries.id(query), predictions[query].label, predictions[query].score);
  }
  csv.finish();
}

}  // namespace sca::cli
