#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "sca/training/search/pruning.hpp"
#include "sca/training/search/rungs.hpp"

namespace sca::detail {

/// `problem`'s options, with all that `trial` settles filled in.
inline ModelOptions describe(const Problem& problem, const Trial& trial) {
  ModelOptions options = problem.kernels.with_shape_of(trial.parameters, problem.model);
  options.scaling = problem.space.scaling;
  options.ridge = trial.restraints.penalties.ridge;
  return options;
}

/// The search for a model. It climbs from plain distance to gated mixtures, and a richer model
/// takes the lead only if it is clearly better on what was held out.
class Climb {
 public:
  Climb(const Problem& problem, Rungs& rungs)
      : problem_(problem), asked_(problem.model), rungs_(rungs), train_(rungs.train) {}

  Trial run() {
    offer(rungs_.plain);
    offer(rungs_.weights);
    one_metric();
    // Classes are transitive, so components help them only in parts of the space, with gates.
    if (asked_.components != 1 && (!problem_.task.from_labels || asked_.gates == false)) {
      sparse_mixture();
      dense_mixture();
    }
    if (asked_.gates != false) gates();
    return best_ ? std::move(*best_) : unvalidated();
  }

  /// With nothing to check against, a model is only as rich as the evidence is sure to bear.
  Trial unvalidated() const {
    const Task& task = problem_.task;
    const Index bearable = task.bearable_components();
    if (bearable <= 1 && !task.featureless && allows(rungs_.base())) return rungs_.base();
    const Index count =
        asked_.components.value_or(std::clamp<Index>(bearable, 1, dense_components));
    const bool gates = asked_.gates.value_or(task.from_labels && count > 1 && bearable > 1);
    Trial trial = rungs_.start(count, rungs_.usual_rank(count), gates, rungs_.usual_ridge());
    return begin(trial.rung) ? train_(std::move(trial)) : trial;
  }

  /// Whether a model keeps every option that was set, and its type can hold it.
  bool allows(const Trial& trial) const {
    const ModelOptions has = describe(problem_, trial);
    const bool scales = *has.rank == 0 || trial.parameters.views.rows() > 0;
    return has.components == asked_.components.value_or(*has.components) &&
           has.gates == asked_.gates.value_or(*has.gates) &&
           (!asked_.rank || has.rank == std::min<Index>(*asked_.rank, problem_.features())) &&
           (problem_.kernels.has_weights || !scales);
  }

  const std::vector<Candidate>& candidates() const { return candidates_; }

 private:
  /// Mixtures start with more components than are likely to be needed, as one is easier to remove
  /// than to find. Those that only weigh features are cheap, in whole lanes.
  static constexpr Index dense_components = 10;
  static constexpr Index weighing_components = lane_count;
  static constexpr Index enough_spare = 8;
  static constexpr Index fewest_gated_components = 4;
  static constexpr Index leading_features = 8;

  /// Gaps between the validation and the training loss, as shares of plain distance's loss. Past
  /// the first a model gets more ridge. Past the second it is memorising, so more parameters are
  /// no help, and its components average out each other's noise.
  static constexpr double some_overfit = 0.05;
  static constexpr double heavy_overfit = 0.3;

  /// A leader whose loss is under this share of plain distance's has found the respects.
  static constexpr double mostly_explained = 0.25;
  /// A model whose loss is this many times the leader's will not win by any small change.
  static constexpr double hopeless = 1.15;

  static constexpr double ridge_step = 4;
  static constexpr double strongest_ridge = 0.5;

  void one_metric() {
    const Index rank = rungs_.usual_rank(1);
    if (rank > 0 && begin(Rung::metric)) {
      Trial metric = tuned(1, rank, false);
      memorises_ = overfit(metric) > heavy_overfit;
      offer(std::move(metric));
    }
    if (problem_.task.from_labels && leader_.rung != Rung::plain) train_.mine(leader_.parameters);
  }

  /// Spare components that weigh features find the respects, and full metrics then refine them.
  void sparse_mixture() {
    const bool fixed_rank = problem_.kernels.has_rank && asked_.rank.value_or(0) > 0;
    if (!problem_.kernels.has_weights || fixed_rank || !begin(Rung::weight_mixture)) return;
    Trial mixture = weight_mixture(spare(weighing_components));
    const Index rank = std::min(rungs_.usual_rank(1), leading_features);
    const double to_beat = std::min(hopeless * leader_.score.loss, rungs_.base().score.loss);
    if (rank > 1 && mixture.score.loss < to_beat && begin(Rung::sparse_mixture)) {
      Trial sparse = train_(rungs_.sparse_start(mixture, rank));
      if (sparse.score.loss < mixture.score.loss) mixture = std::move(sparse);
    }
    offer(pruned(std::move(mixture)));
  }

  /// If few of `count` components turn out to be spare, some respect may have gone without one. New
  /// components die beside those that are trained, so twice as many then start afresh.
  Trial weight_mixture(Index count) const {
    Trial mixture = train_(rungs_.start(count, 0, false, rungs_.usual_ridge()));
    const Index more = spare(std::min<Index>(2 * count, max_components));
    if (more <= count || problem_.monitor.cancelled() ||
        !clearly_better(mixture.score, leader_.score, 1) ||
        count - rungs_.distinct(mixture).components() >= enough_spare) {
      return mixture;
    }
    Trial larger = weight_mixture(more);
    return std::move(larger.score.loss < mixture.score.loss ? larger : mixture);
  }

  /// A sparse leader is let use every feature. Respects that are rotated have no leading features,
  /// so a random start is a rival.
  void dense_mixture() {
    const Index count = spare(dense_components);
    const Index rank = rungs_.usual_rank(count);
    if (rank == 0 || !begin(Rung::dense_mixture)) return;
    if (leader_.rung == Rung::sparse_mixture) offer(pruned(race(rungs_.dense_start(leader_))));
    if (!best_ || !(explained() || memorises_)) offer(pruned(tuned(count, rank, false)));
  }

  void gates() {
    if (!begin(Rung::gates)) return;
    const Index leading = leader_.parameters.components();
    const bool found = leader_.rung == Rung::sparse_mixture || (leading > 1 && explained());
    if (found && leading == asked_.components.value_or(leading)) {
      return offer(race(rungs_.gated_start(leader_)));
    }
    const Task& task = problem_.task;
    // A second component for each class gains a little, which many items give more cheaply.
    const Index a_class = task.items > pool_size ? 1 : 2;
    const Index for_classes =
        std::clamp<Index>(a_class * task.classes, fewest_gated_components, lane_count);
    const Index count = asked_.components.value_or(
        affordable(task.from_labels ? for_classes : std::max(leading, dense_components)));
    offer(pruned(tuned(count, rungs_.usual_rank(count), true)));
  }

  /// A new model, with more ridge for as long as it overfits and gains by it. The first rise makes
  /// the penalty half of the gap, and more ridge is taken unless it is clearly worse.
  Trial tuned(Index components, Index rank, bool gates) {
    const auto with = [&](double ridge) { return rungs_.start(components, rank, gates, ridge); };
    // A mixture gains little until its components have parted, so it is not raced.
    const bool patient = components > 1 && !memorises_ && !problem_.task.from_labels;
    Trial trial =
        with(std::max(rungs_.usual_ridge(), memorises_ ? leader_.restraints.penalties.ridge : 0));
    trial = patient ? train_(std::move(trial)) : race(std::move(trial));
    const bool tunes =
        !asked_.ridge && (!problem_.task.from_labels || problem_.task.items < few_items);
    Score lowest = trial.score;
    for (double enough = some_overfit; tunes && overfit(trial) > enough &&
                                       !problem_.monitor.cancelled() &&
                                       trial.score.loss < hopeless * leader_.score.loss;) {
      const double ridge = std::max(ridge_step * trial.restraints.penalties.ridge,
                                    0.5 * trial.gap / trial.parameters.factors.squaredNorm());
      if (ridge > strongest_ridge) break;
      Trial next = train_(with(ridge), hopeless * lowest.loss);
      // A long jump may have passed the best ridge.
      if (clearly_better(lowest, next.score, 1) &&
          ridge > ridge_step * ridge_step * trial.restraints.penalties.ridge) {
        next = train_(with(ridge / ridge_step), hopeless * lowest.loss);
        if (next.score.loss < lowest.loss) trial = std::move(next);
        break;
      }
      if (clearly_better(lowest, next.score, 1)) break;
      enough = clearly_better(next.score, lowest, 0) ? some_overfit : heavy_overfit;
      trial = std::move(next);
      if (trial.score.loss < lowest.loss) lowest = trial.score;
    }
    return trial;
  }

  /// A mixture with as many components as were asked for, or else with as many as it needs.
  Trial pruned(Trial trial) const {
    const bool sparse = trial.restraints.keep_zeros;
    const bool leads = sparse
                           ? trial.score.loss < leader_.score.loss
                           : clearly_better(trial.score, leader_.score, margin(trial, leader_) - 1);
    const bool has_respects =
        !problem_.task.from_labels && (sparse || overfit(trial) < heavy_overfit);
    Pruning pruning(problem_, train_, trial, rungs_.plain.score.loss);
    if (sparse && leads) pruning.drop_features();
    if (asked_.components) {
      pruning.resize(*asked_.components);
    } else if (leads && has_respects) {
      pruning.drop_components();
      if (pruning.grow(affordable(max_components))) pruning.drop_components();
    }
    if (sparse && leads) pruning.drop_features();
    trial = std::move(pruning).result();
    if (trial.parameters.components() == 1 && trial.rung != Rung::gates) {
      trial.rung = trial.parameters.diagonal ? Rung::weights : Rung::metric;
    }
    return trial;
  }

  /// Trains only while the trial could still catch up, unless nothing else will do.
  Trial race(Trial trial) const {
    return train_(std::move(trial), best_ ? std::optional(best_->score.loss) : std::nullopt);
  }

  bool explained() const { return leader_.score.loss < mostly_explained * rungs_.plain.score.loss; }
  double overfit(const Trial& trial) const { return trial.gap / rungs_.plain.score.loss; }

  Index affordable(Index components) const {
    return std::clamp<Index>(rungs_.affordable_rows() / leading_features, 2, components);
  }

  /// The components to start from: `usual`, or for a number that was asked for, a few times that.
  Index spare(Index usual) const {
    constexpr Index few = 3;
    const Index asked = asked_.components.value_or(0);
    return asked > 0 ? std::max(asked, std::min(few * asked, usual)) : affordable(usual);
  }

  /// The standard errors by which `trial` must be better. Components with gates or on all the
  /// features can fit anything, and gain a little by chance or as an average. One metric, or a
  /// sparse mixture, is then the truer account.
  double margin(const Trial& trial, const Trial& other) const {
    constexpr double memorising = 0.25;
    const bool readable = other.rung == Rung::sparse_mixture || other.rung == Rung::metric;
    // Among a network's fixed items they find communities, whose gain is small but real.
    const bool network = problem_.task.holdout == Holdout::pairs &&
                         problem_.task.measure == Measure::average_precision;
    if (trial.rung < Rung::dense_mixture || !readable || asked_.components || network) return 1;
    return overfit(trial) > memorising ? 5 : 3;
  }

  /// A model that is not allowed may still lead the way.
  void offer(Trial trial) {
    const auto beats = [&](const Trial& other) {
      return clearly_better(trial.score, other.score, margin(trial, other));
    };
    if (allows(trial)) {
      candidates_.push_back({describe(problem_, trial), trial.score.loss, trial.rung});
      if (!best_ || beats(*best_)) best_ = trial;
    }
    if (trial.rung == Rung::plain || beats(leader_)) leader_ = std::move(trial);
  }

  /// Returns whether to go on.
  bool begin(Rung rung) const { return begin_rung(problem_.monitor, rung); }

  const Problem& problem_;
  const ModelOptions& asked_;
  Rungs& rungs_;
  FoldTrainer& train_;
  bool memorises_ = false;  ///< Whether one full metric is already more than the evidence bears.
  Trial leader_;
  std::optional<Trial> best_;
  std::vector<Candidate> candidates_;
};

}  // namespace sca::detail
