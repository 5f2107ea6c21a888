#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "sca/data/spreads.hpp"
#include "sca/explain/explainer.hpp"

namespace sca::detail {

/// What one component does on some similar pairs.
struct Profile {
  struct Match {
    Edge pair;
    Explainer::Terms terms;
  };

  double share = 0;
  std::vector<Match> matches{};  ///< Pairs that it leads.
  Eigen::VectorXd evidence{};    ///< Each field's share of its evidence on those.
};

struct Profiles {
  static constexpr Index enough_pairs = 2000;

  std::vector<Profile> components;

  /// Whether the usual pair's leading component accounts for under half of it. The profiles are
  /// then merged into one.
  bool averaged = false;

  Profiles(const Explainer& explainer, const ItemView& items, const Pairs& pairs)
      : components(explainer.parts().size()) {
    check_rows(pairs, items.rows());
    std::vector<Edge> edges;
    std::vector<double> weights;
    double total = 0;
    for (const Index at : Random(0).permutation(pairs.size())) {
      if (!pairs[at].similar || pairs[at].weight == 0 || std::ssize(edges) == enough_pairs)
        continue;
      edges.push_back({pairs[at].first, pairs[at].second});
      total += weights.emplace_back(pairs[at].weight);
    }
    require(!edges.empty(), "sentences describe similar pairs, so give at least one");

    std::vector<Led> all;
    double lead = 0;
    explainer.for_each_in_order(items, edges, [&](const Explainer::Comparison& pair) {
      const Reasons reasons = explainer.infer(pair);
      const double weight = weights[all.size()] / total;
      for (const auto& part : reasons.components)
        components[part.component].share += weight * part.share;
      lead += weight * reasons.components[0].share;
      const Index k = reasons.components[0].component;
      all.push_back({k, reasons.log_odds, {edges[all.size()], pair.terms[k]}});
    });
    for (Index k = 0; k < std::ssize(components); ++k) weigh_fields(explainer, all, k);
    keep_best(std::move(all));
    averaged = lead < 0.5;
    if (averaged) merge();
  }

 private:
  struct Led {
    Index leader;
    double log_odds;
    Profile::Match match;
  };

  /// A pair that the model misses, or that has the wrong label, shows nothing of a component. So
  /// those below even odds are left out, but never the better half.
  void keep_best(std::vector<Led> all) {
    std::ranges::stable_sort(all, std::greater(), &Led::log_odds);
    const double least = std::min(all[all.size() / 2].log_odds, 0.0);
    for (Led& led : all) {
      std::vector<Profile::Match>& matches = components[led.leader].matches;
      if (led.log_odds >= least || matches.empty()) matches.push_back(std::move(led.match));
    }
  }

  /// This takes all the pairs, as the best would agree even in a field that is only noise. Past
  /// what would silence the component by itself, more evidence in a field tells nothing more.
  void weigh_fields(const Explainer& explainer, const std::vector<Led>& all, Index k) {
    const auto count = static_cast<double>(std::ranges::count(all, k, &Led::leader));
    Eigen::VectorXd& evidence = components[k].evidence;
    evidence = explainer.usual().col(k) * std::min(count, 1.0);
    std::vector<double> distances;
    for (const Led& led : all) {
      if (led.leader != k) continue;
      double& distance = distances.emplace_back();
      for (const auto& [field, part] : led.match.terms) {
        evidence[field] -= part / count;
        distance += part;
      }
    }
    // Near a distance of 0 the log-odds fall steeply, so a small part can decide.
    constexpr double decisive_log_odds = 8;
    const double near = std::max(median(std::move(distances)), 0.0);
    const double typical = explainer.log_odds_at(k, Lanes<double>::Constant(near))[0];
    for (Index begin = 0; begin < evidence.size(); begin += lane_count) {
      const Index size = std::min<Index>(lane_count, evidence.size() - begin);
      Lanes<double> apart = Lanes<double>::Constant(near);
      for (Index i = 0; i < size; ++i) apart[i] += std::max(evidence[begin + i], 0.0);
      const Lanes<double> lowered = explainer.log_odds_at(k, apart);
      for (Index i = 0; i < size; ++i) {
        evidence[begin + i] = std::tanh(std::max(typical - lowered[i], 0.0) / decisive_log_odds);
      }
    }
    evidence /= evidence.sum() + 1e-300;
  }

  void merge() {
    Profile whole{1, {}, Eigen::VectorXd::Zero(components[0].evidence.size())};
    for (Profile& part : components) {
      whole.matches.append_range(part.matches);
      whole.evidence += part.share * part.evidence;
    }
    whole.evidence /= whole.evidence.sum() + 1e-300;
    components = {std::move(whole)};
  }
};

}  // namespace sca::detail
