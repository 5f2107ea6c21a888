#pragma once

#include <algorithm>
#include <cmath>
#include <compare>
#include <functional>
#include <utility>
#include <vector>

#include "sca/relational/detail/scoring/rankings.hpp"

namespace sca::relational::detail {

/// At most `most` of the questions, evenly spaced.
inline std::vector<Question> thinned(const std::vector<Question>& questions, Index most) {
  const Index count = std::min(most, std::ssize(questions));
  std::vector<Question> some;
  some.reserve(count);
  for (Index k = 0; k < count; ++k) some.push_back(questions[k * std::ssize(questions) / count]);
  return some;
}

/// Links set aside to judge rankings by. Training takes them for unlisted cells, as it does the
/// links that the data lack, so that a model has no easier task here than in use.
class HeldLinks {
 public:
  /// `cells` and `held` are merged.
  HeldLinks(const std::vector<Cells>& cells, std::vector<Cells> held)
      : held_(std::move(held)),
        training_(without(cells, held_)),
        answers_(held_),
        listed_(training_) {}

  const std::vector<Cells>& held() const { return held_; }
  const std::vector<Cells>& training() const { return training_; }

  /// The distinct questions that held links answer, in the modes that are `wanted`.
  std::vector<Question> questions(const std::function<bool(int r, int mode)>& wanted) const {
    std::vector<Question> all;
    for (int r = 0; r < std::ssize(held_); ++r) {
      for (int mode = 0; mode < held_[r].arity; ++mode) {
        for (Index e = 0; e < held_[r].size() && wanted(r, mode); ++e)
          all.emplace_back(r, mode, held_[r], e);
      }
    }
    std::sort(all.begin(), all.end());
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
  }

  /// Calls visit(k, answers, rivals) on any thread, with the scores of question k's held answers,
  /// best first, and those of all entities, of which the answers and listed cells are left_out.
  void for_each(
      const Factors& factors, Questions questions, int threads,
      const std::function<void(Index, const std::vector<float>&, ScoreRow)>& visit) const {
    const auto score = [&](Questions some) { return all_scores(factors, some); };
    for_each_ranking(factors, questions, threads, score, [&](Index k, ScoreRow scores) {
      std::vector<float> answers;
      answers_.for_each_answer(questions[k], [&](std::int32_t entity, float, float) {
        answers.push_back(std::exchange(scores[entity], left_out));
      });
      listed_.for_each_answer(
          questions[k], [&](std::int32_t entity, float, float) { scores[entity] = left_out; });
      std::ranges::sort(answers, std::greater());
      visit(k, answers, scores);
    });
  }

  double mean_reciprocal_rank(const Factors& factors, Questions questions, int threads) const {
    Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(std::ssize(questions)), counts = sums;
    for_each(factors, questions, threads,
             [&](Index k, const auto& answers, const ScoreRow& rivals) {
               for (const float score : answers) sums[k] += 1 / place_among(rivals, score);
               counts[k] = static_cast<double>(answers.size());
             });
    return sums.sum() / counts.sum();
  }

  /// The mean normalised discounted cumulative gain, of whole rankings: a cut would add noise.
  double ndcg(const Factors& factors, Questions questions, int threads) const {
    Eigen::ArrayXd gains(std::ssize(questions));
    for_each(factors, questions, threads,
             [&](Index k, const auto& answers, const ScoreRow& rivals) {
               double found = 0, best = 0;
               for (double above = 0; const float score : answers) {
                 found += 1 / std::log2(1 + above + place_among(rivals, score));
                 best += 1 / std::log2(2 + above++);
               }
               gains[k] = found / best;
             });
    return gains.mean();
  }

  /// Whether held links stand above other cells by more than three standard errors.
  bool beats_chance(const Factors& factors, Questions questions, int threads) const {
    Eigen::ArrayXd leads(std::ssize(questions));
    for_each(factors, questions, threads,
             [&](Index k, const auto& answers, const ScoreRow& rivals) {
               const auto count = static_cast<double>((rivals > left_out).count());
               leads[k] = 0;
               for (const float score : answers)
                 leads[k] += 0.5 - (place_among(rivals, score) - 0.5) / (count + 1);
             });
    return leads.sum() > 3 * std::sqrt(leads.square().sum());
  }

 private:
  static std::vector<Cells> without(const std::vector<Cells>& cells,
                                    const std::vector<Cells>& held) {
    std::vector<Cells> result;
    for (std::size_t r = 0; r < cells.size(); ++r) {
      Cells& rest = result.emplace_back(cells[r].arity);
      for (Index e = 0, next = 0; e < cells[r].size(); ++e) {
        const auto order = [&] {
          return std::lexicographical_compare_three_way(held[r][next], held[r][next + 1],
                                                        cells[r][e], cells[r][e + 1]);
        };
        while (next < held[r].size() && std::is_lt(order())) ++next;
        if (next == held[r].size() || std::is_gt(order())) rest.add(cells[r], e);
      }
    }
    return result;
  }

  std::vector<Cells> held_, training_;
  KnownCells answers_, listed_;
};

}  // namespace sca::relational::detail
