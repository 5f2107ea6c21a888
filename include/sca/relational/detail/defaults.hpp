#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "sca/relational/detail/bayes/suitability.hpp"
#include "sca/relational/detail/tuning/held_cells.hpp"

// Which method fits which data, and which relations hold choices.
namespace sca::relational::detail {

inline bool joins_two_types(const std::vector<Relation>& relations, const Relation& relation) {
  return relation.arity() == 2 && !needs_core(relations, relation);
}

/// Links alone are there to be ranked. A ridge, a core or private columns ask for another model.
inline std::optional<Method> ranking_default(const Data& data, const ModelOptions& wanted) {
  const std::vector<Relation>& relations = data.schema().relations();
  const auto is_network = [](const Relation& r) { return r.is_links() && r.arity() == 2; };
  // Where links are this common, zeros say as much as links do, and their exact loss predicts
  // better.
  constexpr double common = 0.1;
  double all = 0;
  for (const Relation& relation : relations)
    all += 1.0 * data.schema().ids(relation.types[0]).size() *
           data.schema().ids(relation.types[1]).size();
  Index links = 0;
  for (const Cells& cells : data.cells()) links += count_observed(cells);
  if (wanted.ridge || wanted.core || wanted.private_rank > 0 || links < fewest_to_hold ||
      !std::ranges::all_of(relations, is_network)) {
    return {};
  }
  const auto is_plain = [&](const Relation& r) {
    return r.repeats_a_type() || joins_two_types(relations, r);
  };
  const bool recommends =
      joins_two_types(relations, relations[0]) && std::ranges::all_of(relations, is_plain);
  if (recommends) return Method::implicit;
  return static_cast<double>(links) < common * all ? std::optional(Method::softmax) : std::nullopt;
}

/// Whether numbers come first, and only networks follow. A large network's sampled zeros would take
/// nearly all of the time of sgd, where als sums them in blocks.
inline bool has_side_networks(const std::vector<Relation>& relations) {
  return relations.size() > 1 && relations[0].loss == Loss::gaussian &&
         joins_two_types(relations, relations[0]) &&
         std::all_of(relations.begin() + 1, relations.end(),
                     [](const Relation& r) { return r.is_links(); });
}

/// Fills in all that the method needs, but for the ridge. Bayesian methods and implicit do that
/// themselves.
inline ModelOptions choose_method(const Data& data, ModelOptions wanted,
                                  const FitOptions& options) {
  if (!wanted.method) wanted.method = bayesian_default(data, wanted, options);
  if (!wanted.method) wanted.method = ranking_default(data, wanted);
  if (!wanted.method && !wanted.core && has_side_networks(data.schema().relations()))
    wanted.method = Method::als;
  const bool own = is_bayesian(wanted.method) || wanted.method == Method::implicit ||
                   wanted.method == Method::convex;
  return own ? wanted : with_defaults(wanted, data.schema());
}

/// Whether a relation's listed cells are few enough to have been picked, as films are to be rated.
inline bool holds_choices(const Factors& shape, int r, const Cells& cells) {
  const Relation& relation = shape.relation(r);
  const Index count = count_observed(cells);
  return relation.arity() == 2 && !relation.repeats_a_type() &&
         relation.unlisted == Unlisted::missing && count >= fewest_to_hold &&
         static_cast<double>(count) < all_cells(shape, r) / 2;
}

}  // namespace sca::relational::detail
