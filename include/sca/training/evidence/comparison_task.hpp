#pragma once

#include <utility>

#include "sca/evaluation/ranking.hpp"
#include "sca/training/evidence/task.hpp"

namespace sca::detail {

/// Triplets, odd-one-out answers or quadruplets.
class ComparisonTask final : public Task {
 public:
  ComparisonTask(const ItemView& all_items, Lists lists, const FitOptions& options)
      : lists_(std::move(lists)),
        folds_(all_items, lists_.pairs(), options.seed),
        features_(all_items.cols()) {
    require(!options.base_rate, "comparisons have no base rate, as they call no pair similar");
    measure = Measure::in_order;
    items = folds_.items();
    rarest = lists_.size();
    featureless = share_no_feature(all_items);
    holdout =
        holdout_without_classes(options.holdout, featureless ? Holdout::pairs : Holdout::items);
    if (!has(0)) holdout = Holdout::none;
  }

  bool has(Fold fold) const override {
    const auto enough = [](const Lists& lists) {
      return lists.size() >= 2 * least_validation && lists.pairs().weight(true) > 0;
    };
    return holdout != Holdout::none && enough(part(fold, true)) && enough(part(fold, false));
  }

  Judgements training(std::optional<Fold> without, const Scoring&) const override {
    if (!without) return lists_;
    return thinned(part(*without, false), pairs_to_choose_by(lists_.pairs().size(), features_));
  }

  Judgements validation(Fold fold, const Scoring&) const override {
    return thinned(part(fold, true), most_validation_pairs);
  }

  Judgements sample(const Scoring&) const override {
    return thinned(lists_, most_validation_pairs / 2);
  }

  Pairs typical(std::optional<Fold>) const override { return {}; }

  double measured(Fold fold, const Scoring& model) const override {
    const Lists lists = thinned(part(fold, true), most_validation_pairs);
    const Eigen::VectorXd log_odds = model.log_odds(lists.pairs());
    return share_in_order(cells_of(log_odds), lists);
  }

 private:
  /// The sum of the lots of a list's pairs is the same for all answers to one question, so votes
  /// that disagree stay together.
  bool is_held(Fold fold, Index list) const {
    std::uint64_t lot = 0;
    int held = 0;
    for (Index at = lists_.start(list); at < lists_.start(list + 1); ++at) {
      lot += folds_.lot_of(lists_.pairs()[at]);
      held += folds_.items_in(fold, lists_.pairs()[at]);
    }
    return holdout == Holdout::items ? held > 0 : std::cmp_equal(scramble(lot) % fold_count, fold);
  }

  Lists part(Fold fold, bool held) const {
    return lists_.select([&](Index list) { return is_held(fold, list) == held; });
  }

  static Lists thinned(const Lists& lists, Index most_pairs) {
    const auto step = static_cast<std::uint64_t>(divide_up(lists.pairs().size(), most_pairs));
    return lists.select([&](Index list) { return scramble(list) % step == 0; });
  }

  Lists lists_;
  Folds folds_;
  Index features_;
};

}  // namespace sca::detail
