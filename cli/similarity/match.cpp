#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "commands.hpp"
#include "sca/io/pairs.hpp"
#include "sca/match.hpp"
#include "shared/output.hpp"
#include "similarity/graphs.hpp"
#include "similarity/leading_fields.hpp"

namespace sca::cli {
namespace {

struct MatchCommand : CommonOptions {
  ItemFiles files;
  Input labelled, among;
  MatchOptions matching{.graphs = built_in_graphs};
  std::optional<int> to_label;
  std::uint64_t seed = 0;
  bool clusters = false;
  bool log_odds = false;
  bool reasons = false;

  void declare(const Command& command) {
    command->get_option("--model")->required(false);
    files.declare(command);
    files.declare_second_table(command);
    command.number("--threshold", matching.threshold, "P",
                   "Match above this (default: the best F1 in fitting)");
    command->add_flag("--one-to-one", matching.one_to_one, "Give each row one match at most");
    command->add_flag("--clusters", clusters, "Print item,cluster in place of the pairs");
    command->add_flag("--log-odds", log_odds, "Add the column log_odds")->excludes("--clusters");
    command->add_flag("--reasons", reasons, reasons_help)->excludes("--clusters");
    CLI::Option* const asks =
        command
            .whole("--to-label", to_label, 1, "List so many pairs to label. It needs no --model")
            ->excludes("--threshold", "--one-to-one", "--clusters", "--log-odds", "--reasons");
    command.input("pairs", labelled, "The pairs that are labelled already")->needs(asks);
    command.input("among", among, "Rows of first, second: the only pairs to list")->needs(asks);
    command.seed(seed);
  }

  void print_pairs(const ModelFile& saved, const io::ItemTable& table) const;
  void print_clusters(const ModelFile& saved, const io::ItemTable& table) const;
  void print_questions(const RuntimeModel& learned, const io::ItemTable& table) const;
  void run() const;
};

void add_ids(CsvWriter& csv, const io::ItemTable& table, Edge rows) {
  csv.add(table.id(rows.first));
  csv.add(table.id(rows.second));
}

/// Those that a person can judge a pair by: no vectors, and no wide matrix.
std::vector<Index> readable_features(const io::ItemTable& table) {
  constexpr Index widest = 30;
  const auto* const fields = std::get_if<Table>(&table.values);
  const bool narrow =
      std::holds_alternative<RowMatrix<double>>(table.values) && table.cols() <= widest;
  std::vector<Index> shown;
  for (Index k = 0; k < std::ssize(table.features); ++k) {
    if (fields ? fields->kind(k) != FieldKind::vector : narrow) shown.push_back(k);
  }
  return shown;
}

std::string cell_of(const io::ItemTable& table, Index row, Index k) {
  if (const auto* const fields = std::get_if<Table>(&table.values)) return fields->cell(row, k);
  return io::detail::number_text(std::get<RowMatrix<double>>(table.values)(row, k));
}

void MatchCommand::print_pairs(const ModelFile& saved, const io::ItemTable& table) const {
  const std::vector<MatchedPair> matches =
      files.queries ? sca::match(saved.model, table.view(0), table.view(1), matching)
                    : sca::match(saved.model, table.view(), matching);
  std::vector<Edge> edges;
  edges.reserve(matches.size());
  for (const MatchedPair& pair : matches) edges.push_back(table.rows_of(pair.first, pair.second));
  const std::vector<std::string> why =
      reasons ? leading_fields(files.explainer(saved, table), table.view(), table.view(), edges)
              : std::vector<std::string>();

  CsvWriter csv(std::string(files.queries ? "item,query" : "first,second") + ",probability" +
                    (log_odds ? ",log_odds" : "") + (reasons ? ",reasons" : ""),
                saved.shape.single_precision);
  for (std::size_t k = 0; k < matches.size(); ++k) {
    add_ids(csv, table, edges[k]);
    csv.add(matches[k].probability);
    if (log_odds) csv.add(matches[k].log_odds);
    if (reasons) csv.add(why[k]);
    csv.end_row();
  }
  csv.finish();
}

void MatchCommand::print_clusters(const ModelFile& saved, const io::ItemTable& table) const {
  const std::vector<Index> numbers =
      files.queries ? sca::clusters(saved.model, table.view(0), table.view(1), matching)
                    : sca::clusters(saved.model, table.view(), matching);
  CsvWriter csv(files.queries ? "item,cluster,table" : "item,cluster");
  for (Index row = 0; row < table.rows(); ++row) {
    csv.add(table.id(row));
    csv.add(numbers[row]);
    if (files.queries) csv.add(row < table.parts[0].rows() ? "items" : "queries");
    csv.end_row();
  }
  csv.finish();
}

void MatchCommand::print_questions(const RuntimeModel& learned, const io::ItemTable& table) const {
  LabelingOptions options{.count = *to_label, .seed = seed};
  if (among) options.among = table.across(read_edges(among, table));
  const Pairs known =
      labelled ? table.across(io::read_pairs(labelled.path, table, labelled.options())) : Pairs();
  const std::vector<MatchedPair> questions =
      files.queries ? sca::pairs_to_label(learned, table.view(0), table.view(1), known, options)
                    : sca::pairs_to_label(learned, table.view(), known, options);

  const std::vector<Index> shown = readable_features(table);
  CsvWriter csv;
  csv.add(files.queries ? "item" : "first");
  csv.add(files.queries ? "query" : "second");
  csv.add("label");
  for (const Index k : shown) {
    for (const char* side : {"_1", "_2"}) csv.add(table.features[k] + side);
  }
  csv.end_row();
  for (const MatchedPair& pair : questions) {
    const Edge rows = table.rows_of(pair.first, pair.second);
    add_ids(csv, table, rows);
    csv.add("");
    for (const Index k : shown) {
      for (const Index row : {rows.first, rows.second}) csv.add(cell_of(table, row, k));
    }
    csv.end_row();
  }
  csv.finish();
}

void MatchCommand::run() const {
  if (model.empty()) {
    require(to_label.has_value(),
            "give --model. If there is none yet, list pairs with --to-label 20, label them, and "
            "give them to sca fit");
    require(bool(files.items), "give --items");
    return print_questions(RuntimeModel({}, threads), files.read_items(threads));
  }
  const ModelFile saved = read_model(model, threads);
  const io::ItemTable table = files.read_items(saved, threads);
  if (to_label) return print_questions(saved.model, table);
  clusters ? print_clusters(saved, table) : print_pairs(saved, table);
}

}  // namespace

void add_match(CLI::App& program) {
  add_command<MatchCommand>(
      program, "match", "Find duplicates, or the matches of two tables: first,second,probability",
      "--model model.json --items people.csv --clusters");
}

}  // namespace sca::cli
