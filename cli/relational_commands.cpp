// The options of the commands that read cells.

#include <span>
#include <string_view>

#include "command.hpp"
#include "sca/relational/graph/query.hpp"
#include "sca/relational/options.hpp"

namespace sca::cli {
namespace {

std::string one_of(std::span<const std::string_view> names) {
  std::string listed(names[0]);
  for (std::size_t k = 1; k < names.size(); ++k) {
    listed.append(k + 1 < names.size() ? ", " : " or ").append(names[k]);
  }
  return listed;
}

void add_cell_options(const Command& command, Arguments& given) {
  command.input("triples", given.triples,
                "Rows of head, relation, tail[, value], or N-Triples (.nt)");
  command.repeated("--relation", given.relations, "[NAME=]TYPE:TYPE=FILE",
                   "Rows of one id a type[, value]; may be repeated");
  command.repeated("--relation-header", given.relation_headers, "[NAME=]yes|no",
                   "Whether its first row is a header (default: find out)");
}

void add_factorize(CLI::App& program, Arguments& given) {
  const Command command(program, given, "factorize", factorize,
                        "Learn embeddings from links or ratings, with no features",
                        "--relation user:film=ratings.csv --model films.json");
  add_cell_options(command, given);
  command.whole("--threads", given.threads, 0, "Threads to use (default: all)");
  command.repeated("--loss", given.losses, "[NAME=]LOSS",
                   one_of(relational::loss_names) + " (default: by the values)");
  command.repeated("--unlisted", given.unlisted, "[NAME=]missing|zero",
                   "What an unlisted cell is (default: zero if all values are 1)");
  command.repeated("--weight", given.weights, "[NAME=]W", "Of a file's loss (default: 1)");
  command.text("--method", given.method, "METHOD",
               one_of(relational::method_names) + " (default: chosen)");
  command.text("--core", given.core, "CORE", one_of(relational::core_names) + " (default: chosen)");
  command.whole("--rank", given.rank, 1, "Columns that all types share (default: chosen)");
  command.whole("--private-rank", given.private_rank, 0, "Columns of each relation's own");
  command.number("--ridge", given.ridge, "X", "On the factors (default: chosen)");
  command.whole("--max-iterations", given.max_iterations, 1,
                "For each ridge that is tried, or with --method vb or gibbs");
  command.choice("--holdout", given.holdout, {"cells", "none"},
                 "What to validate on (default: cells)");
  command.whole("--seed", given.seed, std::uint64_t{0}, "For the random numbers (default: 0)");
  command->add_flag("--quiet", given.quiet, "Print no progress and no summary");
}

void add_score(CLI::App& program, Arguments& given) {
  const Command command(program, given, "score", score,
                        "Predict cells from a factorization: ids,unseen,prediction",
                        "--model films.json --relation user:film=queries.csv");
  add_cell_options(command, given);
  command.whole("--threads", given.threads, 0, "Threads to use (default: all)");
  command->add_flag("--variance", given.variance, "Add the column variance, from vb or gibbs");
}

void add_query(CLI::App& program, Arguments& given) {
  const Command command(
      program, given, "query", query,
      "Answer SPARQL, the most probable first: variables,probability,known",
      "--model graph.json --triples graph.tsv --query 'SELECT ?x { :alga :isa ?x } LIMIT 5'");
  command->get_option("--model")->required(false)->description(
      "The model (default: none, so nothing is predicted)");
  add_cell_options(command, given);
  command.text("--query", given.query, "SPARQL", "A SELECT or an ASK")
      ->excludes(command.text("--query-file", given.query_file, "FILE", "The same, in a file"));
  command.number("--min-probability", given.min_probability, "P",
                 "1 gives known answers only (default: 0.5, or 0 with a LIMIT)");
  command.whole("--max-steps", given.max_steps, std::int64_t{1},
                "Refuse a longer search (default: " +
                    std::to_string(relational::AnswerOptions().max_steps) + ")");
}

}  // namespace

void add_relational_commands(CLI::App& program, Arguments& given) {
  for (const auto add : {add_factorize, add_score, add_query}) add(program, given);
}

}  // namespace sca::cli
