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
#include "sca/training/search/rules.hpp"
#include "sca/training/standard_recipe.hpp"

// The default fit of a table with text, categories or empty cells.
namespace sca::detail {

/// Climbs on the first fold. Where that has few pairs of the rarer label, other folds help to place
/// the threshold.
inline Choice choose_rules(const Problem& problem) {
  constexpr Index enough_of_a_label = 5000;
  const Task& task = problem.task;
  RuleClimb climb(problem, first_fold(task));
  Choice choice{climb.run()};
  choice.report.rung = choice.trial.rung;
  if (!climb.train.validates()) return choice;
  choice.report.candidates = climb.candidates;
  choice.first_fold = choice.trial.score;

  HeldOutScores& learned = choice.held_out.emplace(problem);
  HeldOutScores floor(problem);
  const auto add = [&](Fold fold, const RuleClimb& on) {
    learned.add(fold, on.settled(choice.trial).parameters);
    floor.add(fold, on.plain.parameters);
  };
  add(0, climb);
  for (Fold fold = 1; fold < fold_count && task.rarest < enough_of_a_label; ++fold) {
    if (!problem.monitor.cancelled() && task.has(fold)) add(fold, RuleClimb(problem, fold));
  }
  choice.report.gain = {task.measure, learned.measured(), floor.measured()};
  if (task.refits) climb.train.take_everything();
  choice.trial = climb.settled(std::move(choice.trial));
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
      : model_(model), options_(std::move(options)), kernels_(kernels), monitor_(monitor) {
    require(model.recipe == Recipe::standard &&
                model.scaling.value_or(Scaling::common) == Scaling::common,
            "the paper's recipe and the choice of scaling are for items that are all numbers, but "
            "this table has text, categories, dates or empty cells");
    require(table.rows() > 0, "the table has no rows");
    const bool afresh = !encoder;
    if (afresh) encoder = Encoder(table.table()->describe(table));
    const auto space_of = [&](const ItemView& rows, bool with_views) {
      const std::vector<bool> needed(encoder.views(), with_views);
      return Space(encoder, encoder(rows, needed, options_.threads), rule_unit);
    };
    if (encoder.schema()->text_fields() > 0) take_as_duplicates(evidence, space_of(table, false));

    auto* const pairs = std::get_if<PairEvidence>(&evidence);
    as_rules_ = !afresh || (!std::holds_alternative<ClassEvidence>(evidence) &&
                            model.rank.value_or(0) == 0 && !model.gates.value_or(false));
    for_rules_ = space_of(
        pairs ? table.select(keep_named_rows({&pairs->pairs, &options_.validation}, table.rows()))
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
    if (as_rules_) rules.emplace(choose_rules(problem(true)));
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

  void take_as_duplicates(Evidence& evidence, const Space& space) {
    auto pairs = duplicate_pairs(evidence, space.items, space.coordinates, options_.threads);
    if (!pairs) return;
    evidence = PairEvidence{std::move(*pairs)};
    if (options_.holdout == Holdout::classes) options_.holdout = Holdout::items;
  }

  /// Rules cannot mix the numbers of a vector, or of several fields, as a full metric does.
  bool features_may_win(const Choice& rules) const {
    constexpr double nearly_perfect = 0.98;
    const Schema& schema = *for_rules_->encoder.schema();
    const bool has_vector = std::ranges::contains(schema.fields, FieldKind::vector, &Field::kind);
    return rules.report.gain && rules.report.gain->model < nearly_perfect &&
           !monitor_.cancelled() &&
           (has_vector ||
            std::ranges::count_if(schema.fields, &Field::is_numeric) > 2 * schema.text_fields());
  }

  const ModelOptions& model_;
  FitOptions options_;
  const Kernels& kernels_;
  Monitor& monitor_;
  bool as_rules_ = false;
  std::unique_ptr<Task> task_;
  std::optional<Space> for_rules_;
  std::optional<Space> for_features_;
  std::optional<Problem> problems_[2];
};

}  // namespace sca::detail
