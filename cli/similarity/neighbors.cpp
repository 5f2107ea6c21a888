#include "commands.hpp"
#include "shared/output.hpp"
#include "similarity/inputs.hpp"

namespace sca::cli {
namespace {

struct NeighborsCommand : CommonOptions {
  ItemFiles files;
  int top = 10;
  std::optional<int> component;
  bool log_odds = false;

  void declare(const Command& command) {
    files.declare(command);
    files.declare_queries(command, "What to search for (default: each of the items)");
    command.whole("--top", top, 1, "Neighbours a query (default: 10)");
    command.whole("--component", component, 0, "Rank by this component alone, from 0");
    command->add_flag("--log-odds", log_odds, "Add the column log_odds");
  }

  void run() const;
};

void NeighborsCommand::run() const {
  const ModelFile saved = read_model(model, threads);
  const io::ItemTable items = files.read_items(saved, threads);
  const io::ItemTable others = files.queries ? files.read_queries(saved, threads) : io::ItemTable();
  const io::ItemTable& queries = files.queries ? others : items;
  const SearchOptions options{.top = top, .component = component};
  const auto hits = files.queries ? saved.model.search(view_of(items), view_of(queries), options)
                                  : saved.model.neighbors(view_of(items), options);

  const std::string header = "query,rank,item,probability,component";
  CsvWriter csv(log_odds ? header + ",log_odds" : header, saved.shape.single_precision);
  for (Index query = 0; query < queries.rows(); ++query) {
    Index rank = 0;
    for (const Hit& hit : hits[query]) {
      const auto write = [&](auto... more) {
        csv.row(queries.id(query), ++rank, items.id(hit.item), hit.probability, hit.component,
                more...);
      };
      log_odds ? write(hit.log_odds) : write();
    }
  }
  csv.finish();
}

}  // namespace

void add_neighbors(CLI::App& program) {
  add_command<NeighborsCommand>(program, "neighbors",
                                "Find similar items: query,rank,item,probability,component",
                                "--model model.json --items people.csv --queries new.csv --top 5");
}

}  // namespace sca::cli
