#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <utility>
#include <vector>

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
      result.push_back(mean_log_odds(all.first(std::min<std::size_t>(matches, all.size()))));
    }
    return result;
  }

 private:
  /// The log-odds of the mean probability. The keys are minus the log-odds, least first.
  static double mean_log_odds(std::span<const std::pair<double, std::int32_t>> keys) {
    constexpr double tail = 40;  // Past it, a probability or its complement equals the odds.
    if (keys.empty()) return -std::numeric_limits<double>::infinity();
    const double shift =
        std::max(keys.front().first - tail, 0.0) + std::min(keys.back().first + tail, 0.0);
    double similar = 0;
    double dissimilar = 0;
    for (const auto& [key, item] : keys) {
      const double odds_against = std::exp(std::min(key - shift, 2 * tail));
      similar += 1 / (1 + odds_against);
      dissimilar += odds_against / (1 + odds_against);
    }
    return std::log(similar / dissimilar) - shift;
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
