#pragma once

#include <algorithm>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "sca/relational/detail/scoring/candidates.hpp"
#include "sca/relational/model.hpp"
#include "sca/relational/ranks.hpp"

namespace sca::relational {

/// Stands for the id that Ranker::top is to fill in.
inline constexpr std::nullopt_t open_id = std::nullopt;

/// The ids of a cell, of which one is `open_id`.
using OpenIds = std::vector<std::optional<std::string_view>>;

/// Its score is what it was ranked by, which for ratings is how likely it is to be picked.
struct Completion : Prediction {
  std::string id;
};

/// Ranks the entities that could complete a cell. Cells that `known` lists with a weight are left
/// out of every ranking, and an id that the model lacks is folded in from them when it is asked
/// for. As with a standard container, any number of threads may read one while none changes it.
class Ranker {
 public:
  /// The model must outlive this, and not be changed.
  explicit Ranker(const Model& model, const Data& known = {})
      : Ranker(std::shared_ptr<const Model>(std::shared_ptr<void>(), &model), known) {}

  /// These two keep the model alive.
  explicit Ranker(Model&& model, const Data& known = {})
      : Ranker(std::make_shared<const Model>(std::move(model)), known) {}
  explicit Ranker(std::shared_ptr<const Model> model, const Data& known = {})
      : model_(std::move(model)), candidates_(checked(model_).schema(), known) {}

  const Model& model() const { return *model_; }

  /// One more known cell.
  void add(std::string_view relation, const Ids& ids, double value = 1, double weight = 1) {
    const Schema& schema = model_->schema();
    const int r = schema.relation(relation);
    Data one;
    one.add_relation(relation, schema.types_of(r), schema.relations()[r]);
    one.add(relation, ids, value, weight);
    add(one);
  }

  void add(const Data& known) { candidates_.add(model_->schema(), known); }

  /// The best `count` for the one id that is `open_id`, best first. Ties go to the earlier entity.
  std::vector<Completion> top(std::string_view relation, const OpenIds& query, Index count) const {
    return std::move(top_of_each(relation, {&query, 1}, count, 1)[0]);
  }

  /// The same for many queries, several times as quickly.
  std::vector<std::vector<Completion>> top_of_each(std::string_view relation,
                                                   std::span<const OpenIds> queries, Index count,
                                                   int threads = 0) const {
    const int r = model_->schema().relation(relation);
    detail::require(count >= 0, "count is ", count, ", but must be 0 or more");
    std::vector<std::vector<Completion>> result(queries.size());
    std::vector<detail::Question> seen;
    std::vector<Index> places;
    std::vector<std::pair<Index, Asked>> fresh;
    for (Index k = 0; k < std::ssize(queries); ++k) {
      const Asked asked = ask(r, queries[k]);
      if (!asked.cells.empty() || (asked.type >= 0 && model_->fitted().ranks_by_choices(r))) {
        fresh.emplace_back(k, asked);
      } else {
        seen.push_back(asked.question);
        places.push_back(k);
      }
    }
    detail::for_each_ranking(model_->fitted(), seen, threads,
                             [&](Index k, const detail::ScoreRow& scores) {
                               result[places[k]] = best({seen[k]}, scores, count, nullptr);
                             });
    detail::parallel_for(std::ssize(fresh), threads, [&](Index k) {
      result[fresh[k].first] = best_for_newcomer(fresh[k].second, count);
    });
    return result;
  }

  /// The filtered rank of each link of `test`, in each of its modes. An unseen id is never found.
  Ranks rank(const Data& test, int threads = 0) const {
    const std::vector<Cells> cells = detail::aligned(test, model_->schema());
    Ranks result;
    for (int r = 0; r < std::ssize(cells); ++r) {
      const std::vector<double> some =
          candidates_.rank(model_->fitted(), r, detail::links_among(cells[r]), threads);
      result.ranks.insert(result.ranks.end(), some.begin(), some.end());
    }
    detail::require(!result.ranks.empty(), "there are no links to rank");
    return result;
  }

 private:
  struct Asked {
    detail::Question question;
    int type = -1;  ///< Of the one id that the model lacks, whose known cells these are.
    std::span<const detail::NewCell> cells{};
  };

  static const Model& checked(const std::shared_ptr<const Model>& model) {
    detail::require(model != nullptr, "the ranker's model is null");
    return *model;
  }

  Asked ask(int r, const OpenIds& query) const {
    const Schema& schema = model_->schema();
    detail::require(std::count(query.begin(), query.end(), open_id) == 1,
                    "a query must leave exactly one id open");
    const auto mode =
        static_cast<int>(std::find(query.begin(), query.end(), open_id) - query.begin());
    Ids ids;
    for (const auto& id : query) ids.push_back(id.value_or(""));
    detail::Positions cell = schema.locate(r, ids);
    cell[mode] = 0;
    Asked asked{{r, mode, cell}};
    if (const int fresh = detail::only_unseen(cell); fresh >= 0) {
      asked.type = schema.relations()[r].types[fresh];
      asked.cells = candidates_.cells_of(asked.type, ids[fresh]);
    }
    return asked;
  }

  std::vector<Completion> best_for_newcomer(const Asked& asked, Index count) const {
    const detail::Fitted& fitted = model_->fitted();
    const auto fold_in = [&](bool choices) -> detail::Newcomer {
      if (!asked.cells.empty())
        return detail::fold_in<void>(fitted, choices, asked.type, asked.cells);
      if (choices || !fitted.has_choice_factors())
        return {asked.type, fitted.choices->typical.row(asked.type)};
      return {asked.type, detail::Dense::Zero(1, fitted.factors.width())};
    };
    const detail::Newcomer own = fold_in(false),
                           chosen = fitted.has_choice_factors() ? fold_in(true) : own;
    detail::Dense scores = detail::ranking_scores(fitted, {&asked.question, 1}, &own, &chosen);
    return best(asked, {scores.data(), scores.size()}, count, &own);
  }

  std::vector<Completion> best(const Asked& asked, detail::ScoreRow scores, Index count,
                               const detail::Newcomer* newcomer) const {
    const Schema& schema = model_->schema();
    auto [r, mode, cell] = asked.question;
    candidates_.leave_out(model_->fitted(), asked.question, asked.cells, scores);
    Cells found{schema.relations()[r].arity()};
    for (const std::int32_t entity : detail::best_of(scores, count)) {
      cell[mode] = entity;
      found.add(cell.data(), 0, 1);
    }
    const Names& names = schema.ids(schema.relations()[r].types[mode]);
    std::vector<Completion> result;
    for (Prediction prediction : model_->predict(r, found, newcomer)) {
      const std::int32_t entity = found[std::ssize(result)][mode];
      prediction.score = scores[entity];
      prediction.unseen = prediction.unseen || (newcomer && asked.cells.empty());
      result.push_back({prediction, names[entity]});
    }
    return result;
  }

  std::shared_ptr<const Model> model_;
  detail::Candidates candidates_;
};

}  // namespace sca::relational
