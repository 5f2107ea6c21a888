#pragma once

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "sca/relational/detail/bayes/fit_bayesian.hpp"
#include "sca/relational/detail/defaults.hpp"
#include "sca/relational/detail/newcomers/fit_side_maps.hpp"
#include "sca/relational/detail/tuning/choice_search.hpp"
#include "sca/relational/detail/tuning/ridge_search.hpp"
#include "sca/relational/detail/tuning/softmax_search.hpp"

namespace sca::relational::detail {

inline void check_data(const Data& data, const ModelOptions& wanted, const FitOptions& options) {
  thread_count(options.threads);
  require(options.max_iterations.value_or(1) >= 1, "max_iterations is ",
          options.max_iterations.value_or(1), ", but must be 1 or more");
  const bool softmax = wanted.method == Method::softmax;
  const auto usable = [&](const Cells& cells) {
    for (Index e = 0; e < cells.size(); ++e) {
      if (cells.weights[e] > 0 && (!softmax || cells.values[e] > 0)) return true;
    }
    return false;
  };
  require(std::ranges::any_of(data.cells(), usable), "there are no cells to learn from: add some, ",
          softmax ? "with a weight and a value above 0" : "with a weight above 0");
  const Schema& schema = data.schema();
  for (int type = 0; type < schema.type_names().size(); ++type) {
    require(schema.ids(type).size() > 0, "there are no entities of type \"",
            schema.type_names()[type], "\": add cells to its relations");
  }
  for (int r = 0; r < schema.relation_names().size(); ++r) {
    require(wanted.method != Method::implicit || schema.relations()[r].arity() == 2,
            "implicit fits only matrices, but \"", schema.relation_names()[r],
            "\" has more than two types: use softmax");
  }
}

/// One fit, from the choice of a method to what is learned beside its factors.
class Fit {
 public:
  /// `earlier` is null but for a warm start.
  Fit(const Data& data, const ModelOptions& wanted, const FitOptions& options,
      const Earlier* earlier)
      : data_(data),
        schema_(data.schema()),
        wanted_(wanted),
        options_(options),
        earlier_(earlier),
        monitor_(options.progress),
        cells_(merged(data.cells())) {}

  Fitted run() {
    const ModelOptions chosen =
        earlier_ ? earlier_->fitted.report.chosen : choose_method(data_, wanted_, options_);
    Fitted fitted = by_method(chosen);
    fitted.readouts.resize(cells_.size());
    for (int r = 0; r < std::ssize(cells_); ++r) describe(r, fitted.readouts[r]);

    const bool ranks = chosen.method == Method::implicit || chosen.method == Method::softmax;
    const bool choices = earlier_ ? earlier_->fitted.has_choice_factors()
                                  : wanted_.choices.value_or(!wanted_.method);
    if (choices && !ranks && !monitor_.cancelled()) add_choices(fitted);
    const bool sides = earlier_ ? !earlier_->fitted.side_maps.empty() : !wanted_.method;
    if (sides && chosen.method != Method::softmax) {
      fitted.side_maps = fit_side_maps(fitted.factors, cells_);
      if (fitted.has_choice_factors() && fitted.choices->preferences[0].weight > 0) {
        fitted.choices->side_maps = fit_side_maps(fitted.choices->factors, cells_);
      }
    }
    fitted.report.chosen.choices = fitted.has_choice_factors();
    if (monitor_.cancelled()) fitted.report.stop = StopReason::cancelled;
    fitted.report.seconds = monitor_.seconds();
    return fitted;
  }

 private:
  bool validated() const { return !options_.validation.cells().empty(); }

  Fitted by_method(const ModelOptions& chosen) {
    if (is_bayesian(chosen.method))
      return fit_bayesian(data_, chosen, options_, monitor_, earlier_);
    if (chosen.method == Method::implicit) return by_implicit(chosen);
    if (chosen.method != Method::softmax)
      return RidgeSearch(schema_, cells_, chosen, options_, monitor_, earlier_).run();

    constexpr double most_held = 2e3;  // Ranking a link scores every entity.
    SoftmaxSearch search(schema_, cells_, chosen, options_, monitor_, earlier_);
    Fitted fitted = search.run(hold_links(most_held, validated()), validated());
    if (earlier_ && !validated()) fitted.readouts = earlier_->fitted.readouts;
    return fitted;
  }

  Fitted by_implicit(const ModelOptions& chosen) {
    std::vector<Preference> preferences;
    for (std::size_t r = 0; r < cells_.size(); ++r) {
      preferences.push_back(preference_of(schema_.relations()[r], cells_[r]));
      if (r > 0) preferences.back().weight *= side_weight;
    }
    ChoiceSearch search(schema_, cells_, std::move(preferences), chosen, options_, monitor_);
    if (earlier_) search.start_from(schema_, *earlier_);
    auto [choices, calibrations, report, informative] =
        search.run(hold_links(most_held_choices, validated()), validated(), true);
    Fitted fitted{std::exchange(choices.factors, {}), {}, std::move(report)};
    fitted.choices = std::move(choices);
    for (Calibration& one : calibrations)
      fitted.readouts.push_back({.calibration = std::move(one)});
    if (earlier_ && !validated()) fitted.readouts = earlier_->fitted.readouts;
    return fitted;
  }

  /// Ratings say how much one would like a thing, but not whether one would ever pick it.
  void add_choices(Fitted& fitted) {
    std::vector<Preference> preferences(cells_.size());
    bool any = false;
    for (int r = 0; r < std::ssize(cells_); ++r) {
      const Relation& relation = schema_.relations()[r];
      const bool side = any && relation.is_links() && relation.arity() == 2;
      if (!side && !holds_choices(fitted.factors, r, cells_[r])) continue;
      preferences[r] = preference_of(relation, cells_[r]);
      if (side) preferences[r].weight *= side_weight;
      any = true;
    }
    if (!any) return;
    ModelOptions wanted;
    if (earlier_) wanted.rank = earlier_->fitted.choices->factors.rank();
    const FitOptions own{.seed = options_.seed, .threads = options_.threads};
    ChoiceSearch search(schema_, cells_, std::move(preferences), wanted, own, monitor_);
    if (earlier_) search.start_from(schema_, *earlier_);
    ChoiceSearch::Result found = search.run(hold_links(most_held_choices, false), false, false);
    if (found.informative || wanted_.choices) fitted.choices = std::move(found.choices);
  }

  /// A warm start has seen the cells that would be held, so it holds none.
  std::optional<HeldLinks> hold_links(double most, bool given) const {
    if (!given && (!options_.holdout || earlier_)) return {};
    Random random(options_.seed + 1);
    std::vector<Cells> held = given ? validation_cells(options_.validation, schema_)
                                    : draw_held(schema_.relations(), cells_, most, random);
    for (std::size_t r = 0; r < held.size(); ++r) {
      const Relation& relation = schema_.relations()[r];
      // A rating below 0 is a choice too.
      const bool rated = relation.loss == Loss::gaussian && relation.unlisted == Unlisted::missing;
      if (!rated || wanted_.method == Method::softmax) held[r] = links_among(held[r]);
    }
    const bool any = std::ranges::any_of(held, &Cells::size);
    require(any || !given, "the validation set has no link with a weight and only known ids");
    return any ? std::make_optional<HeldLinks>(cells_, std::move(held)) : std::nullopt;
  }

  /// What the cells say of the scale, and of where literals may stand.
  void describe(int r, Readout& readout) const {
    const Relation& relation = schema_.relations()[r];
    const Cells& cells = cells_[r];
    const Names& objects = schema_.ids(relation.types.back());
    float least = std::numeric_limits<float>::max(), most = -least;
    if (relation.unlisted == Unlisted::zero) least = most = 0;
    bool literals = false, others = false;
    for (Index e = 0; e < cells.size(); ++e) {
      if (cells.weights[e] > 0)
        (is_literal(objects[cells[e][cells.arity - 1]]) ? literals : others) = true;
    }
    const Cells& listed = data_.cells()[r];
    for (Index e = 0; e < listed.size(); ++e) {
      if (listed.weights[e] == 0) continue;
      least = std::min(least, listed.values[e]);
      most = std::max(most, listed.values[e]);
    }
    if (relation.loss == Loss::gaussian && least <= most)
      std::tie(readout.least, readout.most) = std::pair(least, most);
    readout.literal_objects = literals;
    readout.other_objects = others || !literals;
  }

  static constexpr double most_held_choices = 1e5;
  /// Side relations are there to help the first, and at full weight they would take its columns.
  static constexpr float side_weight = 0.3F;

  const Data& data_;
  const Schema& schema_;
  const ModelOptions& wanted_;
  const FitOptions& options_;
  const Earlier* earlier_;
  Monitor monitor_;
  std::vector<Cells> cells_;
};

/// A template only so that sca::precompiled can hold the one copy of every engine.
template <class>
Fitted fit(const Data& data, const ModelOptions& wanted, const FitOptions& options,
           const Earlier* earlier) {
  check_data(data, wanted, options);
  if (earlier) check_same_relations(earlier->schema, data.schema());
  Fitted fitted = Fit(data, wanted, options, earlier).run();
  for (const auto* blocks : {&fitted.factors.blocks, &fitted.uncertainty.variances}) {
    for (const Dense& block : *blocks) {
      require(block.allFinite(), "the fit overflowed: scale the values and weights towards 1");
    }
  }
  return fitted;
}

}  // namespace sca::relational::detail
