#pragma once

// How an SCAModel is fitted. sca/model.hpp includes this, unless sca::precompiled is linked.
// Include it yourself to fit a metric or a local similarity of your own beside that library.

#include <utility>

#include "sca/model.hpp"
#include "sca/training/em_trainer.hpp"
#include "sca/training/evidence/make_task.hpp"
#include "sca/training/paper_recipe.hpp"
#include "sca/training/table_recipe.hpp"

namespace sca {

template <Metric MetricType, LocalSimilarity<typename MetricType::Scalar> Local>
FitReport SCAModel<MetricType, Local>::learn(const ItemView& items, Evidence evidence,
                                             const FitOptions& options) {
  using namespace detail;
  Monitor monitor(options.progress);
  check(options, items.rows());
  require(MetricType::has_rank || options_.rank.value_or(1) == 1, "a diagonal metric has no rank");
  const bool warm = options.warm_start;
  const ModelOptions wanted = warm ? chosen_ : options_;
  const KernelsOf<MetricType, Local> kernels(options.threads, options.team);
  const auto finish = [&](const Problem& problem, Choice& choice) {
    drop_features(choice.trial.restraints.penalties, choice.trial.parameters);
    const double threshold = calibrate(problem, choice);
    if (Parameters& fitted = choice.trial.parameters; !warm && fitted.components() > 1) {
      fitted = select_components(
          fitted, descending(kernels.shares(problem.space, fitted, examples(problem, fitted))));
    }
    Base model =
        kernels.model_of(choice.trial.parameters, problem.space, warm ? Base(*this) : Base());
    FitReport report = conclude(problem, choice);
    become(std::move(model), report.chosen, threshold);
    return report;
  };

  if (warm ? this->encoder().schema() != nullptr : has_fields(items)) {
    TableFit table(items, std::move(evidence), warm ? this->encoder() : Encoder(), wanted, options,
                   kernels, monitor);
    if (!warm) return table.choose(finish);
    const Problem& problem = table.problem(!this->component(0).view_weights().empty());
    Choice choice = resume(problem, kernels.parameters_of(*this, problem.space));
    return finish(problem, choice);
  }

  check(items);
  if (wanted.recipe == Recipe::paper) {
    const Scaling scaling = wanted.scaling.value_or(Scaling::standardize);
    const Pairs pairs = paper_pairs(items, std::move(evidence), scaling, options);
    const EMTrainer<MetricType, LbfgsStep, Local> em({.rounds = options.max_iterations,
                                                      .tolerance = paper_tolerance,
                                                      .penalties = penalties_of(wanted),
                                                      .threads = options.threads,
                                                      .progress = options.progress,
                                                      .scaling = scaling});
    Base model = warm ? Base(*this) : em.start(items, pairs, wanted, options.seed);
    FitReport report = em.fit(model, items, pairs);
    report.seconds = monitor.seconds();
    become(std::move(model), report.chosen, even_odds);
    return report;
  }

  const auto task = make_task(items, std::move(evidence), options);
  const Space space = warm ? kernels.space_of(*this, items, wanted.scaling)
                           : choose_space(items, wanted.scaling, *task, kernels);
  const Problem problem{wanted, options, kernels, *task, space, monitor};

  Choice choice = warm ? resume(problem, kernels.parameters_of(*this, space)) : choose(problem);
  return finish(problem, choice);
}

}  // namespace sca
