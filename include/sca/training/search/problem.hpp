#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>
#include <variant>

#include "sca/data/census.hpp"
#include "sca/training/evidence/task.hpp"
#include "sca/training/starts.hpp"
#include "sca/training/validation.hpp"

namespace sca::detail {

/// One component with the same weight for every feature.
inline Parameters plain_distance(const Space& space, bool noisy = true) {
  const Index features = space.coordinates.size();
  Parameters parameters = blank({.noisy = noisy}, features);
  parameters.views.setConstant(1, features, 1 / std::sqrt(static_cast<double>(features)));
  parameters.view_weights.setOnes(1, 1);
  return parameters;
}

/// An encoder makes short rows match nothing, whatever their labels, so they must not judge it.
inline Judgements without_short_rows(const Pairs& pairs, const Census& census) {
  Pairs kept;
  for (const Pair& pair : pairs) {
    if (!census.is_short(pair.first) && !census.is_short(pair.second)) kept.add(pair);
  }
  return kept;
}

inline Judgements without_short_rows(const Lists& lists, const Census& census) {
  return lists.select(
      [&](Index list) { return !census.is_short(lists.pairs()[lists.start(list)].first); });
}

/// The items under the scaling that was asked for, or else under the plausible one in which plain
/// distance does best.
inline Space choose_space(const ItemView& items, std::optional<Scaling> asked, const Task& task,
                          const Kernels& kernels) {
  const Census census(items);
  // Where columns have their own units, a row's length says much that a model could have used.
  constexpr double worth_losing_length = 0.9;
  const double errors = census.has_one_unit() ? 1.5 : 3;
  const auto space_of = [&](Scaling scaling) {
    Encoder encoder = census.encoder(scaling);
    // Where the items are fixed, training meets each short row, and one cell can identify it.
    if (encoder && task.holdout == Holdout::pairs) encoder = {encoder.kind(), encoder.weights(), 1};
    return Space(items, scaling, std::move(encoder), kernels.largest);
  };
  if (asked) return space_of(*asked);

  const auto score_in = [&](const Space& space) {
    Parameters plain = plain_distance(space);
    Judgements sample = std::visit([&](const auto& all) { return without_short_rows(all, census); },
                                   task.sample({kernels, space, plain}));
    if (!pairs_of(sample).has_both_labels()) return Score();
    auto likelihood = kernels.likelihood(space, sample);
    set_start_distance(*likelihood, plain);
    return Validation(std::move(likelihood), std::move(sample))(plain);
  };
  const std::vector<Scaling> plausible = census.plausible(task.bearable_components() <= 1);
  std::optional<Space> best;
  Score usual;
  double lowest = std::numeric_limits<double>::infinity();
  for (const Scaling scaling : plausible) {
    Space space = space_of(scaling);
    const Score score = score_in(space);
    if (!best) usual = score;
    if (best && !census.has_one_unit() && score.loss > worth_losing_length * usual.loss) continue;
    if (best && !(score.loss < lowest && clearly_better(score, usual, errors))) continue;
    best.emplace(std::move(space));
    lowest = score.loss;
  }
  return std::move(*best);
}

/// All that the steps of one fit share.
struct Problem {
  const ModelOptions& model;
  const FitOptions& options;
  const Kernels& kernels;
  const Task& task;
  const Space& space;
  Monitor& monitor;

  Scoring scoring(const Parameters& parameters) const { return {kernels, space, parameters}; }
  Index features() const { return space.coordinates.size(); }
};

}  // namespace sca::detail
