#include "commands.hpp"
#include "sca/io/index_file.hpp"
#include "shared/output.hpp"
#include "similarity/graphs.hpp"
#include "similarity/leading_fields.hpp"

namespace sca::cli {
namespace {

struct NeighborsCommand : CommonOptions {
  ItemFiles files;
  std::string index;
  int top = 10;
  std::optional<int> component;
  bool approximate = false;
  bool log_odds = false;
  bool reasons = false;

  void declare(const Command& command) {
    files.declare(command);
    auto* kept = command.text("--index", index, "FILE", "From sca index, in place of --items");
    kept->excludes("--items");
    files.declare_queries(command, "What to search for (default: each of the items)");
    command.whole("--top", top, 1, "Neighbours a query (default: 10)");
    command.whole("--component", component, 0, "Rank by this component alone, from 0");
    command->add_flag("--approximate", approximate, "Find about 99% of them, quickly among many")
        ->excludes(kept);
    command->add_flag("--log-odds", log_odds, "Add the column log_odds");
    command->add_flag("--reasons", reasons, reasons_help)->excludes(kept, "--approximate");
  }

  void run() const;

 private:
  using Namer = std::function<std::string(Index)>;

  void search_index(const ModelFile& saved) const;
  void write(const ModelFile& saved, const SearchHits& hits, const Namer& query_id,
             const Namer& item_id, const std::vector<std::string>& why = {}) const;
};

void NeighborsCommand::run() const {
  const ModelFile saved = read_model(model, threads);
  if (approximate || !index.empty()) return search_index(saved);
  const io::ItemTable items = files.read_items(saved, threads);
  const io::ItemTable others = files.queries ? files.read_queries(saved, threads) : io::ItemTable();
  const io::ItemTable& queries = files.queries ? others : items;
  const SearchOptions options{.top = top, .component = component};
  const SearchHits hits = files.queries
                              ? saved.model.search(view_of(items), view_of(queries), options)
                              : saved.model.neighbors(view_of(items), options);
  std::vector<std::string> why;
  if (reasons) {
    std::vector<Edge> edges;
    for (Index query = 0; query < std::ssize(hits); ++query) {
      for (const Hit& hit : hits[query]) edges.push_back(sca::detail::edge_of(query, hit.item));
    }
    why = leading_fields(files.explainer(saved, items), view_of(queries), view_of(items), edges);
  }
  write(
      saved, hits, [&](Index row) { return queries.id(row); },
      [&](Index row) { return items.id(row); }, why);
}

void NeighborsCommand::search_index(const ModelFile& saved) const {
  io::NamedIndex named = approximate ? io::NamedIndex{ItemIndex(saved.model, graphs_if(true))}
                                     : io::load_index(index, saved.model, built_in_graphs);
  if (approximate) {
    const io::ItemTable items = files.read_items(saved, threads);
    named.add(view_of(items), items.ids);
  }
  const io::ItemTable queries =
      files.queries ? files.read_queries(saved, threads) : io::ItemTable();
  const std::vector<Index> own = named.index.numbers();
  const SearchOptions options{.top = top, .component = component};
  write(
      saved,
      files.queries ? named.index.search(view_of(queries), options)
                    : named.index.neighbors(own, options),
      [&](Index at) { return files.queries ? queries.id(at) : named.id(own[at]); },
      [&](Index number) { return named.id(number); });
}

void NeighborsCommand::write(const ModelFile& saved, const SearchHits& hits, const Namer& query_id,
                             const Namer& item_id, const std::vector<std::string>& why) const {
  CsvWriter csv(std::string("query,rank,item,probability,component") +
                    (log_odds ? ",log_odds" : "") + (reasons ? ",reasons" : ""),
                saved.shape.single_precision);
  for (Index query = 0, row = 0; query < std::ssize(hits); ++query) {
    for (Index rank = 0; const Hit& hit : hits[query]) {
      csv.add(query_id(query));
      csv.add(++rank);
      csv.add(item_id(hit.item));
      csv.add(hit.probability);
      csv.add(hit.component);
      if (log_odds) csv.add(hit.log_odds);
      if (reasons) csv.add(why[row++]);
      csv.end_row();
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
