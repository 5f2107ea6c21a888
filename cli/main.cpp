// The command line: which command takes which options, and what a failure prints.

#include <CLI/CLI.hpp>
#include <charconv>
#include <cstdint>
#include <exception>
#include <iostream>
#include <new>
#include <string>
#include <vector>

#include "arguments.hpp"

namespace sca::cli {
namespace {

/// One command, and the groups of options that commands share.
class Command {
 public:
  Command(CLI::App& program, Arguments& arguments, const std::string& name,
          void (*action)(const Arguments&), const std::string& summary, const std::string& example)
      : app_(program.add_subcommand(name, summary)), arguments_(arguments) {
    app_->footer("Example:\n  sca " + name + " " + example + "\n");
    app_->callback([action, &arguments] { action(arguments); });
    text("--model", arguments.model, "FILE", "The model file")->required();
    if (action == factorize || action == score) return;  // These two read cells, not items.
    input("items", arguments.items, "One item a row: CSV, TSV, .mtx, .npy, IDX or LIBSVM")
        ->required();
    text("--id-column", arguments.id_column, "COLUMN", "Names the items, in place of row numbers")
        ->group(tables);
    text("--label-column", arguments.label_column, "COLUMN",
         "Holds the labels: in the items, or in --labels if given")
        ->group(tables);
    app_->add_option("--ignore-column", arguments.ignored_columns, "Is no feature; may be repeated")
        ->type_name("COLUMN")
        ->allow_extra_args(false)
        ->group(tables);
    whole("--threads", arguments.threads, 0, "Threads to use (default: all)")->group(tables);
  }

  CLI::App* operator->() const { return app_; }

  CLI::Option* text(const std::string& flag, std::string& value, const std::string& type,
                    const std::string& help) const {
    const auto filled = [](const std::string& given) { return given.empty() ? "it is empty" : ""; };
    return app_->add_option(flag, value, help)->type_name(type)->check(filled);
  }

  void header(const std::string& name, std::optional<bool>& value) const {
    const auto set = [&value](const std::string& given) { value = given == "yes"; };
    app_->add_option_function<std::string>("--" + name + "-header", set,
                                           "Whether its first row is a header (default: find out)")
        ->check(CLI::IsMember({"yes", "no"}).description(""))
        ->type_name("yes|no")
        ->group(tables);
  }

  CLI::Option* input(const std::string& name, Input& file, const std::string& help) const {
    header(name, file.header);
    return text("--" + name, file.path, "FILE", help);
  }

  /// CLI11's own conversion would read 010 as 8, and -1 as a large unsigned number.
  template <class Target, class Number>
  CLI::Option* whole(const std::string& flag, Target& target, Number least,
                     const std::string& help) const {
    const auto set = [&target, flag, least](const std::string& given) {
      Number value = 0;
      const char* const end = given.data() + given.size();
      const auto [stop, error] = std::from_chars(given.data(), end, value);
      if (error != std::errc() || stop != end || value < least) {
        throw CLI::ValidationError(flag, "expected a whole number from " + std::to_string(least) +
                                             " up, but found \"" + given + "\"");
      }
      target = value;
    };
    return app_->add_option_function<std::string>(flag, set, help)->type_name("N");
  }

  void choice(const std::string& flag, std::string& value, const std::vector<std::string>& names,
              const std::string& help) const {
    std::string listed;
    for (const std::string& name : names) listed += (listed.empty() ? "" : "|") + name;
    app_->add_option(flag, value, help)
        ->check(CLI::IsMember(names).description(""))
        ->type_name(listed);
  }

  /// Pairs, links or labels. Only a report has a use for labels beside one of the others.
  void evidence(bool labels_beside = false) const {
    auto* pairs = input("pairs", arguments_.pairs, "Rows of first, second, label[, weight]");
    auto* links = input("links", arguments_.links, "Rows of first, second: the similar pairs");
    auto* labels = input("labels", arguments_.labels, "One label an item");
    pairs->excludes(links);
    if (!labels_beside) labels->excludes(pairs)->excludes(links);
    whole("--seed", arguments_.seed, std::uint64_t{0}, "For the random numbers (default: 0)");
  }

  void feature_names() const {
    text("--feature-names", arguments_.feature_names, "FILE", "One name a line, for the features")
        ->group(tables);
  }

  void repeated(const std::string& flag, std::vector<std::string>& values, const std::string& type,
                const std::string& help) const {
    app_->add_option(flag, values, help)->type_name(type)->allow_extra_args(false);
  }

  void cells() const {
    input("triples", arguments_.triples, "Rows of head, relation, tail[, value]");
    repeated("--relation", arguments_.relations, "[NAME=]TYPE:TYPE=FILE",
             "Rows of one id a type[, value]; may be repeated");
    repeated("--relation-header", arguments_.relation_headers, "[NAME=]yes|no",
             "Whether its first row is a header (default: find out)");
    whole("--threads", arguments_.threads, 0, "Threads to use (default: all)");
  }

 private:
  static constexpr const char* tables =
      "Reading files (a COLUMN is a name, or a position: 1 is the first, -1 the last)";

  CLI::App* app_;
  Arguments& arguments_;
};

void add_fit(CLI::App& program, Arguments& given) {
  const Command command(program, given, "fit", fit, "Learn a model from pairs, labels or links",
                        "--items people.csv --id-column name --pairs pairs.csv --model model.json");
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
  command.input("pairs", given.pairs, "Rows of first, second")->required();
  command->add_option("--threshold", given.threshold, "Similar above this (default: 0.5)")
      ->type_name("P");
  command->add_flag("--log-odds", given.log_odds, "Add the column log_odds");
}

void add_classify(CLI::App& program, Arguments& given) {
  const Command command(
      program, given, "classify", classify, "Label new items: query,label,score",
      "--model model.json --items known.csv --labels labels.txt --queries new.csv");
  command.input("labels", given.labels, "One label an item");
  command.input("queries", given.queries, "The items to label")->required();
}

void add_neighbors(CLI::App& program, Arguments& given) {
  const Command command(program, given, "neighbors", neighbors,
                        "Find similar items: query,rank,item,probability,component",
                        "--model model.json --items people.csv --queries new.csv --top 5");
  command.input("queries", given.queries, "What to search for (default: each of the items)");
  command.whole("--top", given.top, 1, "Neighbours a query (default: 10)");
  command.whole("--component", given.component, 0, "Rank by this component alone, from 0");
  command->add_flag("--log-odds", given.log_odds, "Add the column log_odds");
}

void add_evaluate(CLI::App& program, Arguments& given) {
  const Command command(program, given, "evaluate", evaluate,
                        "Measure a model, and find the best thresholds: measure,value",
                        "--model model.json --items people.csv --pairs test_pairs.csv");
  command.evidence();
}

void add_explain(CLI::App& program, Arguments& given) {
  const Command command(program, given, "explain", explain,
                        "Show why pairs are similar: first,second,probability,component_0,...",
                        "--model model.json --items people.csv --pairs new_pairs.csv");
  command.input("pairs", given.pairs, "Rows of first, second")->required();
}

void add_report(CLI::App& program, Arguments& given) {
  const Command command(
      program, given, "report", report, "Write an HTML page of what a model has learned",
      "--model model.json --items people.csv --pairs pairs.csv --output report.html");
  command.evidence(true);
  command.feature_names();
  command.text("--output", given.output, "FILE", "The page (default: standard output)");
  command->add_flag("--held-out", given.held_out, "The model was not trained on these pairs");
}

void add_factorize(CLI::App& program, Arguments& given) {
  const Command command(program, given, "factorize", factorize,
                        "Learn embeddings from links or ratings, with no features",
                        "--relation user:film=ratings.csv --model films.json");
  command.cells();
  command.repeated("--loss", given.losses, "[NAME=]LOSS",
                   "gaussian, bernoulli or poisson (default: by the values)");
  command.repeated("--unlisted", given.unlisted, "[NAME=]missing|zero",
                   "What an unlisted cell is (default: zero if all values are 1)");
  command.repeated("--weight", given.weights, "[NAME=]W", "Of a file's loss (default: 1)");
  command.text("--method", given.method, "METHOD",
               "als, em, lbfgs, sgd or softmax (default: chosen)");
  command.text("--core", given.core, "CORE",
               "identity, diagonal, complex or full (default: chosen)");
  command.whole("--rank", given.rank, 1, "Columns that all types share (default: by the core)");
  command.whole("--private-rank", given.private_rank, 0, "Columns of each relation's own");
  command
      ->add_option_function<double>(
          "--ridge", [&given](double ridge) { given.ridge = ridge; },
          "On the factors (default: chosen)")
      ->type_name("X");
  command.whole("--max-iterations", given.max_iterations, 1, "For each ridge that is tried");
  command.choice("--holdout", given.holdout, {"cells", "none"},
                 "What to validate on (default: cells)");
  command.whole("--seed", given.seed, std::uint64_t{0}, "For the random numbers (default: 0)");
  command->add_flag("--quiet", given.quiet, "Print no progress and no summary");
}

void add_score(CLI::App& program, Arguments& given) {
  const Command command(program, given, "score", score,
                        "Predict cells from a factorization: ids,unseen,prediction",
                        "--model films.json --relation user:film=queries.csv");
  command.cells();
}

int run(int count, char** words) {
  CLI::App program("Similarity Component Analysis: learn the ways in which items are similar.",
                   "sca");
  program.set_version_flag("--version", "sca " SCA_VERSION);
  program.require_subcommand(0, 1);
  program.get_formatter()->column_width(32);
  program.failure_message([](const CLI::App*, const CLI::Error& error) {
    return "sca: " + std::string(error.what()) + "\nRun with --help for the options.\n";
  });
  Arguments arguments;
  std::string examples = "Examples:\n";
  for (const auto add : {add_fit, add_predict, add_classify, add_neighbors, add_evaluate,
                         add_explain, add_report, add_factorize, add_score}) {
    add(program, arguments);
  }
  for (const CLI::App* command : program.get_subcommands({})) {
    const std::string footer = command->get_footer();
    examples += footer.substr(footer.find('\n') + 1);
  }
  program.footer(examples + "\nsca COMMAND --help lists a command's options.\n");

  constexpr int misuse = 2;
  const auto is_asked = [&](const CLI::App* command) { return command->get_name() == words[1]; };
  if (count > 1 && words[1][0] != '-' && program.get_subcommands(is_asked).empty()) {
    std::cerr << "sca: there is no command \"" << words[1]
              << "\"\nRun with --help for the commands.\n";
    return misuse;
  }
  try {
    program.parse(count, words);
  } catch (const CLI::ParseError& error) {
    return program.exit(error) == 0 ? 0 : misuse;
  }
  if (!program.get_subcommands().empty()) return 0;
  std::cerr << program.help();
  return misuse;
}

}  // namespace
}  // namespace sca::cli

int main(int count, char** words) {
  try {
    return sca::cli::run(count, words);
  } catch (const std::bad_alloc&) {
    std::cerr << "sca: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "sca: " << error.what() << '\n';
  }
  return 1;
}
