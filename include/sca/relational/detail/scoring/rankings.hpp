#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "sca/relational/detail/scoring/known_cells.hpp"
#include "sca/relational/detail/scoring/open_cells.hpp"
#include "sca/support/smallest.hpp"

// The scores of every entity that could answer a question, and their order.
namespace sca::relational::detail {

using Questions = std::span<const Question>;
using ScoreRow = Eigen::Map<Eigen::ArrayXf>;

/// The score of an entity that is not to be offered.
inline constexpr float left_out = -std::numeric_limits<float>::infinity();

inline int open_type(const Factors& factors, const Question& question) {
  return factors.relation(question.r).types[question.mode];
}

/// One row a question, and one column an entity. All questions ask for one type, so that one
/// product serves them whatever their relations.
SCA_ONCE inline Dense all_scores(const Factors& factors, Questions questions,
                                 const Newcomer* newcomer = nullptr) {
  const Dense& rows = factors.blocks[open_type(factors, questions[0])];
  const Index count = std::ssize(questions);
  Dense features(count, factors.width()), result(1, rows.rows());
  Eigen::ArrayXf offsets(count);
  for (Index i = 0; i < count; ++i) {
    const auto& [r, mode, cell] = questions[i];
    const OpenCells open(factors, r, mode,
                         {cell.begin(), cell.begin() + factors.relation(r).arity()}, newcomer);
    features.row(i) = open.features();
    offsets[i] = open.offset(0);
  }
  if (count > 1) {
    result = product(features, transposed(rows));
  } else {
    for (Index j = 0; j < rows.rows(); ++j)
      result(j) = dot(features.data(), row(rows, j), rows.cols());
  }
  for (Index i = 0; i < count; ++i) {
    const auto& [r, mode, cell] = questions[i];
    ScoreRow scores(row(result, i), result.cols());
    scores += offsets[i];
    if (factors.has_biases())
      scores += Eigen::ArrayXf::Map(factors.bias(r, mode).data(), scores.size());
    if (factors.loop(r) != 0 && cell[1 - mode] != unseen) scores[cell[1 - mode]] += factors.loop(r);
  }
  return result;
}

/// Calls visit(k, scores) on each question k, on any thread. `score` is like all_scores.
inline void for_each_ranking(const Factors& factors, Questions questions, int threads,
                             const std::function<Dense(Questions)>& score,
                             const std::function<void(Index, ScoreRow)>& visit) {
  // Enough questions to pay for packing the embeddings, while their scores fit in 128 MB.
  constexpr Index most_questions = 256, most_scores = Index{1} << 25;
  for (int type = 0; type < factors.types(); ++type) {
    std::vector<Question> some;
    std::vector<Index> numbers;
    for (Index k = 0; k < std::ssize(questions); ++k) {
      if (open_type(factors, questions[k]) != type) continue;
      some.push_back(questions[k]);
      numbers.push_back(k);
    }
    const Index at_once =
        std::clamp<Index>(most_scores / factors.blocks[type].rows(), 1, most_questions);
    parallel_ranges(std::ssize(some), at_once, threads, [&](Index begin, Index count) {
      Dense scores = score(Questions(some).subspan(begin, count));
      for (Index i = 0; i < count; ++i) visit(numbers[begin + i], {row(scores, i), scores.cols()});
    });
  }
}

/// The place from 1 that a score would take among its `rivals`. Ties share the mean of their
/// places.
SCA_KERNEL inline double place_among(ScoreRow rivals, float score) {
  std::int32_t halves = 0;
  const float* all = rivals.data();
  const Index count = rivals.size();
#ifdef _OPENMP
#pragma omp simd reduction(+ : halves)
#endif
  for (Index j = 0; j < count; ++j) halves += int{all[j] > score} + int{all[j] >= score};
  return 1 + halves / 2.0;
}

/// The entities of the `count` greatest scores, best first. Ties go to the earlier entity.
SCA_ONCE inline Positions best_of(ScoreRow scores, Index count) {
  Smallest<float> best(std::min(count, scores.size()));
  for (Index entity = 0; entity < scores.size(); ++entity) best.offer(-scores[entity], entity);
  Positions result;
  for (const auto& [negated, entity] : best.sorted()) result.push_back(entity);
  return result;
}

}  // namespace sca::relational::detail
