#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "sca/training/search/fold_trainer.hpp"
#include "sca/training/search/surgery.hpp"

namespace sca::detail {

/// Brings a trained mixture to the components and the features that it needs.
class Pruning {
 public:
  Pruning(const Problem& problem, const FoldTrainer& train, Trial trial, double plain_loss)
      : problem_(problem),
        train_(train),
        trial_(std::move(trial)),
        lowest_(trial_.score),
        plain_loss_(plain_loss),
        random_(problem.options.seed) {}

  Trial result() && { return std::move(trial_); }

  /// Removes the weakest or splits the busiest, until there are `count`.
  void resize(Index count) {
    if (components() == count) return;
    if (Parameters fewer = distinct(); fewer.components() >= count) trial_.parameters = fewer;
    while (components() > count) trial_ = train_(changed(without_weakest()));
    while (components() < count) trial_.parameters = with_busiest_split();
    trial_ = train_(std::move(trial_));
    lowest_ = trial_.score;
  }

  void drop_components() {
    if (Parameters fewer = distinct(); fewer.components() < components())
      simplify(std::move(fewer));
    const auto drop_weakest = [&] {
      while (components() > 1 && simplify(without_weakest())) continue;
    };
    drop_weakest();
    // Where labels are wrong at random, a component that ignores the items takes those pairs.
    if (problem_.task.measure != Measure::average_precision || trial_.parameters.gated()) return;
    if (components() == 1 || trial_.parameters.calibration.floor) return;
    Trial floored = changed(without_flattest());
    add_floor(train_.sample(), floored.parameters);
    // The slope and the reliabilities must adapt before validation can tell.
    constexpr int adapting = 25;
    train_.settle(floored, adapting);
    if (simplify(std::move(floored.parameters))) drop_weakest();
  }

  /// Splits the busiest component for as long as that gains much, as it does where one covers two
  /// respects. Returns whether it did.
  bool grow(Index most) {
    const Index before = components();
    while (components() < most && !problem_.monitor.cancelled()) {
      Trial more = train_(changed(with_busiest_split()), trial_.score.loss);
      if (!clearly_better(more.score, trial_.score, sure) ||
          more.score.loss > (1 - gain_of_a_respect) * trial_.score.loss) {
        break;
      }
      trial_ = std::move(more);
      lowest_ = trial_.score;
    }
    return components() > before;
  }

  void drop_features() {
    for (const double share : weak_shares) {
      Parameters fewer = without_weak_features(trial_.parameters, share);
      if (features_in_use(fewer) == features_in_use(trial_.parameters)) continue;
      if (!simplify(std::move(fewer))) return;
    }
  }

 private:
  /// The standard errors by which a richer model must be better.
  static constexpr double sure = 1.5;
  /// A simpler model may lose the first share of plain distance's loss, however surely. It is given
  /// up early if it loses the second.
  static constexpr double negligible = 0.003;
  static constexpr double beyond_repair = 0.05;
  /// A split that lowers the loss by less than this share has found no new respect.
  static constexpr double gain_of_a_respect = 0.03;
  /// Features under each of these shares of their component's greatest weight are tried in turn.
  static constexpr double weak_shares[] = {0.001, 0.01, 0.05};

  Index components() const { return trial_.parameters.components(); }
  Eigen::VectorXd shares() const { return train_.training().own_shares(trial_.parameters); }

  /// Gated components may be alike in all but where they apply.
  Parameters distinct() const {
    const Parameters& all = trial_.parameters;
    return all.gated() ? all : select_components(all, distinct_components(all, shares()));
  }

  Parameters without_weakest() const {
    std::vector<Index> kept = descending(shares());
    kept.pop_back();
    return select_components(trial_.parameters, kept);
  }

  Parameters without_flattest() const {
    std::vector<Index> kept = descending(train_.training().median_distances(trial_.parameters));
    kept.pop_back();
    return select_components(trial_.parameters, kept);
  }

  Parameters with_busiest_split() {
    return with_split_component(trial_.parameters, descending(shares())[0], random_);
  }

  Trial changed(Parameters parameters) const {
    Trial trial = trial_;
    trial.parameters = std::move(parameters);
    return trial;
  }

  /// Takes the simpler model, unless it is clearly worse than the best on the way to it.
  bool simplify(Parameters parameters) {
    if (problem_.monitor.cancelled()) return false;
    Trial simpler =
        train_(changed(std::move(parameters)), lowest_.loss + beyond_repair * plain_loss_);
    if (simpler.score.loss > lowest_.loss + negligible * plain_loss_ &&
        clearly_better(lowest_, simpler.score, sure))
      return false;
    trial_ = std::move(simpler);
    if (trial_.score.loss < lowest_.loss) lowest_ = trial_.score;
    return true;
  }

  const Problem& problem_;
  const FoldTrainer& train_;
  Trial trial_;
  Score lowest_;
  double plain_loss_;
  Random random_;
};

}  // namespace sca::detail
