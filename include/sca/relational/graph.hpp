#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "sca/relational/detail/graph/search.hpp"
#include "sca/relational/query.hpp"

namespace sca::relational {

/// Known triples, and a model for all the others. Each relation on two types is a predicate.
/// Any number of threads may query it at once.
class Graph {
 public:
  /// With no model, a triple that is not listed is false.
  explicit Graph(const Data& known) { list(known, nullptr); }

  /// The model must outlive the graph, and not be refitted.
  Graph(const Model& model, const Data& known) : predicted_(std::in_place, model, terms_) {
    note_tensors(model.schema());
    list(known, &model.schema());
  }
  Graph(Model&&, const Data&) = delete;

  /// Exactly the most probable answers. Each has the product of its distinct triples'
  /// probabilities.
  Answers answer(const GraphQuery& query, const AnswerOptions& options = {}) const {
    const std::size_t limit =
        std::min(query.limit.value_or(no_limit), query.ask ? std::size_t{1} : no_limit);
    const double floor = options.min_probability.value_or(query.limit || query.ask ? 0 : 0.5);
    detail::require(floor >= 0 && floor <= 1, "min-probability is ", floor,
                    ", but must be from 0 to 1");
    Answers answers;
    detail::JoinPlan plan = plan_of(query, answers.unknown);
    if (!answers.unknown.empty()) return answers;
    if (predicted_ && floor < 1) {
      for (const auto& pattern : plan.patterns) predicted_->check(plan.slots[pattern[1]]);
    }

    detail::BestRows best(limit + std::min(query.offset, no_limit - limit), query.distinct);
    if (options.only_new) {
      detail::BestRows known(no_limit, true);
      detail::JoinSearch(plan, listed_, known, options.max_steps).find_known();
      for (const auto& [negated, row] : known.rows()) best.exclude(row);
    }
    detail::JoinSearch search(std::move(plan), listed_, best, options.max_steps);
    search.find_known();
    if (floor < 1 && (predicted_ || lists_fractions_)) {
      search.find_uncertain(predicted_ ? &*predicted_ : nullptr, floor);
    }
    answers.rows.reserve(best.rows().size());
    for (const auto& [negated, row] :
         best.rows() | std::views::drop(std::min(query.offset, best.rows().size()))) {
      answers.rows.push_back({{}, -negated, negated == -1});
      for (const std::int32_t term : row) answers.rows.back().terms.push_back(terms_[term]);
    }
    answers.holds = !answers.rows.empty() &&
                    answers.rows[0].probability >= options.min_probability.value_or(0.5);
    return answers;
  }

 private:
  static constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();

  void note_tensors(const Schema& schema) {
    for (int r = 0; r < schema.relation_names().size(); ++r) {
      if (schema.relations()[r].arity() != 2) tensors_.add(schema.relation_names()[r]);
    }
  }

  void list(const Data& known, const Schema* fitted) {
    const Schema& schema = known.schema();
    note_tensors(schema);
    std::vector<std::vector<std::int32_t>> terms_of(schema.type_names().size());
    for (int type = 0; type < schema.type_names().size(); ++type) {
      for (const std::string& id : schema.ids(type)) terms_of[type].push_back(terms_.add(id));
    }
    std::vector<detail::Fact> facts;
    for (int r = 0; r < schema.relation_names().size(); ++r) {
      const std::string& name = schema.relation_names()[r];
      const Relation& relation = schema.relations()[r];
      if (relation.arity() != 2) continue;
      const std::int32_t predicate = terms_.add(name);
      const Cells cells = detail::merged(detail::observed(known.cells()[r]));
      // A reader only guesses the loss, so the model's comes first.
      const auto same = fitted ? fitted->relation_names().find(name) : std::nullopt;
      const bool probabilities =
          same ? fitted->relations()[*same].loss == Loss::bernoulli
               : std::ranges::all_of(cells.values, [](float y) { return y >= 0 && y <= 1; });
      for (Index e = 0; e < cells.size(); ++e) {
        const float value = cells.values[e];
        const bool fraction = probabilities && value > 0 && value < 1;
        lists_fractions_ = lists_fractions_ || fraction;
        facts.push_back({{terms_of[relation.types[0]][cells[e][0]], predicate,
                          terms_of[relation.types[1]][cells[e][1]]},
                         fraction ? value : static_cast<float>(value > 0)});
      }
    }
    listed_ = detail::ListedTriples(facts);
  }

  detail::JoinPlan plan_of(const GraphQuery& query, std::vector<std::string>& unknown) const {
    detail::require(query.patterns.size() <= GraphQuery::max_patterns, "the query has ",
                    query.patterns.size(), " patterns, but the limit is ",
                    GraphQuery::max_patterns);
    detail::JoinPlan plan;
    std::vector<Term> named;
    const auto slot_of = [&](const Term& term) {
      return static_cast<int>(std::ranges::find(named, term) - named.begin());
    };
    for (const TriplePattern& pattern : query.patterns) {
      detail::require(pattern[1].variable || !tensors_.find(pattern[1].text), '"', pattern[1].text,
                      "\" relates more than two types, so it is no predicate");
      for (const Term& term : pattern) {
        if (slot_of(term) < std::ssize(named)) continue;
        named.push_back(term);
        const auto found = term.variable ? detail::any_term : terms_.find(term.text);
        if (!found) unknown.push_back(term.text);
        plan.slots.push_back(found.value_or(detail::any_term));
      }
      plan.patterns.push_back({slot_of(pattern[0]), slot_of(pattern[1]), slot_of(pattern[2])});
    }
    for (const std::string& name : query.select) {
      plan.selected.push_back(slot_of({name, true}));
      detail::require(plan.selected.back() < std::ssize(named), '?', name,
                      " is selected, but is in no pattern");
    }
    const int in_patterns = static_cast<int>(named.size());
    const auto side = [&](const Term& term) {
      const int slot = slot_of(term);
      detail::require(!term.variable || slot < in_patterns, '?', term.text,
                      " is in a FILTER, but in no pattern");
      if (slot < std::ssize(named)) return slot;
      named.push_back(term);
      // A term that the graph lacks equals only itself.
      plan.slots.push_back(terms_.find(term.text).value_or(terms_.size() + slot));
      return slot;
    };
    for (const auto& [left, right, equal] : query.filters)
      plan.filters.push_back({side(left), side(right), equal});
    return plan;
  }

  Names terms_;
  Names tensors_;
  std::optional<detail::PredictedTriples> predicted_;
  detail::ListedTriples listed_;
  bool lists_fractions_ = false;
};

}  // namespace sca::relational
