#include <iostream>
#include <string>

#include "commands.hpp"
#include "sca/io/model_file.hpp"
#include "shared/output.hpp"
#include "shared/progress.hpp"
#include "similarity/inputs.hpp"

namespace sca::cli {
namespace {

struct FitCommand : CommonOptions {
  EvidenceFiles files;
  std::uint64_t seed = 0;
  std::optional<int> components, rank;
  std::string metric = "full";
  std::string recipe = "default";
  std::string scaling, holdout;
  bool quiet = false;

  void declare(const Command& command) {
    files.declare(command);
    command.seed(seed);
    files.declare_feature_names(command);
    command.whole("--components", components, 1, "Ways to be similar (default: chosen)");
    command.choice("--metric", metric, {"full", "diagonal"}, "Its form (default: full)");
    command.whole("--rank", rank, 1, "Of a full metric (default: chosen)");
    command.choice("--scaling", scaling, {"standardize", "common", "tfidf"},
                   "Of the features (default: chosen)");
    command.choice("--recipe", recipe, {"default", "paper"},
                   "paper is the published model, by EM alone");
    command.choice("--holdout", holdout, {"items", "pairs", "none"},
                   "What to validate on (default: items; pairs for links)");
    command->add_flag("--quiet", quiet, "Print no progress and no summary");
  }

  void run() const;
};

ModelOptions model_options(const FitCommand& given) {
  const bool paper = given.recipe == "paper";
  require(!paper || given.components, "--recipe paper needs --components");
  require(given.metric == "full" || !given.rank,
          "--rank is for --metric full: a diagonal metric has no rank");
  std::optional<Scaling> scaling;
  for (const Scaling named : {Scaling::standardize, Scaling::common, Scaling::tfidf}) {
    if (given.scaling == to_string(named)) scaling = named;
  }
  return {.components = given.components,
          .rank = given.rank,
          .scaling = scaling,
          .recipe = paper ? Recipe::paper : Recipe::standard};
}

template <class Model>
FitReport train(Model& model, const FitCommand& given, const io::ItemTable& items) {
  const auto from = [&](const auto& evidence) {
    ProgressDisplay display(given.quiet);
    FitOptions options{.seed = given.seed, .threads = given.threads};
    if (given.holdout == "items") options.holdout = Holdout::items;
    if (given.holdout == "pairs") options.holdout = Holdout::pairs;
    if (given.holdout == "none") options.holdout = Holdout::none;
    options.progress = [&](const Progress& progress) {
      // Before the first iteration there is no model to keep, and Ctrl-C just ends the program.
      catch_interrupts();
      display.show(progress);
      return !interrupted();
    };
    return model.fit(view_of(items), evidence, options);
  };
  if (given.files.pairs) return from(given.files.read_pairs(items));
  if (given.files.links) return from(given.files.read_links(items));
  return from(given.files.read_labels(items));
}

template <class MetricType>
void fit_and_save(const FitCommand& given) {
  SCAModel<MetricType> model(model_options(given));
  check_output(given.model, given.files.paths());
  const io::ItemTable items = given.files.read_items(given.threads);
  given.files.require_evidence(items);
  io::ModelNotes notes{given.files.read_feature_names(items.cols(), items.features),
                       given.files.id_column};
  require(items.features.empty() || notes.features == items.features, items.source,
          ": the header already names the features, so leave out --feature-names");
  if (!given.quiet) {
    std::cerr << "Read " << items.rows() << " items with " << items.cols() << " features.\n";
  }

  const FitReport summary = train(model, given, items);
  notes.held_out = io::HeldOut::of(summary);
  io::save_model(given.model, model, notes);
  if (!given.quiet) std::cerr << summary;
  if (summary.stop == StopReason::cancelled) {
    std::cerr << "Interrupted. Saved the best model so far to " << given.model << ".\n";
  } else if (!given.quiet) {
    std::cerr << "Saved the model to " << given.model << ".\n";
  }
}

void FitCommand::run() const {
  if (metric == "diagonal") return fit_and_save<DiagonalMetric<float>>(*this);
  fit_and_save<FullMetric<float>>(*this);
}

}  // namespace

void add_fit(CLI::App& program) {
  add_command<FitCommand>(
      program, "fit", "Learn a model from pairs, labels or links",
      "--items people.csv --id-column name --pairs pairs.csv --model model.json");
}

}  // namespace sca::cli
