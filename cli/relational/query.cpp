#include <iostream>
#include <optional>
#include <string>

#include "commands.hpp"
#include "relational/relation_files.hpp"
#include "sca/io/relational_file.hpp"
#include "sca/relational/graph.hpp"
#include "shared/output.hpp"

#ifdef SCA_WITH_RDF
#include "sca/io/rdf.hpp"
#endif

namespace sca::cli {
namespace {

struct QueryCommand : CommonOptions {
  CellFiles files;
  std::string query, query_file;
  std::optional<double> min_probability;
  std::optional<std::int64_t> max_steps;
  bool only_new = false;

  void declare(const Command& command) {
    command->get_option("--model")->required(false)->description(
        "The model (default: none, so nothing is predicted)");
    files.declare(command);
    command.text("--query", query, "SPARQL", "A SELECT or an ASK")
        ->excludes(command.text("--query-file", query_file, "FILE", "The same, in a file"));
    command.number("--min-probability", min_probability, "P",
                   "1 gives known answers only (default: 0.5, or 0 with a LIMIT)");
    command->add_flag("--only-new", only_new, "Leave out the answers that are known");
    command.whole("--max-steps", max_steps, std::int64_t{1},
                  "Refuse a longer search (default: " +
                      std::to_string(relational::AnswerOptions().max_steps) + ")");
  }

  void run() const;
};

relational::GraphQuery given_query([[maybe_unused]] const QueryCommand& given) {
#ifdef SCA_WITH_RDF
  if (!given.query.empty()) return io::parse_sparql(given.query);
  require(!given.query_file.empty(), "give --query SPARQL, or --query-file FILE");
  io::detail::File file = io::detail::read_file(given.query_file);
  io::detail::prepare_text(file);
  return io::parse_sparql(file.bytes, file.name);
#else
  fail(
      "this program was built without serd and PEGTL, which query needs; install them and build "
      "again");
#endif
}

void print_ask(const relational::Answers& answers) {
  CsvWriter csv("answer,probability,known");
  const char* const reply = answers.holds ? "true" : "false";
  if (answers.rows.empty()) {
    csv.row(reply, "", false);
  } else {
    csv.row(reply, answers.rows[0].probability, answers.rows[0].known);
  }
  csv.finish();
}

void print_select(const relational::GraphQuery& asked, const relational::Answers& answers) {
  std::string header;
  for (const std::string& name : asked.select) {
    header.append(name == "probability" || name == "known" ? "?" : "").append(name).append(",");
  }
  CsvWriter csv(header + "probability,known");
  for (const relational::Answer& answer : answers.rows) {
    for (const std::string& term : answer.terms) csv.add(term);
    csv.row(answer.probability, answer.known);
  }
  csv.finish();
}

void QueryCommand::run() const {
  const relational::GraphQuery asked = given_query(*this);
  const relational::Data known = files.read();
  std::optional<relational::Model> loaded;
  if (!model.empty()) loaded = io::load_relational_model(model);
  const auto graph = loaded ? relational::Graph(*loaded, known) : relational::Graph(known);

  relational::AnswerOptions options{.min_probability = min_probability, .only_new = only_new};
  options.max_steps = max_steps.value_or(options.max_steps);
  const relational::Answers answers = graph.answer(asked, options);
  for (const std::string& term : answers.unknown) {
    std::cerr << "sca: the graph has no term " << term << ", so there are no answers\n";
  }
  asked.ask ? print_ask(answers) : print_select(asked, answers);
}

}  // namespace

void add_query(CLI::App& program) {
  add_command<QueryCommand>(
      program, "query", "Answer SPARQL, the most probable first: variables,probability,known",
      "--model graph.npz --triples graph.tsv --query 'SELECT ?x { :alga :isa ?x } LIMIT 5'");
}

}  // namespace sca::cli
