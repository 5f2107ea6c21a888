#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "sca/relational/detail/engines/implicit.hpp"
#include "sca/relational/detail/objective/start.hpp"
#include "sca/relational/detail/tuning/calibrate.hpp"
#include "sca/relational/detail/tuning/ridge_run.hpp"

namespace sca::relational::detail {

/// Values that crowd at the foot of their range are counts. Others are ratings, which are poor in
/// the lowest third of their scale.
inline Preference preference_of(const Relation& relation, const Cells& cells) {
  const auto weight = static_cast<float>(relation.weight);
  if (relation.loss == Loss::bernoulli) return {weight};
  float least = std::numeric_limits<float>::max(), most = -least;
  double sum = 0, logarithms = 0;
  for (Index e = 0; e < cells.size(); ++e) {
    if (cells.weights[e] == 0) continue;
    least = std::min(least, cells.values[e]);
    most = std::max(most, cells.values[e]);
    sum += cells.values[e];
    logarithms += std::log1p(std::max(cells.values[e], 0.0F));
  }
  const auto count = static_cast<double>(count_observed(cells));
  if (count == 0) return {weight};
  const bool counts = relation.loss == Loss::poisson || relation.unlisted == Unlisted::zero ||
                      (least >= 0 && sum / count < least + (most - least) / 4);
  if (counts) return {weight, static_cast<float>(logarithms / count)};
  // Data may hold only the good ratings, but a scale starts at no more than one star in five.
  const float foot = std::min(least, most / 5);
  return {weight, 0, foot + (most - foot) / 3};
}

/// One fit of choices. It walks the ridge, and then the confidence, while that ranks held links
/// better. Each try goes on from the best so far, and so takes a few sweeps.
class ChoiceSearch {
 public:
  struct Result {
    Choices choices;
    std::vector<Calibration> calibrations;  ///< By relation, if they were wanted.
    FitReport report;
    bool informative = true;  ///< Whether held links could be told from other cells.
  };

  /// `cells` are merged.
  ChoiceSearch(const Schema& schema, const std::vector<Cells>& cells,
               std::vector<Preference> preferences, const ModelOptions& wanted,
               const FitOptions& options, Monitor& monitor)
      : cells_(cells),
        options_(options),
        monitor_(monitor),
        preferences_(std::move(preferences)),
        fixed_ridge_(wanted.ridge.has_value()) {
    while (preferences_[first_].weight == 0) ++first_;
    const auto links = static_cast<double>(count_observed(cells[first_]));
    report_.chosen = {wanted.rank.value_or(links < many_links ? 64 : 128), 0, Method::implicit,
                      Core::identity};
    best_.settings = {static_cast<float>(wanted.ridge.value_or(std::sqrt(links) / 15)),
                      usual_confidence};
    best_.factors = Factors(schema, report_.chosen, Factors::Biases::none);
    Random random(options.seed);
    randomize(best_.factors, cells, 0.03F, random);
  }

  /// Goes on from these, with no search.
  void start_from(const Schema& schema, const Earlier& earlier) {
    const Fitted& old = earlier.fitted;
    carry_over(earlier.schema, old.has_choice_factors() ? old.choices->factors : old.factors,
               schema, best_.factors);
    best_.settings = old.choices->settings;
    warm_ = true;
  }

  /// Chooses on `held`, if there is any. Unless that is `unused`, it is then trained on too.
  Result run(const std::optional<HeldLinks>& held, bool unused, bool calibrated) {
    Result result;
    result.calibrations.assign(calibrated ? cells_.size() : 0, {{0, 1}, {-6, 0}});
    const auto questions = [&](int r) { return questions_of(*held, r); };
    if (held && !questions(first_).empty()) {
      search(*held, questions(first_));
      if (!calibrated)
        result.informative = held->beats_chance(best_.factors, questions(first_), options_.threads);
      for (int r = 0; r < std::ssize(result.calibrations); ++r) {
        const std::vector<Question> some = questions(r);
        if (!some.empty())
          result.calibrations[r] = calibrate(*held, best_.factors, some, options_.threads);
      }
    }
    if (!warm_ || !held) begin_last_run(monitor_);
    const Implicit engine(unused ? held->training() : cells_, preferences_, best_.factors,
                          options_.threads);
    if (!unused || !warm_) train(engine, best_, warm_ ? further_sweeps + 1 : lone_sweeps);

    result.choices = {best_.settings, preferences_, engine.mean_cells()};
    result.choices.typical.resize(best_.factors.types(), best_.factors.width());
    for (int type = 0; type < best_.factors.types(); ++type) {
      const Dense& rows = best_.factors.blocks[type];
      result.choices.typical.row(type) =
          (column_sums(rows, rows.rows()) / static_cast<double>(rows.rows())).cast<float>();
      result.choices.grams.push_back(Implicit::gram(best_.factors.blocks[type], options_.threads));
    }
    // Whoever has chosen nothing is offered what is popular.
    const int choosers = best_.factors.relation(first_).types[0];
    for (auto own : best_.factors.blocks[choosers].rowwise()) {
      if (own.isZero(0)) own = result.choices.typical.row(choosers);
    }
    result.choices.factors = std::move(best_.factors);
    report_.chosen.ridge = best_.settings.ridge;
    result.report = std::move(report_);
    return result;
  }

 private:
  static constexpr double many_links = 5e5;  ///< From here on, more columns pay for their time.
  static constexpr float usual_confidence = 4;
  static constexpr int first_sweeps = 6, further_sweeps = 3, lone_sweeps = 10;

  struct Try {
    ChoiceSettings settings;
    Factors factors;
    double gain = 0;
  };

  /// Ranking scores every entity, so only as many are asked as cost about a try's sweeps.
  std::vector<Question> questions_of(const HeldLinks& held, int r) const {
    constexpr Index fewest = 1000;
    const Index affordable = 30 * cells_[r].size() / best_.factors.entities(r, 1);
    return thinned(held.questions([r](int other, int mode) { return other == r && mode == 1; }),
                   std::max(fewest, affordable));
  }

  void train(const Implicit& engine, Try& now, int sweeps) {
    report_.history.clear();
    for (int k = 0; k < options_.max_iterations.value_or(sweeps); ++k) {
      report_.history.push_back(
          engine.sweep(now.factors, now.settings, !std::exchange(warm_, true)));
      monitor_.count_evaluation();
      if (!monitor_.proceed(report_.history.back())) break;
    }
    report_.stop = StopReason::iteration_limit;
  }

  void search(const HeldLinks& held, Questions questions) {
    const Implicit engine(held.training(), preferences_, best_.factors, options_.threads);
    const auto gains = [&](ChoiceSettings step, int sweeps) {
      Try next{{best_.settings.ridge * step.ridge, best_.settings.confidence * step.confidence},
               best_.factors};
      begin_run(monitor_, next.settings.ridge, report_);
      train(engine, next, sweeps);
      next.gain = held.ndcg(next.factors, questions, options_.threads);
      report_.candidates.push_back({next.settings.ridge, sweeps, 1 - next.gain});
      if (next.gain <= best_.gain) return false;
      best_ = std::move(next);
      return !monitor_.cancelled();
    };
    gains({1, 1}, first_sweeps);
    // A greater confidence wants a greater ridge, so the second walk moves both.
    constexpr ChoiceSettings walks[] = {{1.35F, 1}, {1 / 1.5F, 1 / 2.5F}};
    constexpr int longest_walk = 8;
    for (const auto [ridge, confidence] : walks) {
      if (fixed_ridge_ || monitor_.cancelled()) break;
      int steps = 0;
      while (steps < longest_walk && gains({ridge, confidence}, further_sweeps)) ++steps;
      if (steps > 0 || monitor_.cancelled()) continue;
      while (steps < longest_walk && gains({1 / ridge, 1 / confidence}, further_sweeps)) ++steps;
    }
    report_.validation_loss = 1 - best_.gain;
  }

  const std::vector<Cells>& cells_;
  const FitOptions& options_;
  Monitor& monitor_;
  std::vector<Preference> preferences_;
  bool fixed_ridge_;
  int first_ = 0;      ///< The relation that is judged.
  bool warm_ = false;  ///< Whether the factors have been trained.
  Try best_;
  FitReport report_;
};

}  // namespace sca::relational::detail
