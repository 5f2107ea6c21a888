#include <algorithm>
#include <iostream>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "commands.hpp"
#include "relational/asked_ids.hpp"
#include "relational/relation_files.hpp"
#include "sca/io/relational_file.hpp"
#include "sca/relational/ranker.hpp"
#include "shared/output.hpp"

namespace sca::cli {
namespace {

struct RecommendCommand : CommonOptions {
  CellFiles files;
  AskedIds asked;
  std::string relation;
  Index top = 10;
  bool reverse = false;

  void declare(const Command& command) {
    files.declare(command);
    asked.declare(command);
    command.whole("--top", top, Index{1}, "How many for each query (default: 10)");
    command.text("--from", relation, "RELATION",
                 "The relation to complete (default: the first, or all triples)");
    command->add_flag("--reverse", reverse, "Complete the first column, as users for an item");
  }

  void run() const;

  /// Those of the triples, or else the model's first.
  std::vector<std::string> relations(const relational::Schema& fitted,
                                     const relational::Schema& known) const {
    if (!relation.empty()) return {relation};
    if (!files.triples) return {fitted.relation_names()[0]};
    return {known.relation_names().begin(),
            known.relation_names().end() - std::ssize(files.relations)};
  }

  /// Unless some are asked for, a graph's queries are the entities that have the relation already.
  std::vector<std::string> queries(const relational::Schema& fitted, const relational::Data& known,
                                   const std::string& name) const {
    const relational::Names& all =
        fitted.ids(fitted.relations()[fitted.relation(name)].types[reverse]);
    if (!files.triples || !relation.empty()) return {all.begin(), all.end()};
    const int r = known.schema().relation(name);
    const relational::Names& ids = known.schema().ids(known.schema().relations()[r].types[reverse]);
    relational::Names some;
    for (Index e = 0; e < known.cells()[r].size(); ++e) some.add(ids[known.cells()[r][e][reverse]]);
    return {some.begin(), some.end()};
  }
};

void RecommendCommand::run() const {
  constexpr std::size_t at_once = 4096;  // So that the answers are printed as they come.
  relational::Model loaded = io::load_relational_model(model);
  const relational::Data known = files.read();
  loaded.fold_in(known, threads);
  const relational::Schema& schema = loaded.schema();
  const relational::Ranker ranker(loaded, known);
  const std::vector<std::string> names = relations(schema, known.schema()), wanted = asked.read();
  for (const std::string& name : names) {
    require(schema.relations()[schema.relation(name)].arity() == 2, '"', name,
            "\" relates more than two types, so name its cells to sca score");
  }
  const int type = schema.relations()[schema.relation(names[0])].types[reverse];
  const auto is_stranger = [&](const std::string& id) { return !schema.ids(type).find(id); };
  if (const auto first = std::ranges::find_if(wanted, is_stranger); first != wanted.end()) {
    std::cerr << "sca: nothing is known of " << std::ranges::count_if(wanted, is_stranger)
              << " of the ids, such as " << *first << ", so they get the ranking for anyone\n";
  }

  CsvWriter csv(files.triples ? "query,relation,rank,item,score" : "query,rank,item,score", true);
  for (const std::string& name : names) {
    const bool probabilities = schema.relations()[schema.relation(name)].is_links();
    const std::vector<std::string> ids = asked ? wanted : queries(schema, known, name);
    for (std::size_t first = 0; first < ids.size(); first += at_once) {
      std::vector<relational::OpenIds> some(std::min(at_once, ids.size() - first),
                                            relational::OpenIds(2));
      for (std::size_t k = 0; k < some.size(); ++k) some[k][reverse] = ids[first + k];
      for (std::size_t k = first;
           const auto& found : ranker.top_of_each(name, some, top, threads)) {
        for (Index rank = 0; const relational::Completion& item : found) {
          csv.add(ids[k]);
          if (files.triples) csv.add(name);
          csv.row(++rank, item.id, probabilities ? item.value : item.score);
        }
        ++k;
      }
    }
  }
  csv.finish();
}

}  // namespace

void add_recommend(CLI::App& program) {
  add_command<RecommendCommand>(
      program, "recommend",
      "List the best that each entity does not have yet: query,rank,item,score",
      "--model films.npz --relation user:film=ratings.csv --top 10");
}

}  // namespace sca::cli
