#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "sca/relational/detail/scoring/rivals.hpp"
#include "sca/relational/model.hpp"
#include "sca/relational/ranks.hpp"
#include "sca/support/smallest.hpp"

namespace sca::relational {

/// Stands for the id that Ranker::top is to fill in.
inline constexpr std::nullopt_t open_id = std::nullopt;

struct Completion : Prediction {
  std::string id;
};

/// Ranks the entities that could complete a cell. The model must outlive it, and not be refitted.
class Ranker {
 public:
  /// Cells that `known` lists with a weight are left out of every ranking.
  explicit Ranker(const Model& model, const Data& known = {})
      : model_(model), rivals_(known_cells(model, known)) {}
  explicit Ranker(Model&&, const Data& = {}) = delete;

  /// The best `count` for the one id that is `open_id`, best first. Ties go to the earlier entity.
  std::vector<Completion> top(std::string_view relation,
                              const std::vector<std::optional<std::string_view>>& query,
                              Index count) const {
    const Schema& schema = model_.schema();
    const int r = schema.relation(relation);
    detail::require(count >= 0, "count is ", count, ", but must be 0 or more");
    detail::require(std::count(query.begin(), query.end(), open_id) == 1,
                    "a query must leave exactly one id open");
    const auto mode =
        static_cast<int>(std::find(query.begin(), query.end(), open_id) - query.begin());
    Ids ids;
    for (const auto& id : query) ids.push_back(id.value_or(""));
    detail::Positions cell = schema.locate(r, ids);
    cell[mode] = detail::unseen;

    const detail::Dense scores = rivals_.scores(model_.factors(), r, mode, cell);
    detail::Smallest<float> best(std::min(count, scores.size()));
    for (Index entity = 0; entity < scores.size(); ++entity) best.offer(-scores(entity), entity);
    const Names& names = schema.ids(schema.relations()[r].types[mode]);
    Cells found{static_cast<int>(cell.size())};
    for (const auto& [negated, entity] : best.sorted()) {
      cell[mode] = static_cast<std::int32_t>(entity);
      found.add(cell.data(), 0, 1);
    }
    std::vector<Completion> result;
    for (const Prediction& prediction : model_.predict(r, found)) {
      result.push_back({prediction, names[found[std::ssize(result)][mode]]});
    }
    return result;
  }

  /// The filtered rank of each link of `test`, in each of its modes.
  Ranks rank(const Data& test, int threads = 0) const {
    std::vector<Cells> cells = detail::aligned(test, model_.schema());
    for (Cells& some : cells) some = detail::links_among(some);
    Ranks result = rivals_.rank(model_.factors(), cells, threads);
    detail::require(!result.ranks.empty(), "there are no links to rank");
    return result;
  }

 private:
  static std::vector<Cells> known_cells(const Model& model, const Data& known) {
    std::vector<Cells> cells = detail::aligned(known, model.schema());
    for (Cells& some : cells) some = detail::observed(some);
    return cells;
  }

  const Model& model_;
  detail::Rivals rivals_;
};

}  // namespace sca::relational
