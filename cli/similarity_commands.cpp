// The options of the commands that read items.

#include "command.hpp"

namespace sca::cli {
namespace {

void add_fit(CLI::App& program, Arguments& given) {
  const Command command(program, given, "fit", fit, "Learn a model from pairs, labels or links",
                        "--items people.csv --id-column name --pairs pairs.csv --model model.json");
  command.items();
  command.evidence();
  command.feature_names();
  command.whole("--components", given.components, 1, "Ways to be similar (default: chosen)");
  command.choice("--metric", given.metric, {"full", "diagonal"}, "Its form (default: full)");
  command.whole("--rank", given.rank, 1, "Of a full metric (default: chosen)");
  command.choice("--scaling", given.scaling, {"standardize", "common", "tfidf"},
                 "Of the features (default: chosen)");
  command.choice("--recipe", given.recipe, {"default", "paper"},
                 "paper is the published model, by EM alone");
  command.choice("--holdout", given.holdout, {"items", "pairs", "none"},
                 "What to validate on (default: items; pairs for links)");
  command->add_flag("--quiet", given.quiet, "Print no progress and no summary");
}

void add_predict(CLI::App& program, Arguments& given) {
  const Command command(program, given, "predict", predict,
                        "Score pairs: first,second,probability,similar",
                        "--model model.json --items people.csv --pairs new_pairs.csv");
  command.items();
  command.input("pairs", given.pairs, "Rows of first, second")->required();
  command->add_option("--threshold", given.threshold, "Similar above this (default: 0.5)")
      ->type_name("P");
  command->add_flag("--log-odds", given.log_odds, "Add the column log_odds");
}

void add_classify(CLI::App& program, Arguments& given) {
  const Command command(
      program, given, "classify", classify, "Label new items: query,label,score",
      "--model model.json --items known.csv --labels labels.txt --queries new.csv");
  command.items();
  command.input("labels", given.labels, "One label an item");
  command.input("queries", given.queries, "The items to label")->required();
}

void add_neighbors(CLI::App& program, Arguments& given) {
  const Command command(program, given, "neighbors", neighbors,
                        "Find similar items: query,rank,item,probability,component",
                        "--model model.json --items people.csv --queries new.csv --top 5");
  command.items();
  command.input("queries", given.queries, "What to search for (default: each of the items)");
  command.whole("--top", given.top, 1, "Neighbours a query (default: 10)");
  command.whole("--component", given.component, 0, "Rank by this component alone, from 0");
  command->add_flag("--log-odds", given.log_odds, "Add the column log_odds");
}

void add_evaluate(CLI::App& program, Arguments& given) {
  const Command command(program, given, "evaluate", evaluate,
                        "Measure a model, and find the best thresholds: measure,value",
                        "--model model.json --items people.csv --pairs test_pairs.csv");
  command.items();
  command.evidence();
}

void add_explain(CLI::App& program, Arguments& given) {
  const Command command(program, given, "explain", explain,
                        "Show why pairs are similar: first,second,probability,component_0,...",
                        "--model model.json --items people.csv --pairs new_pairs.csv");
  command.items();
  command.input("pairs", given.pairs, "Rows of first, second")->required();
}

void add_report(CLI::App& program, Arguments& given) {
  const Command command(
      program, given, "report", report, "Write an HTML page of what a model has learned",
      "--model model.json --items people.csv --pairs pairs.csv --output report.html");
  command.items();
  command.evidence(true);
  command.feature_names();
  command.text("--output", given.output, "FILE", "The page (default: standard output)");
  command->add_flag("--held-out", given.held_out, "The model was not trained on these pairs");
}

}  // namespace

void add_similarity_commands(CLI::App& program, Arguments& given) {
  for (const auto add :
       {add_fit, add_predict, add_classify, add_neighbors, add_evaluate, add_explain, add_report})
    add(program, given);
}

}  // namespace sca::cli
