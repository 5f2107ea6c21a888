#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "sca/runtime_model.hpp"

namespace sca::io::detail {

/// A pair with all its labels. A rated pair has both.
struct Case {
  Edge pair;
  double truth = 0;  ///< The share of its weight that says "similar".
  double probability = 0;
  Index leader = 0;
  double lead = 0;  ///< How much more strongly its leading component fires than any other.
};

/// A sample of the pairs, in random order, with what the model makes of each.
inline std::vector<Case> cases_of(const RuntimeModel& model, const ItemView& items,
                                  const Pairs& pairs) {
  constexpr Index enough = 40000;
  std::map<Edge, std::pair<double, double>> weights;
  for (const Pair& pair : sca::detail::thin(pairs, enough)) {
    if (pair.weight == 0 || pair.first == pair.second) continue;
    auto& [similar, all] = weights[sca::detail::unordered(pair.first, pair.second)];
    similar += pair.similar ? pair.weight : 0;
    all += pair.weight;
  }
  std::vector<Case> cases;
  cases.reserve(weights.size());
  for (const auto& [edge, weight] : weights) cases.push_back({edge, weight.first / weight.second});
  Random(0).shuffle(cases);
  std::vector<Edge> edges(cases.size());
  std::ranges::transform(cases, edges.begin(), &Case::pair);
  const Eigen::VectorXd log_odds = model.log_odds(items, edges);
  Eigen::MatrixXd strengths = model.signatures(items, edges);
  for (Index at = 0; at < std::ssize(cases); ++at) {
    Case& one = cases[at];
    one.probability = sca::detail::sigmoid(log_odds[at]);
    one.lead = strengths.row(at).maxCoeff(&one.leader);
    strengths(at, one.leader) = 0;
    one.lead -= strengths.row(at).maxCoeff();
  }
  return cases;
}

/// The `count` cases whose merit is highest, and above 0. No item comes twice.
inline std::vector<Case> best_cases(std::vector<Case> cases, Index count,
                                    const std::function<double(const Case&)>& merit) {
  std::erase_if(cases, [&](const Case& one) { return !(merit(one) > 0); });
  std::ranges::stable_sort(cases, std::greater(), merit);
  std::vector<Case> best;
  std::set<Index> used;
  for (const Case& one : cases) {
    if (std::ssize(best) == count || used.contains(one.pair.first) ||
        used.contains(one.pair.second))
      continue;
    used.insert({one.pair.first, one.pair.second});
    best.push_back(one);
  }
  return best;
}

}  // namespace sca::io::detail
