#pragma once

#include <memory>
#include <utility>

#include "sca/data/sampling.hpp"
#include "sca/training/evidence/class_task.hpp"
#include "sca/training/evidence/comparison_task.hpp"
#include "sca/training/evidence/pair_task.hpp"

namespace sca::detail {

/// Any task, validated on the user's own pairs. Those are never trained on. Sampled and mined pairs
/// can fall among them by chance, and a held-out link would then be trained on as a non-link.
class ValidatedTask final : public Task {
 public:
  ValidatedTask(std::unique_ptr<Task> task, Pairs validation)
      : Task(*task),
        task_(std::move(task)),
        pairs_(std::move(validation)),
        held_(distinct_edges(pairs_)) {
    holdout = Holdout::pairs;
    measure = Measure::average_precision;
    refits = false;
  }

  bool has(Fold fold) const override { return fold == 0; }

  Judgements training(std::optional<Fold>, const Scoring& model) const override {
    Judgements rest = std::visit([&](const auto& all) -> Judgements { return outside(all); },
                                 task_->training({}, model));
    require(pairs_of(rest).has_both_labels(),
            "training needs similar and dissimilar pairs that are not in the validation set");
    return rest;
  }

  Judgements validation(Fold, const Scoring&) const override { return pairs_; }
  Judgements sample(const Scoring&) const override { return thin(pairs_, most_validation_pairs); }
  Pairs typical(std::optional<Fold>) const override { return pairs_; }

  double measured(Fold, const Scoring& model) const override {
    return average_precision(pairs_, base_rate, model);
  }

 private:
  bool is_held(const Pair& pair) const {
    return std::binary_search(held_.begin(), held_.end(), unordered(pair.first, pair.second));
  }

  Pairs outside(const Pairs& pairs) const {
    Pairs rest;
    for (const Pair& pair : pairs) {
      if (!is_held(pair)) rest.add(pair);
    }
    return rest;
  }

  Lists outside(const Lists& lists) const {
    Lists rest;
    for (Index list = 0; list < lists.size(); ++list) {
      for (Index at = lists.start(list); at < lists.start(list + 1); ++at) {
        const Pair& pair = lists.pairs()[at];
        if (!is_held(pair)) rest.add(pair.first, pair.second, pair.similar, pair.weight);
      }
      rest.end_list();
    }
    return rest;
  }

  std::unique_ptr<Task> task_;
  Pairs pairs_;
  std::vector<Edge> held_;
};

inline std::unique_ptr<Task> make_task(const ItemView& items, Evidence evidence,
                                       FitOptions options) {
  // A model that is trained further may have seen any item, so none can be held out from it.
  if (options.warm_start && !options.holdout) options.holdout = Holdout::none;
  std::unique_ptr<Task> task;
  if (auto* pairs = std::get_if<PairEvidence>(&evidence)) {
    task = std::make_unique<PairTask>(items, std::move(*pairs), options);
  } else if (auto* classes = std::get_if<ClassEvidence>(&evidence)) {
    task = std::make_unique<ClassTask>(items, std::move(*classes), options);
  } else {
    task = std::make_unique<ComparisonTask>(items, std::get<Lists>(std::move(evidence)), options);
  }
  if (options.validation.empty()) return task;
  return std::make_unique<ValidatedTask>(std::move(task), std::move(options.validation));
}

}  // namespace sca::detail
