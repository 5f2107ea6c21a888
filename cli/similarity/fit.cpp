#include <algorithm>
#include <iostream>
#include <span>
#include <string>

#include "commands.hpp"
#include "sca/io/explain.hpp"
#include "sca/io/model_file.hpp"
#include "shared/output.hpp"
#include "shared/progress.hpp"
#include "similarity/inputs.hpp"

namespace sca::cli {
namespace {

struct FitCommand : CommonOptions {
  EvidenceFiles files;
  ModelOptions shape;
  FitOptions fitting;
  std::string metric = "full";
  std::string recipe = "default";
  std::string scaling, holdout, gates;
  bool plain_or = false;
  bool quiet = false;

  void declare(const Command& command) {
    files.declare(command);
    files.declare_validation(command);
    command.seed(fitting.seed);
    files.declare_feature_names(command);
    command.whole("--components", shape.components, 1, "Ways to be similar (default: chosen)");
    command.choice("--metric", metric, {"full", "diagonal"}, "Its form (default: full)");
    command.whole("--rank", shape.rank, 0, "Of a full metric; 0 weighs features (default: chosen)");
    command.choice("--gates", gates, {"yes", "no"},
                   "Whether a component may apply to some items only (default: chosen)");
    command.choice("--scaling", scaling,
                   std::vector<std::string>(std::begin(scaling_names), std::end(scaling_names)),
                   "Of the features (default: chosen)");
    command.number("--ridge", shape.ridge, "W", "Holds all weights back (default: chosen)");
    command.number("--sparsity", shape.sparsity, "W", "Makes features drop out (default: 0)");
    command.number("--base-rate", fitting.base_rate, "P",
                   "The true share of similar pairs, if yours are a sample");
    command.choice("--recipe", recipe, {"default", "paper"},
                   "paper is the published model, by EM alone");
    command->add_flag("--plain-or", plain_or, "Components never fail");
    command.choice("--holdout", holdout,
                   std::vector<std::string>(std::begin(holdout_names), std::end(holdout_names)),
                   "What to validate on (default: what suits the evidence)");
    command->add_flag("--quiet", quiet, "Print no progress and no summary");
  }

  AnyModel unfitted() const;
  FitReport train(RuntimeModel& learned, const TrainingInputs& inputs) const;
  void run() const;
};

/// The value that has this name, if one is given.
template <class Enum>
std::optional<Enum> named(const std::string& name, std::span<const std::string_view> names) {
  if (name.empty()) return {};
  return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
}

AnyModel FitCommand::unfitted() const {
  require(recipe != "paper" || shape.components, "--recipe paper needs --components");
  require(metric == "full" || !shape.rank,
          "--rank is for --metric full: a diagonal metric has no rank");
  ModelOptions options = shape;
  if (!gates.empty()) options.gates = gates == "yes";
  options.scaling = named<Scaling>(scaling, scaling_names);
  options.noisy = !plain_or;
  options.recipe = recipe == "paper" ? Recipe::paper : Recipe::standard;
  if (metric == "diagonal") return SCAModel<DiagonalMetric<float>>(options);
  return SCAModel<>(options);
}

FitReport FitCommand::train(RuntimeModel& learned, const TrainingInputs& inputs) const {
  ProgressDisplay display(quiet);
  FitOptions options = fitting;
  options.threads = threads;
  options.holdout = named<Holdout>(holdout, holdout_names);
  options.validation = inputs.validation.value_or(Pairs());
  options.progress = [&](const Progress& progress) {
    // Before the first iteration there is no model to keep, and Ctrl-C just ends the program.
    catch_interrupts();
    display.show(progress);
    return !interrupted();
  };
  return std::visit(
      [&](const auto& evidence) { return learned.fit(view_of(inputs.items), evidence, options); },
      inputs.evidence);
}

void FitCommand::run() const {
  RuntimeModel learned(unfitted());
  check_output(model, files.paths());
  const TrainingInputs inputs = files.read_training(threads);
  const io::ItemTable& items = inputs.items;
  io::ModelNotes notes{files.read_feature_names(items.cols(), items.features), items.id_column};
  require(items.features.empty() || notes.features == items.features, items.source,
          ": the header already names the features, so leave out --feature-names");
  const bool has_fields = std::holds_alternative<Table>(items.values);
  if (has_fields) notes.features.clear();  // The model knows its fields.
  if (!quiet) {
    std::cerr << "Read " << items.rows() << " items with " << items.cols()
              << (has_fields ? " field" : " feature") << (items.cols() == 1 ? ".\n" : "s.\n");
  }

  const FitReport summary = train(learned, inputs);
  notes.held_out = io::HeldOut::of(summary);
  notes.gain = summary.gain;
  if (items.id_column != io::ids_from_features) {
    io::describe(notes, learned, view_of(items), pairs_for(inputs.evidence, items, fitting.seed));
  }
  if (!quiet) std::cerr << summary << notes.sentences;
  save_fit(model, summary.stop, quiet,
           [&](const std::string& path) { io::save_model(path, learned.any(), notes); });
}

}  // namespace

void add_fit(CLI::App& program) {
  add_command<FitCommand>(
      program, "fit", "Learn a model from pairs, ratings, labels, tags, links or triplets",
      "--items people.csv --id-column name --pairs pairs.csv --model model.json");
}

}  // namespace sca::cli
