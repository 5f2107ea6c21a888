#include "inputs.hpp"
#include "output.hpp"

namespace sca::cli {

void neighbors(const Arguments& arguments) {
  const auto model = LoadedModel::load(arguments.model, arguments.threads);
  const io::ItemTable items = items_for(*model, arguments);
  const io::ItemTable others = arguments.queries ? queries_for(*model, arguments) : io::ItemTable();
  const io::ItemTable& queries = arguments.queries ? others : items;
  const ItemView view = view_of(queries);
  const auto hits = model->search(view_of(items), arguments.queries ? &view : nullptr,
                                  {.top = arguments.top, .component = arguments.component});

  const std::string header = "query,rank,item,probability,component";
  CsvWriter csv(arguments.log_odds ? header + ",log_odds" : header, model->single_precision);
  for (Index query = 0; query < queries.rows(); ++query) {
    Index rank = 0;
    for (const Hit& hit : hits[query]) {
      const auto write = [&](auto... more) {
        csv.row(queries.id(query), ++rank, items.id(hit.item), hit.probability, hit.component,
                more...);
      };
      arguments.log_odds ? write(hit.log_odds) : write();
    }
  }
  csv.finish();
}

}  // namespace sca::cli
