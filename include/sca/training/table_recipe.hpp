#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "sca/training/evidence/duplicates.hpp"
#include "sca/training/evidence/make_task.hpp"
#include "sca/training/evidence/strangers.hpp"
#include "sca/training/search/rules.hpp"
#include "sca/training/standard_recipe.hpp"

// The default fit of a table with text, categories or empty cells.
namespace sca::detail {

/// Chooses rules on all the evidence, or on a large sample of it. Folds then show how well such
/// rules do, and where the threshold belongs. Plain distance is taken if they do worse than it.
inline Choice choose_rules(const Problem& problem, Index table_rows) {
  constexpr Index enough_pairs = 40000;
  constexpr Index enough_of_a_label = 5000;  // For one fold to place the threshold.
  const Task& task = problem.task;
  const auto judgements = [&](std::optional<Fold> without, bool sample) {
    Judgements all = task.training(without, problem.scoring({}));
    if (sample && task.measure == Measure::average_precision &&
        std::holds_alternative<Pairs>(all)) {
      return Judgements(thin(std::get<Pairs>(all), enough_pairs));
    }
    return all;
  };
  RuleTrainer train(problem, judgements({}, true));
  Choice choice{RuleSearch(problem, train).run()};

  // From the simplest up. A richer one must be better over all the folds.
  struct Rival {
    Trial trial;
    HeldOutScores held_out;
    Score first_fold{}, score{};
  };
  std::vector<Rival> rivals{{train.plain(), HeldOutScores(problem)},
                            {choice.trial, HeldOutScores(problem)}};
  if (choice.trial.rung == Rung::rules_and_values) {
    rivals.push_back(rivals.back());
    rivals[1].trial.rung = choice.trial.parameters.components() > 1 ? Rung::rules : Rung::fields;
  }
  for (Fold fold = 0; fold < (task.rarest < enough_of_a_label ? fold_count : 1); ++fold) {
    if (!task.has(fold) || problem.monitor.cancelled()) continue;
    problem.monitor.begin("checking on folds", 0.5 + 0.5 * fold / fold_count);
    RuleTrainer rest(problem, judgements(fold, true));
    const Judgements held = task.validation(fold, problem.scoring({}));
    const Validation validation(problem.kernels.likelihood(problem.space, held), held);
    for (Rival& rival : rivals) {
      const Parameters model = rest.finished(rival.trial).parameters;
      rival.held_out.add(fold, model);
      rival.score.pool(validation(model));
      if (fold == 0) rival.first_fold = rival.score;
    }
    // In a table far larger than what is labelled, words cost the most time and say the least.
    constexpr Index far_larger = 4;
    if (rivals.size() > 2 && table_rows > far_larger * task.items &&
        !clearly_better(rivals[2].score, rivals[1].score, 2))
      rivals.pop_back();
  }
  if (!rivals[0].score.cases.empty()) {
    const Rival* best = &rivals[problem.model.components.value_or(1) > 1];
    for (const Rival& rival : rivals) {
      const double errors = rival.trial.rung == Rung::rules_and_values ? 1 : 0;
      if (&rival > best && clearly_better(rival.score, best->score, errors)) best = &rival;
    }
    choice.trial = best->trial;
    choice.first_fold = best->first_fold;
    choice.held_out.emplace(best->held_out);
    choice.report.gain = {task.measure, best->held_out.measured(), rivals[0].held_out.measured()};
  }
  choice.report.rung = choice.trial.rung;
  choice.trial =
      train.count() < 0.5 * enough_pairs
          ? train.finished(std::move(choice.trial))
          : RuleTrainer(problem, judgements({}, false)).finished(std::move(choice.trial));
  return choice;
}

/// The rows that some pairs name, which are then numbered among those.
inline Rows keep_named_rows(std::initializer_list<Pairs*> lists, Index items) {
  Rows places(items, -1);
  Rows named;
  const auto place_of = [&](Index row) {
    if (places[row] < 0) {
      places[row] = std::ssize(named);
      named.push_back(row);
    }
    return places[row];
  };
  for (Pairs* pairs : lists) {
    Pairs renumbered;
    for (const Pair& pair : *pairs) {
      const Index first = place_of(pair.first);
      renumbered.add(first, place_of(pair.second), pair.similar, pair.weight);
    }
    *pairs = std::move(renumbered);
  }
  return named;
}

/// A table can be fitted in two ways: as rules over the views of its fields, or as a matrix of its
/// features. Classes need the second, whose neighbours are a hundred times quicker to find.
class TableFit {
 public:
  /// It learns a schema, unless it is given an `encoder`.
  TableFit(const ItemView& table, Evidence evidence, Encoder encoder, const ModelOptions& model,
           FitOptions options, const Kernels& kernels, Monitor& monitor)
      : model_(model),
        options_(std::move(options)),
        kernels_(kernels),
        monitor_(monitor),
        rows_(table.rows()) {
    require(model.recipe == Recipe::standard &&
                model.scaling.value_or(Scaling::common) == Scaling::common,
            "the paper's recipe and the choice of scaling are for items that are all numbers, but "
            "this table has text, categories, dates or empty cells");
    require(table.rows() > 0, "the table has no rows");
    const bool afresh = !encoder;
    if (afresh) encoder = Encoder(schema_for(table, evidence));
    const auto space_of = [&](const ItemView& rows, bool with_views) {
      const std::vector<bool> needed(encoder.views(), with_views);
      return Space(encoder, encoder(rows, needed, options_.threads), rule_unit);
    };
    const auto* const given = std::get_if<PairEvidence>(&evidence);
    const bool linked = given && given->kind == PairEvidence::Kind::links;
    if (encoder.schema()->text_fields() > 0) take_as_duplicates(evidence, space_of(table, false));

    auto* const pairs = std::get_if<PairEvidence>(&evidence);
    if (linked && pairs->kind == PairEvidence::Kind::labels)
      pairs->pairs = without_doubtful(table, encoder, pairs->pairs, options_.threads);
    as_rules_ = !afresh || (!std::holds_alternative<ClassEvidence>(evidence) &&
                            model.rank.value_or(0) == 0 && !model.gates.value_or(false));
    if (pairs && pairs->kind == PairEvidence::Kind::labels && encoder.schema()->text_fields() > 0) {
      pairs->presumed = strangers(table, encoder, pairs->pairs, options_.threads);
    }
    for_rules_ =
        space_of(pairs ? table.select(keep_named_rows(
                             {&pairs->pairs, &pairs->presumed, &options_.validation}, table.rows()))
                       : table,
                 as_rules_);
    task_ = make_task(for_rules_->items, std::move(evidence), options_);
    const Coordinates common =
        training_coordinates(for_rules_->items, Scaling::common, kernels.largest);
    for_features_.emplace(encoder, for_rules_->items, common.unit[common.columns[0]]);
  }

  const Problem& problem(bool rules) {
    return problems_[rules].emplace(model_, options_, kernels_, *task_,
                                    *(rules ? for_rules_ : for_features_), monitor_);
  }

  /// Returns what `finish` makes of the better way.
  FitReport choose(const std::function<FitReport(const Problem&, Choice&)>& finish) {
    std::optional<Choice> rules;
    if (as_rules_) rules.emplace(choose_rules(problem(true), rows_));
    if (!rules || features_may_win(*rules)) {
      Choice features = detail::choose(problem(false));
      if (!rules || clearly_better(features.first_fold, rules->first_fold, 2)) {
        return finish(*problems_[false], features);
      }
    }
    return finish(*problems_[true], *rules);
  }

 private:
  /// In this unit a word's weight and a view's have derivatives of a like size.
  static constexpr double rule_unit = 0.5;

  /// Rules cannot mix the numbers of a vector, or of several fields, as a full metric does.
  static bool has_numbers_to_mix(const Schema& schema) {
    return std::ranges::contains(schema.fields, FieldKind::vector, &Field::kind) ||
           std::ranges::count_if(schema.fields, &Field::is_numeric) >
               std::max<Index>(2 * schema.text_fields(), 1);
  }

  /// Ramps let classes part at any value of a number, but would hide a respect that mixes numbers.
  static Schema schema_for(const ItemView& table, const Evidence& evidence) {
    Schema schema = table.table()->describe(table);
    if (std::holds_alternative<ClassEvidence>(evidence) || !has_numbers_to_mix(schema))
      return schema;
    for (Field& field : schema.fields) {
      if (field.knots.size() > 2) field.knots = {field.knots.front(), field.knots.back()};
    }
    return schema;
  }

  void take_as_duplicates(Evidence& evidence, const Space& space) {
    auto pairs = duplicate_pairs(evidence, space.items, space.coordinates, options_.threads);
    if (!pairs) return;
    evidence = PairEvidence{std::move(*pairs)};
    if (options_.holdout == Holdout::classes) options_.holdout = Holdout::items;
  }

  /// Whether many pairs are neither clearly similar nor clearly not, for each that is similar.
  bool leaves_doubt(const Choice& rules) const {
    constexpr double unsure = 1.4;  // As log-odds: from 0.2 to 0.8.
    constexpr double many = 0.1;
    const auto [pairs, log_odds] = rules.held_out->as_scored_by(rules.trial.parameters);
    double doubtful = 0;
    for (Index at = 0; at < pairs.size(); ++at)
      doubtful += pairs[at].weight * (std::abs(log_odds[at]) < unsure);
    return doubtful >= many * pairs.weight(true);
  }

  bool features_may_win(const Choice& rules) const {
    return rules.held_out && !monitor_.cancelled() &&
           has_numbers_to_mix(*for_rules_->encoder.schema()) && leaves_doubt(rules);
  }

  const ModelOptions& model_;
  FitOptions options_;
  const Kernels& kernels_;
  Monitor& monitor_;
  Index rows_;
  bool as_rules_ = false;
  std::unique_ptr<Task> task_;
  std::optional<Space> for_rules_;
  std::optional<Space> for_features_;
  std::optional<Problem> problems_[2];
};

}  // namespace sca::detail
