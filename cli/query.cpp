#include <iostream>
#include <optional>
#include <string>

#include "inputs.hpp"
#include "output.hpp"
#include "relation_files.hpp"
#include "sca/io/rdf.hpp"
#include "sca/io/relational_file.hpp"

namespace sca::cli {
namespace {

relational::GraphQuery given_query(const Arguments& arguments) {
  if (!arguments.query.empty()) return io::parse_sparql(arguments.query);
  require(!arguments.query_file.empty(), "give --query SPARQL, or --query-file FILE");
  io::detail::File file = io::detail::read_file(arguments.query_file);
  io::detail::prepare_text(file);
  return io::parse_sparql(file.bytes, file.name);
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

}  // namespace

void query(const Arguments& arguments) {
  const relational::GraphQuery asked = given_query(arguments);
  const relational::Data known = read_cells(arguments);
  std::optional<relational::Model> model;
  if (!arguments.model.empty()) model = io::load_relational_model(arguments.model);
  const auto graph = model ? relational::Graph(*model, known) : relational::Graph(known);

  relational::AnswerOptions options{arguments.min_probability};
  options.max_steps = arguments.max_steps.value_or(options.max_steps);
  const relational::Answers answers = graph.answer(asked, options);
  for (const std::string& term : answers.unknown) {
    std::cerr << "sca: the graph has no term " << term << ", so there are no answers\n";
  }
  asked.ask ? print_ask(answers) : print_select(asked, answers);
}

}  // namespace sca::cli
