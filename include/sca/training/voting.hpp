#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "sca/support/logistic.hpp"
#include "sca/support/smallest.hpp"
#include "sca/training/scan.hpp"

namespace sca::detail {

/// The paper's equation 10 for one query: each class's score is the mean probability of its best
/// few matches. Scores are log-odds, which tie at neither end.
class ClassVote {
 public:
  ClassVote(Index classes, int most_matches) : best_(classes, Smallest<double>(most_matches)) {}

  void offer(int label, double log_odds, Index item) { best_[label].offer(-log_odds, item); }

  /// A class that had no offer gets minus infinity.
  std::vector<double> scores(int matches) {
    std::vector<double> result;
    result.reserve(best_.size());
    for (Smallest<double>& best : best_) {
      const auto all = std::span(best.sorted());
      const auto some = all.first(std::min<std::size_t>(matches, all.size()));
      result.push_back(log_sum(some, -1) - (some.empty() ? 0 : log_sum(some, 1)));
    }
    return result;
  }

 private:
  /// The logarithm of the sum of sigmoid(sign * value).
  static double log_sum(std::span<const std::pair<double, std::int32_t>> values, double sign) {
    double sum = -std::numeric_limits<double>::infinity();
    for (const auto& value : values) {
      const double term = -softplus(-sign * value.first);
      sum = std::max(sum, term) + softplus(-std::abs(sum - term));
    }
    return sum;
  }

  std::vector<Smallest<double>> best_;
};

/// The numbers of matches that are worth trying on the classes of `pool`. More than the usual class
/// has would count against the larger classes, whose last matches are far.
inline std::vector<int> plausible_matches(const std::vector<int>& classes, const Rows& pool) {
  std::vector<int> sizes(std::ranges::max(classes) + 1);
  for (const Index row : pool) ++sizes[classes[row]];
  std::erase(sizes, 0);
  std::sort(sizes.begin(), sizes.end());
  const int usual = sizes[sizes.size() / 2];
  std::vector<int> counts{std::min(3, usual)};
  for (const int count : {9, 27}) {
    if (2 * count <= usual) counts.push_back(count);
  }
  return counts;
}

struct Voting {
  int matches;
  std::vector<bool> right;  ///< For each query.
};

/// Classifies `queries` among `pool`, each without itself, by each of the `counts` of matches.
/// Noisy classes need many. It takes the first, unless a later one is clearly right more often.
inline Voting best_voting(const Scan& scan, const Rows& queries, const Rows& pool,
                          const std::vector<int>& classes, const std::vector<int>& counts,
                          int threads) {
  const Index kinds = std::ranges::max(classes) + 1;
  std::vector<std::vector<int>> answers(counts.size(), std::vector<int>(queries.size()));
  const auto classify = [&](Index at, std::span<const float> log_odds) {
    ClassVote vote(kinds, counts.back());
    for (Index i = 0; i < std::ssize(pool); ++i) {
      if (pool[i] != queries[at]) vote.offer(classes[pool[i]], log_odds[i], i);
    }
    for (std::size_t rule = 0; rule < counts.size(); ++rule) {
      const std::vector<double> scores = vote.scores(counts[rule]);
      answers[rule][at] = static_cast<int>(std::ranges::max_element(scores) - scores.begin());
    }
  };
  for_each_anchor(scan, std::ssize(queries), std::ssize(pool), threads, classify);

  Voting best{};
  for (std::size_t rule = 0; rule < counts.size(); ++rule) {
    Voting next{counts[rule], {}};
    double gained = 0;
    double changed = 0;
    for (std::size_t at = 0; at < queries.size(); ++at) {
      next.right.push_back(answers[rule][at] == classes[queries[at]]);
      if (rule == 0 || next.right[at] == best.right[at]) continue;
      gained += next.right[at] ? 1 : -1;
      ++changed;
    }
    if (rule == 0 || gained > std::sqrt(changed)) best = std::move(next);
  }
  return best;
}

}  // namespace sca::detail
