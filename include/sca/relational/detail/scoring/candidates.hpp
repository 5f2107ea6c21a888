#pragma once

#include <algorithm>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "sca/relational/detail/newcomers/admit.hpp"
#include "sca/relational/detail/scoring/rankings.hpp"

namespace sca::relational::detail {

/// What questions of one relation are ranked by. An unseen id is the newcomer `own` in the model's
/// factors, and `chosen` in those of its choices.
inline Dense ranking_scores(const Fitted& fitted, Questions questions,
                            const Newcomer* own = nullptr, const Newcomer* chosen = nullptr) {
  const int r = questions[0].r;
  if (&fitted.ranking(r) == &fitted.factors) return all_scores(fitted.factors, questions, own);
  Dense scores = all_scores(fitted.choices->factors, questions, chosen);
  // Choices score from about 0 to 1.
  constexpr float demotion = 2;
  if (const float bar = fitted.choices->preferences[r].bar; bar > Preference::no_bar) {
    scores.array() -=
        demotion * (all_scores(fitted.factors, questions, own).array() < bar).cast<float>();
  }
  return scores;
}

inline void for_each_ranking(const Fitted& fitted, Questions questions, int threads,
                             const std::function<void(Index, ScoreRow)>& visit) {
  for_each_ranking(
      fitted.factors, questions, threads,
      [&](Questions some) { return ranking_scores(fitted, some); }, visit);
}

/// Which entities may answer a question: not those that are known to, nor a literal out of place.
class Candidates {
 public:
  Candidates(const Schema& schema, const Data& known)
      : Candidates(schema, known, aligned(known, schema)) {}

  /// Takes time in step with these cells, and not with those that are known already.
  void add(const Schema& schema, const Data& known) {
    const std::vector<Cells> cells = aligned(known, schema);
    for (const auto& [entity, some] : new_cells(known, cells, schema)) {
      std::ranges::copy(some, std::back_inserter(newcomers_[entity]));
    }
    for (int r = 0; r < std::ssize(cells); ++r) {
      const Cells some = observed(cells[r]);
      for (Index e = 0; e < some.size(); ++e) {
        for (int mode = 0; mode < some.arity; ++mode)
          added_[{r, mode, some, e}].push_back(some[e][mode]);
      }
    }
  }

  /// The known cells of an entity that the model lacks.
  std::span<const NewCell> cells_of(int type, std::string_view id) const {
    const auto found = newcomers_.find({type, std::string(id)});
    return found == newcomers_.end() ? std::span<const NewCell>() : found->second;
  }

  /// `own` are the cells of the newcomer that the question names, if it names one.
  void leave_out(const Fitted& fitted, const Question& question, std::span<const NewCell> own,
                 ScoreRow scores) const {
    const auto& [r, mode, cell] = question;
    known_.for_each_answer(question,
                           [&](std::int32_t entity, float, float) { scores[entity] = left_out; });
    if (const auto found = added_.find(question); found != added_.end()) {
      for (const std::int32_t entity : found->second) scores[entity] = left_out;
    }
    for (const NewCell& listed : own) {
      const std::int32_t entity = listed.place.cell[mode];
      if (entity != unseen && Question(listed.place.r, mode, listed.place.cell) == question)
        scores[entity] = left_out;
    }
    const Relation& relation = fitted.factors.relation(r);
    const std::vector<bool>& literal = literals_[relation.types[mode]];
    if (!Readout::restricts(relation)) return;
    for (Index j = 0; j < std::ssize(literal); ++j) {
      if (!fitted.readouts[r].admits(mode, literal[j])) scores[j] = left_out;
    }
  }

  /// The filtered rank of each link in each of its modes.
  std::vector<double> rank(const Fitted& fitted, int r, const Cells& links, int threads) const {
    std::vector<double> ranks(links.positions.size(), std::numeric_limits<double>::infinity());
    std::map<Question, std::vector<Index>> places;
    for (Index k = 0; k < std::ssize(ranks); ++k) {
      if (links.positions[k] != unseen)
        places[{r, static_cast<int>(k % links.arity), links, k / links.arity}].push_back(k);
    }
    std::vector<Question> questions;
    questions.reserve(places.size());
    for (const auto& [question, some] : places) questions.push_back(question);
    for_each_ranking(fitted, questions, threads, [&](Index q, ScoreRow scores) {
      const Eigen::ArrayXf all = scores;
      leave_out(fitted, questions[q], {}, scores);
      for (const Index k : places.at(questions[q])) {
        const std::int32_t entity = links.positions[k];
        const float kept = std::exchange(scores[entity], left_out);
        ranks[k] = place_among(scores, all[entity]);
        scores[entity] = kept;
      }
    });
    return ranks;
  }

 private:
  Candidates(const Schema& schema, const Data& known, std::vector<Cells> cells)
      : newcomers_(new_cells(known, cells, schema)),
        known_(observed(std::move(cells))),
        literals_(schema.type_names().size()) {
    for (int type = 0; type < std::ssize(literals_); ++type) {
      if (std::ranges::none_of(schema.ids(type), is_literal)) continue;
      for (const std::string& id : schema.ids(type)) literals_[type].push_back(is_literal(id));
    }
  }

  NewCells newcomers_;
  KnownCells known_;
  std::map<Question, Positions> added_;
  std::vector<std::vector<bool>> literals_;  ///< By type and entity. Empty if the type has none.
};

}  // namespace sca::relational::detail
