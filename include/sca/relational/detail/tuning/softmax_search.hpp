#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "sca/relational/detail/engines/softmax.hpp"
#include "sca/relational/detail/objective/start.hpp"
#include "sca/relational/detail/tuning/calibrate.hpp"
#include "sca/relational/detail/tuning/ridge_run.hpp"

namespace sca::relational::detail {

/// The settings that depend on how much is known of each entity.
struct SoftmaxRecipe {
  Factors::Biases biases;
  SoftmaxWeights weights;
  float rate;
  double first_ridge;

  /// An entity with few links must learn much from each, and gains from its relations' biases. One
  /// with many can afford the losses that make scores comparable, and biases then blur those.
  static SoftmaxRecipe suited_to(const Schema& schema, const std::vector<Cells>& cells) {
    constexpr Index many_links = 15;
    Index links = 0, entities = 0;
    for (const Cells& some : cells) links += count_observed(some);
    for (int type = 0; type < schema.type_names().size(); ++type)
      entities += schema.ids(type).size();
    return of(links < many_links * entities);
  }

  static SoftmaxRecipe of(bool sparse) {
    return sparse
               ? SoftmaxRecipe{Factors::Biases::embedded,
                               {.relations = 0.1F, .anchor = 0.1F},
                               0.5F,
                               0.15}
               : SoftmaxRecipe{Factors::Biases::none, {.relations = 1, .logistic = 1}, 0.2F, 0.1};
  }
};

/// One fit by softmax, as a single run: the ridge comes down in steps while that ranks held links
/// better, and the last epochs take in those links too.
class SoftmaxSearch {
 public:
  /// `cells` are merged. `chosen` may lack only its ridge. `earlier` is null but for a warm start.
  SoftmaxSearch(const Schema& schema, const std::vector<Cells>& cells, const ModelOptions& chosen,
                const FitOptions& options, Monitor& monitor, const Earlier* earlier)
      : cells_(cells),
        options_(options),
        monitor_(monitor),
        random_(options.seed),
        recipe_(earlier ? SoftmaxRecipe::of(earlier->fitted.factors.biases() ==
                                            Factors::Biases::embedded)
                        : SoftmaxRecipe::suited_to(schema, cells)),
        factors_(schema, chosen, recipe_.biases),
        steps_(factors_, recipe_.rate) {
    report_.chosen = chosen;
    randomize(factors_, cells, start_spread, random_);
    for (int r = 0; r < factors_.relations(); ++r)
      factors_.mean(r) = static_cast<float>(-std::log(factors_.entities(r, 1)));
    if (earlier) start_from(schema, *earlier);
  }

  /// Chooses on `held`, if there is any. Unless that is `unused`, it is then trained on too.
  Fitted run(const std::optional<HeldLinks>& held, bool unused) {
    Calibration calibration{{0, 1}, {0, 1}};
    if (held) {
      const std::vector<Question> questions = held->questions([](int, int) { return true; });
      search(*held, thinned(questions, most_questions));
      calibration =
          calibrate(*held, factors_, thinned(questions, most_questions), options_.threads);
    }
    if (!report_.chosen.ridge) report_.chosen.ridge = recipe_.first_ridge / ridge_step;
    if (!unused && !(held && monitor_.cancelled()))
      finish(held ? last_epochs_ : options_.max_iterations.value_or(last_epochs_));
    Fitted fitted{std::move(factors_), {}, std::move(report_)};
    fitted.readouts.assign(cells_.size(), {.calibration = calibration});
    return fitted;
  }

 private:
  static constexpr float start_spread = 0.01F;
  static constexpr double ridge_step = 3;
  static constexpr int most_ridges = 5, most_epochs = 50, lone_epochs = 30, warm_epochs = 5;
  static constexpr Index most_questions = 4000;

  Softmax engine_for(const std::vector<Cells>& cells) {
    return {cells, recipe_.weights, factors_, steps_, options_.threads, random_};
  }

  void start_from(const Schema& schema, const Earlier& earlier) {
    carry_over(earlier.schema, earlier.fitted.factors, schema, factors_);
    // Adagrad's first steps are its longest, and would undo the start. So it first only looks.
    steps_.rate = 0;
    engine_for(cells_).epoch(*report_.chosen.ridge);
    steps_.rate = recipe_.rate / 2;
    last_epochs_ = warm_epochs;
  }

  /// Returns whether to go on.
  bool epoch(Softmax& engine, double ridge, Factors& average, int number) {
    report_.history.push_back(engine.epoch(ridge));
    update_average(average, factors_, number);
    monitor_.count_evaluation();
    return monitor_.proceed(report_.history.back());
  }

  /// Leaves the best factors, and their ridge.
  void search(const HeldLinks& held, Questions questions) {
    // A smaller gain in the mean reciprocal rank, over this many epochs, is not worth waiting for.
    constexpr double least_gain = 2e-3;
    constexpr int patience = 3, fewest_last_epochs = 3;
    const bool fixed = report_.chosen.ridge.has_value();
    Softmax engine = engine_for(held.training());
    Factors best;
    double top = 0, ridge = report_.chosen.ridge.value_or(recipe_.first_ridge);
    for (int tried = 0; tried < (fixed ? 1 : most_ridges); ++tried, ridge /= ridge_step) {
      begin_run(monitor_, ridge, report_);
      Factors average = factors_;
      const double before = top;
      double here = 0, at_last_gain = 0;
      int done = 0;
      report_.stop = StopReason::iteration_limit;
      for (int last_gain = 0;
           done < options_.max_iterations.value_or(most_epochs) && !monitor_.cancelled();) {
        epoch(engine, ridge, average, done++);
        const double found = held.mean_reciprocal_rank(average, questions, options_.threads);
        here = std::max(here, found);
        if (found > top) {
          top = found;
          best = average;
          report_.chosen.ridge = ridge;
          last_epochs_ = std::max(fewest_last_epochs, static_cast<int>(report_.history.size()) / 2);
        }
        if (found > at_last_gain + least_gain)
          std::tie(at_last_gain, last_gain) = std::pair(found, done);
        if (done >= last_gain + patience) {
          report_.stop = StopReason::validation;
          break;
        }
      }
      report_.candidates.push_back({ridge, done, 1 - here});
      if (top < before + least_gain || monitor_.cancelled()) break;
    }
    report_.validation_loss = 1 - top;
    factors_ = std::move(best);
  }

  void finish(int epochs) {
    begin_last_run(monitor_);
    Softmax engine = engine_for(cells_);
    Factors average = factors_;
    if (!report_.validation_loss) report_.stop = StopReason::iteration_limit;
    for (int k = 0; k < epochs && epoch(engine, *report_.chosen.ridge, average, k);) ++k;
    factors_ = std::move(average);
  }

  const std::vector<Cells>& cells_;
  const FitOptions& options_;
  Monitor& monitor_;
  Random random_;
  SoftmaxRecipe recipe_;
  Factors factors_;
  Adagrad steps_;
  int last_epochs_ = lone_epochs;
  FitReport report_;
};

}  // namespace sca::relational::detail
