#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sca/training/search/rule_trainer.hpp"

namespace sca::detail {

/// Finds the rules that a table's pairs follow. A component that weighs views of the fields is an
/// AND of those fields, so a mixture is an OR of rules. Each rule, and each field in it, must save
/// more nats than it costs to state, as in the Bayesian information criterion. That judges on all
/// the pairs, so it varies far less with the seed than a holdout would.
class RuleSearch {
 public:
  RuleSearch(const Problem& problem, RuleTrainer& train)
      : problem_(problem),
        schema_(*problem.space.encoder.schema()),
        train_(train),
        random_(problem.options.seed) {}

  Trial run() {
    const Index asked = problem_.model.components.value_or(0);
    if (!begin(Rung::fields, 0.1)) return asked > 1 ? train_.rules(asked) : train_.plain();
    Trial single = train_.fields();
    if (problem_.task.rarest < some_of_a_label && asked <= 1) return single;
    // A rating is far less noisy than a label, and so says more.
    const bool rated = problem_.task.measure == Measure::rank_correlation;
    price_ = std::log(train_.count()) / (2 * train_.count()) * (rated ? 2 * single.score.loss : 1);

    const bool scant = problem_.task.rarest < enough_of_a_label;
    if (scant) price_ *= scant_price;

    trial_ = single;
    trial_.restraints.trust = 0;
    trial_ = train_.settled(std::move(trial_));
    if (asked != 1 && begin(Rung::rules, 0.2)) find_rules(asked);
    if (asked > 1 && components() == 1) trial_ = train_.rules(asked);
    if (scant && components() == 1) return single;
    drop_fields();
    trial_.rung = components() > 1 ? Rung::rules : Rung::fields;
    if (!scant && words_may_help()) trial_.rung = Rung::rules_and_values;
    return std::move(trial_);
  }

 private:
  static constexpr Index spare_rules = 12;
  /// With fewer pairs of either label than the first, there is only enough to lean away from plain
  /// distance. Under the second, that is still best unless rules pay their price many times over.
  static constexpr Index some_of_a_label = 40;
  static constexpr Index enough_of_a_label = 300;
  static constexpr double scant_price = 3;
  /// A rule costs as much as this many fields, as it weighs several views of each.
  static constexpr double fields_a_rule = 4;
  /// However many the pairs, a field must also save this share of the loss.
  static constexpr double negligible = 0.002;
  static constexpr int repair_iterations = 60;

  Index components() const { return trial_.parameters.components(); }
  double price() const { return std::max(price_, negligible * trial_.score.loss); }

  /// Words slow down scoring, so they get no weights where the fields leave next to nothing.
  bool words_may_help() const {
    constexpr double next_to_nothing =
        0.03;  // Of the loss of a model that knows only the base rate.
    const double rate = train_.pairs().base_rate();
    const double entropy = -rate * std::log(rate) - (1 - rate) * std::log1p(-rate);
    return schema_.text_fields() > 0 && problem_.kernels.has_weights &&
           (problem_.task.measure == Measure::rank_correlation ||
            trial_.score.loss > next_to_nothing * entropy);
  }

  bool begin(Rung rung, double done) const {
    problem_.monitor.begin(std::string(to_string(rung)), done);
    return !problem_.monitor.cancelled();
  }

  /// Takes these parameters if, once trained, they lose less than so many fields are worth.
  bool change(Parameters parameters, double fields) {
    if (problem_.monitor.cancelled()) return false;
    Trial next = trial_;
    next.parameters = std::move(parameters);
    next = train_.settled(std::move(next), repair_iterations);
    if (!(next.score.loss < trial_.score.loss + fields * price())) return false;
    trial_ = std::move(next);
    return true;
  }

  std::vector<Index> by_share() const {
    return descending(train_.likelihood().own_shares(trial_.parameters));
  }

  /// The least busy is the likeliest to be spare, but a rare rule is less busy than a repeated one.
  bool drop_rule(double worth) {
    const std::vector<Index> order = by_share();
    constexpr Index tries = 3;
    for (Index at = components() - 1; at >= std::max<Index>(components() - tries, 1); --at) {
      std::vector<Index> kept = order;
      kept.erase(kept.begin() + at);
      if (change(select_components(trial_.parameters, kept), worth)) return true;
    }
    return false;
  }

  void find_rules(Index asked) {
    Trial single = std::exchange(trial_, train_.rules(std::max(asked, spare_rules)));
    if (asked > 0) {
      while (components() > asked && (drop_rule(fields_a_rule) || drop_rule(1e9))) continue;
      if (components() != asked) trial_ = std::move(single);
      return;
    }
    while (drop_rule(fields_a_rule)) continue;
    // One rule may be covering for two.
    for (Index at = 0; at < components() && components() < max_components; ++at) {
      if (change(with_split_component(trial_.parameters, at, random_), -2 * fields_a_rule)) {
        while (drop_rule(fields_a_rule)) continue;
      }
    }
    const double gain = single.score.loss - trial_.score.loss;
    if (gain < fields_a_rule * double(components() - 1) * price()) trial_ = std::move(single);
  }

  /// weights(field, component), as shares of each component's greatest.
  Eigen::MatrixXd field_weights() const {
    const Eigen::MatrixXd& views = trial_.parameters.view_weights;
    Eigen::MatrixXd weights = Eigen::MatrixXd::Zero(schema_.all_text() + 1, components());
    for (Index k = 0; k < components(); ++k) {
      for (Index view = 0; view < views.cols(); ++view)
        weights(owner(view), k) += views(k, view) * views(k, view);
      weights.col(k) /= weights.col(k).maxCoeff() + 1e-300;
    }
    return weights;
  }

  Index owner(Index view) const { return schema_.owner(schema_.views[view].field); }

  /// Zeroes the weights for which drop(component, view) holds.
  Parameters without(const std::predicate<Index, Index> auto& drop) const {
    Parameters fewer = trial_.parameters;
    for (Index k = 0; k < components(); ++k) {
      for (Index view = 0; view < fewer.view_weights.cols(); ++view) {
        if (drop(k, view)) fewer.view_weights(k, view) = 0;
      }
    }
    return fewer;
  }

  /// The faint go together, and then each of the others is tried, from the weakest up.
  void drop_fields() {
    constexpr double faint = 0.01;
    Eigen::MatrixXd weights = field_weights();
    change(without([&](Index k, Index view) { return weights(owner(view), k) < faint; }),
           fields_a_rule);
    weights = field_weights();
    for (const Index at : descending(-weights.reshaped())) {
      if (weights(at) == 0 || weights(at) >= 1) continue;
      change(without([&](Index k, Index view) { return k * weights.rows() + owner(view) == at; }),
             1);
    }
    // A view that is dropped costs no time in scoring. That for empty cells must stay, or two such
    // cells would agree.
    const Eigen::MatrixXd views = trial_.parameters.view_weights.cwiseAbs2();
    change(without([&](Index k, Index view) {
             return schema_.views[view].kind != FieldView::Kind::empty &&
                    views(k, view) < faint * views.row(k).maxCoeff();
           }),
           1);
    if (Parameters unfloored = trial_.parameters; std::exchange(unfloored.calibration.floor, {})) {
      change(std::move(unfloored), 1);
    }
  }

  const Problem& problem_;
  const Schema& schema_;
  RuleTrainer& train_;
  Random random_;
  double price_ = 0;  ///< Of one parameter, in the mean loss.
  Trial trial_;
};

}  // namespace sca::detail
