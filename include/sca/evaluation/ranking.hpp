#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include "sca/data/comparisons.hpp"
#include "sca/data/graded_pairs.hpp"
#include "sca/support/logistic.hpp"
#include "sca/support/smallest.hpp"

// Measures of an order, for evidence other than labelled pairs.
namespace sca {
namespace detail {

/// Ranks from 0, where ties share their mean.
inline std::vector<double> mean_ranks(std::span<const double> values) {
  std::vector<Index> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](Index a, Index b) { return values[a] < values[b]; });
  std::vector<double> ranks(values.size());
  for (Index begin = 0, end = 0; begin < std::ssize(order); begin = end) {
    while (end < std::ssize(order) && !(values[order[begin]] < values[order[end]])) ++end;
    for (Index i = begin; i < end; ++i) ranks[order[i]] = static_cast<double>(begin + end - 1) / 2;
  }
  return ranks;
}

/// Spearman's correlation. It is 0 if either side is constant.
inline double rank_correlation(std::span<const double> first, std::span<const double> second) {
  detail::require(first.size() == second.size(), "there are ", first.size(), " scores for ",
                  second.size(), " ratings");
  const std::vector<double> a = detail::mean_ranks(first);
  const std::vector<double> b = detail::mean_ranks(second);
  const double mean = (static_cast<double>(a.size()) - 1) / 2;
  double ab = 0;
  double aa = 0;
  double bb = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    ab += (a[i] - mean) * (b[i] - mean);
    aa += (a[i] - mean) * (a[i] - mean);
    bb += (b[i] - mean) * (b[i] - mean);
  }
  return aa * bb > 0 ? ab / std::sqrt(aa * bb) : 0;
}

/// The weighted share of friends that score above all of their rivals, given the score of each of
/// lists.pairs(). A tie counts as a guess would.
inline double share_in_order(std::span<const double> scores, const Lists& lists) {
  const Pairs& pairs = lists.pairs();
  detail::require(std::ssize(scores) == pairs.size(), "there are ", scores.size(), " scores for ",
                  pairs.size(), " pairs");
  detail::require(pairs.weight(true) > 0, "there are no comparisons to evaluate");
  double right = 0;
  for (Index list = 0; list < lists.size(); ++list) {
    for (Index at = lists.start(list); at < lists.start(list + 1); ++at) {
      bool best = pairs[at].similar;
      double ties = 1;
      for (Index rival = lists.start(list); best && rival < lists.start(list + 1); ++rival) {
        best = pairs[rival].similar || scores[rival] <= scores[at];
        ties += !pairs[rival].similar && scores[rival] == scores[at];
      }
      if (best) right += pairs[at].weight / ties;
    }
  }
  return right / pairs.weight(true);
}

}  // namespace detail

/// Spearman's correlation between the ratings of pairs and their scores.
template <class Scores>
double rank_correlation(const Eigen::DenseBase<Scores>& scores, const GradedPairs& pairs) {
  const Eigen::VectorXd values = scores.derived().template cast<double>();
  std::vector<double> grades;
  for (const GradedPair& pair : pairs) grades.push_back(pair.grade);
  return detail::rank_correlation(detail::cells_of(values), grades);
}

/// The share of the votes that some scores agree with. They are those of
/// comparisons.lists().pairs().
template <class Scores>
double share_in_order(const Eigen::DenseBase<Scores>& scores, const Comparisons& comparisons) {
  const Eigen::VectorXd values = scores.derived().template cast<double>();
  return detail::share_in_order(detail::cells_of(values), comparisons.lists());
}

}  // namespace sca
