#include <iostream>
#include <string>

#include "inputs.hpp"
#include "progress.hpp"
#include "sca/io/model_file.hpp"

namespace sca::cli {
namespace {

ModelOptions model_options(const Arguments& arguments) {
  const bool paper = arguments.recipe == "paper";
  require(!paper || arguments.components, "--recipe paper needs --components");
  require(arguments.metric == "full" || !arguments.rank,
          "--rank is for --metric full: a diagonal metric has no rank");
  std::optional<Scaling> scaling;
  for (const Scaling named : {Scaling::standardize, Scaling::common, Scaling::tfidf}) {
    if (arguments.scaling == to_string(named)) scaling = named;
  }
  return {.components = arguments.components,
          .rank = arguments.rank,
          .scaling = scaling,
          .recipe = paper ? Recipe::paper : Recipe::standard};
}

template <class Model>
FitReport train(Model& model, const Arguments& arguments, const io::ItemTable& items) {
  const auto from = [&](const auto& evidence) {
    ProgressDisplay display(arguments.quiet);
    FitOptions options{.seed = arguments.seed, .threads = arguments.threads};
    if (arguments.holdout == "items") options.holdout = Holdout::items;
    if (arguments.holdout == "pairs") options.holdout = Holdout::pairs;
    if (arguments.holdout == "none") options.holdout = Holdout::none;
    options.progress = [&](const Progress& progress) {
      // Before the first iteration there is no model to keep, and Ctrl-C just ends the program.
      catch_interrupts();
      display.show(progress);
      return !interrupted();
    };
    return model.fit(view_of(items), evidence, options);
  };
  if (arguments.pairs) return from(given_pairs(arguments, items));
  if (arguments.links) return from(given_links(arguments, items));
  return from(given_labels(arguments, items));
}

template <class MetricType>
void fit_and_save(const Arguments& arguments) {
  SCAModel<MetricType> model(model_options(arguments));
  check_output(arguments.model, arguments);
  const io::ItemTable items = training_items(arguments);
  require_evidence(arguments, items);
  io::ModelNotes notes{feature_names(arguments, items.cols(), items.features), arguments.id_column};
  require(items.features.empty() || notes.features == items.features, items.source,
          ": the header already names the features, so leave out --feature-names");
  if (!arguments.quiet) {
    std::cerr << "Read " << items.rows() << " items with " << items.cols() << " features.\n";
  }

  const FitReport summary = train(model, arguments, items);
  notes.held_out = io::HeldOut::of(summary);
  io::save_model(arguments.model, model, notes);
  if (!arguments.quiet) std::cerr << summary;
  if (summary.stop == StopReason::cancelled) {
    std::cerr << "Interrupted. Saved the best model so far to " << arguments.model << ".\n";
  } else if (!arguments.quiet) {
    std::cerr << "Saved the model to " << arguments.model << ".\n";
  }
}

}  // namespace

void fit(const Arguments& arguments) {
  if (arguments.metric == "diagonal") return fit_and_save<DiagonalMetric<float>>(arguments);
  fit_and_save<FullMetric<float>>(arguments);
}

}  // namespace sca::cli
