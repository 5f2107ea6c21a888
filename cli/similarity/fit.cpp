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
    files.declare_validation(command);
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
FitReport train(Model& model, const FitCommand& given, const TrainingInputs& inputs) {
  const auto from = [&]<class Kind>(const Kind& evidence) -> FitReport {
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
    if (inputs.validation) options.validation = *inputs.validation;
    if constexpr (std::same_as<Kind, GradedPairs>) {
      return model.fit(view_of(inputs.items), evidence.labelled(), options);
    } else if constexpr (std::derived_from<Kind, Comparisons>) {
      fail("this version reads comparisons, but cannot fit them");
    } else {
      return model.fit(view_of(inputs.items), evidence, options);
    }
  };
  return std::visit(from, inputs.evidence);
}

template <class MetricType>
void fit_and_save(const FitCommand& given) {
  SCAModel<MetricType> model(model_options(given));
  check_output(given.model, given.files.paths());
  const TrainingInputs inputs = given.files.read_training(given.threads);
  const io::ItemTable& items = inputs.items;
  io::ModelNotes notes{given.files.read_feature_names(items.cols(), items.features),
                       items.id_column};
  require(items.features.empty() || notes.features == items.features, items.source,
          ": the header already names the features, so leave out --feature-names");
  if (!given.quiet) {
    std::cerr << "Read " << items.rows() << " items with " << items.cols() << " features.\n";
  }

  const FitReport summary = train(model, given, inputs);
  notes.held_out = io::HeldOut::of(summary);
  if (!given.quiet) std::cerr << summary;
  save_fit(given.model, summary.stop, given.quiet,
           [&](const std::string& path) { io::save_model(path, model, notes); });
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
