#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "sca/training/search/fold_trainer.hpp"
#include "sca/training/search/gates.hpp"
#include "sca/training/search/surgery.hpp"

namespace sca::detail {

/// About how many independent judgements some training `pairs` hold. Mined pairs follow from the
/// items, so it is the items that limit what can be learned from them.
inline double judgements(const Problem& problem, const FoldTrainer& train) {
  const Task& task = problem.task;
  if (!task.from_labels) return static_cast<double>(train.pairs());
  return static_cast<double>(train.validates() ? std::min(task.items, task.most_anchors)
                                               : task.items);
}

/// The ridge to begin with.
inline double usual_ridge(const Problem& problem, const FoldTrainer& train) {
  constexpr double prior_for_pairs = 0.3;
  constexpr double prior_for_items = 10;
  constexpr double strongest = 0.01;
  const double prior = problem.task.from_labels ? prior_for_items : prior_for_pairs;
  return std::clamp(prior / judgements(problem, train), weakest_ridge, strongest);
}

/// Tells the monitor, and returns whether to go on.
inline bool begin_rung(Monitor& monitor, Rung rung) {
  monitor.begin(std::string(to_string(rung)),
                (std::to_underlying(rung) + 1.0) / (std::to_underlying(Rung::gates) + 2));
  return !monitor.cancelled();
}

/// Where each kind of model starts, on one fold. The two lowest rungs are trained at once, as the
/// others stand on them.
class Rungs {
 public:
  Rungs(const Problem& problem, std::optional<Fold> fold)
      : train(problem, fold, plain_distance(problem.space)), problem_(problem) {
    begin_rung(problem.monitor, Rung::plain);
    plain =
        trial_of(plain_distance(problem.space, problem.model.noisy), Rung::plain, weakest_ridge);
    set_start_distance(train.training(), plain.parameters);
    train.centre(plain.parameters);
    // Where plain distance says nothing, training would shrink it to 0, from which nothing can
    // start.
    Trial settled = plain;
    train.settle(settled, plain_iterations);
    if (2 * std::abs(settled.parameters.view_weights(0)) > plain.parameters.view_weights(0))
      plain = settled;
    if (fold) plain.score = train.score(plain);

    weights = trial_of(plain.parameters, Rung::weights, weakest_ridge);
    Parameters& parameters = weights.parameters;
    parameters.factors = std::exchange(parameters.views, {}) * std::abs(parameters.view_weights(0));
    parameters.view_weights = {};
    parameters.diagonal = true;
    weights.restraints.evenness = (fold ? evenness_prior / 40 : evenness_prior) / judgements();
    weights.score = plain.score;
    if (begin_rung(problem.monitor, Rung::weights)) weights = train(std::move(weights));
    weights_help_ = fold ? clearly_better(weights.score, plain.score, 1)
                         : (plain.score.loss - weights.score.loss) * judgements() > strong_evidence;
  }

  FoldTrainer train;
  Trial plain;
  Trial weights;

  double usual_ridge() const { return detail::usual_ridge(problem_, train); }
  double judgements() const { return detail::judgements(problem_, train); }

  /// A rank at which each component can cover twice its share of the features, in whole lanes. One
  /// alone has them all, if they are few enough.
  Index usual_rank(Index components) const {
    const Index features = problem_.features();
    if (!problem_.kernels.has_rank) return 0;
    if (problem_.model.rank) return std::min<Index>(*problem_.model.rank, features);
    if (components == 1 && features <= widest_square) return features;
    const Index wanted = std::clamp<Index>(2 * features / components, 1,
                                           components <= 2 ? widest_alone : widest_in_mixture);
    return std::min({padded(wanted), std::max<Index>(affordable_rows() / components, 2), features});
  }

  /// The rows of factors that a model may have in all. L-BFGS holds some thirty copies of each
  /// parameter, which a few wide items could never inform.
  Index affordable_rows() const {
    constexpr Index most = Index{1} << 23U;
    constexpr Index always_affordable = Index{1} << 18U;
    constexpr Index for_each_pair_of_items = 8;
    const Index items = std::min(problem_.task.items, most);
    const Index informed = std::max(for_each_pair_of_items * items * items, always_affordable);
    return std::max<Index>(std::min(most / problem_.space.items.cols(),
                                    informed / std::max<Index>(problem_.features(), 1)),
                           1);
  }

  /// An untrained model. All start from the same random numbers, so that they differ less by
  /// chance.
  Trial start(Index components, Index rank, bool gates, double ridge) const {
    Random random(problem_.options.seed);
    Parameters parameters =
        random_start(train.training(), {components, rank, problem_.model.noisy}, random);
    if (components == 1 && !gates && rank > 0) {
      stand_on(base(), parameters);
    } else {
      if (rank > 0 && rank < problem_.features()) add_view(parameters);
      set_start_distance(train.training(), parameters);
      if (gates) add_gates(train.training(), parameters, random);
      train.centre(parameters);
    }
    const Rung rung = gates            ? Rung::gates
                      : components > 1 ? (rank > 0 ? Rung::dense_mixture : Rung::weight_mixture)
                                       : (rank > 0 ? Rung::metric : Rung::weights);
    return trial_of(std::move(parameters), rung, ridge);
  }

  Parameters distinct(const Trial& mixture) const {
    const Parameters& all = mixture.parameters;
    return select_components(all, distinct_components(all, train.training().own_shares(all)));
  }

  /// Full metrics on the leading features of each component of a trained model.
  Trial sparse_start(const Trial& mixture, Index rank) const {
    Trial trial = trial_of(on_leading_features(distinct(mixture), rank), Rung::sparse_mixture,
                           std::max(weakest_ridge, usual_ridge() / 10));
    trial.restraints.keep_zeros = trial.grown = true;
    return trial;
  }

  /// A sparse mixture, free to use any feature, with rows to spare for them.
  Trial dense_start(const Trial& sparse) const {
    Random random(problem_.options.seed);
    const Index rank =
        std::max(sparse.parameters.rank(), std::min<Index>(lane_count, problem_.features()));
    Trial trial =
        trial_of(with_rank(sparse.parameters, rank, random), Rung::dense_mixture, usual_ridge());
    trial.iterations = sparse.iterations;
    trial.history = sparse.history;
    trial.grown = true;
    return trial;
  }

  Trial gated_start(Trial trial) const {
    Random random(problem_.options.seed);
    add_gates(train.training(), trial.parameters, random);
    train.centre(trial.parameters);
    trial.rung = Rung::gates;
    return trial;
  }

  /// An untrained model of the same shape as `like`.
  Trial restart(const Trial& like) const {
    const Parameters& shape = like.parameters;
    return start(shape.components(), shape.diagonal ? 0 : shape.rank(), shape.gated(),
                 like.restraints.penalties.ridge);
  }

  /// A model of the same kind as one from another fold, trained on this one.
  Trial repeat(const Trial& like) const {
    if (like.rung == Rung::plain) return plain;
    if (like.rung == Rung::weights) return weights;
    return train(restart(like));
  }

  /// The better of the two lowest rungs.
  const Trial& base() const { return weights_help_ ? weights : plain; }

 private:
  static constexpr int plain_iterations = 20;
  /// Weights are expected to differ by about half of their size. Validation guards them as well,
  /// and then a fortieth of this is enough.
  static constexpr double evenness_prior = 2;
  /// With nothing held out, weights must gain this many nats in all, which is odds of 20 to 1.
  static constexpr double strong_evidence = 3;
  /// Past these ranks an evaluation costs more than the rows gain.
  static constexpr Index widest_square = 512;
  static constexpr Index widest_alone = 64;
  static constexpr Index widest_in_mixture = 32;

  Trial trial_of(Parameters parameters, Rung rung, double ridge) const {
    Penalties penalties = penalties_of(problem_.model);
    penalties.ridge = problem_.model.ridge.value_or(ridge);
    return {.parameters = std::move(parameters), .restraints = {penalties}, .rung = rung};
  }

  static void weigh_as(const Trial& single, Parameters& parameters) {
    for (Index j = 0; j < parameters.features(); ++j) {
      parameters.factors.col(j) *= std::abs(scale_of(single.parameters, true, 0, j));
    }
  }

  /// Gives each component a view of the base, as large as its factor. The ridge leaves views free,
  /// so it then pulls towards the base, and not towards no metric at all.
  void add_view(Parameters& parameters) const {
    if (problem_.model.rank || !problem_.kernels.has_weights) return;
    parameters.views.resize(1, parameters.features());
    for (Index j = 0; j < parameters.features(); ++j) {
      parameters.views(j) = std::abs(scale_of(base().parameters, true, 0, j));
    }
    parameters.views.normalize();
    parameters.view_weights = parameters.diagonals().rowwise().sum().cwiseSqrt();
  }

  /// Makes one full metric as like `single` as its rank allows.
  void stand_on(const Trial& single, Parameters& parameters) const {
    weigh_as(single, parameters);
    add_view(parameters);
    const double wanted = train.training().median_distances(single.parameters)[0];
    const double found = train.training().median_distances(parameters)[0];
    if (wanted > 0 && found > 0) stretch(parameters, 0, std::sqrt(wanted / found));
    parameters.biases = single.parameters.biases;
    parameters.reliabilities = single.parameters.reliabilities;
    parameters.calibration = single.parameters.calibration;
  }

  const Problem& problem_;
  bool weights_help_ = false;
};

}  // namespace sca::detail
