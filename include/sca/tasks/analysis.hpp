#pragma once

#include <limits>
#include <vector>

#include "sca/tasks/labels.hpp"

// What the components have learned: the paper's section 3.3.
namespace sca {

/// signatures(pair, component): how strongly that component finds the pair similar. It is the
/// local probability, times the reliability and any gates.
template <class MetricType, class Local, PairList List>
Eigen::MatrixXd signatures(const NoisyOr<MetricType, Local>& model, const ItemView& items,
                           const List& pairs, int threads = 0) {
  Eigen::MatrixXd result(pairs.size(), model.components().size());
  detail::score_pairs<MetricType, Local>(
      model, items, pairs, threads, [&](const auto& block, Index begin, Index count) {
        for (Index i = 0; i < count; ++i) {
          const double unshift = std::exp(-static_cast<double>(block.shift[i]));
          for (Index k = 0; k < block.size(); ++k)
            result(begin + i, k) = block[k].fires[i] * unshift;
        }
      });
  return result;
}

/// result(group, component): the mean signature of the pairs that lie within each of `groups`.
/// The paper's Figure 3(a). A group with no such pair gets zeros.
template <PairList List>
Eigen::MatrixXd mean_signatures(const Eigen::MatrixXd& signatures, const List& pairs,
                                const Labels& groups) {
  detail::require(signatures.rows() == std::ssize(pairs), "there are ", signatures.rows(),
                  " signatures for ", pairs.size(), " pairs");
  detail::check_rows(pairs, groups.size());
  Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(std::ssize(groups.names()), signatures.cols());
  Eigen::VectorXd counts = Eigen::VectorXd::Zero(sums.rows());
  for (Index i = 0; i < signatures.rows(); ++i) {
    const int group = groups.classes()[pairs[i].first];
    if (group < 0 || group != groups.classes()[pairs[i].second]) continue;
    sums.row(group) += signatures.row(i);
    ++counts[group];
  }
  return counts.cwiseMax(1).cwiseInverse().asDiagonal() * sums;
}

/// Each component's share of the similar pairs, by weight. The shares sum to 1.
template <class MetricType, class Local>
Eigen::VectorXd component_shares(const NoisyOr<MetricType, Local>& model, const ItemView& items,
                                 const Pairs& pairs, int threads = 0) {
  detail::check_rows(pairs, items.rows());
  Pairs similar;
  for (const Pair& pair : pairs) {
    if (pair.similar) similar.add(pair);
  }
  detail::require(similar.weight(true) > 0, "shares need at least one similar pair");
  Eigen::MatrixXd shares(similar.size(), model.components().size());
  detail::score_pairs<MetricType, Local>(
      model, items, similar, threads, [&](const auto& block, Index begin, Index count) {
        for (Index k = 0; k < block.size(); ++k) {
          const auto share = block.share(k);
          for (Index i = 0; i < count; ++i)
            shares(begin + i, k) = share[i] * similar[begin + i].weight;
        }
      });
  return shares.colwise().sum().transpose() / similar.weight(true);
}

struct FeatureImportance {
  Index feature = 0;
  double importance = 0;  ///< A share: over all the features of a component, they sum to 1.
};

/// For each component, its `count` most important features. A feature's importance is M's diagonal
/// times the feature's variance in `items`, so it does not depend on the unit.
template <class MetricType, class Local>
std::vector<std::vector<FeatureImportance>> top_features(const NoisyOr<MetricType, Local>& model,
                                                         const ItemView& items, Index count) {
  detail::require(count >= 1, "count is ", count, ", but must be 1 or more");
  model.encoder().check(items, model.features());
  const Eigen::VectorXd spread =
      detail::training_coordinates(model.encoder()(items), Scaling::standardize,
                                   std::numeric_limits<double>::max())
          .unit;
  std::vector<std::vector<FeatureImportance>> result;
  for (const auto& component : model.components()) {
    detail::Smallest<double> top(count);
    double total = 0;
    for (Index feature = 0; feature < model.features(); ++feature) {
      const double weight = component.weight_of(feature) * spread[feature] * spread[feature];
      total += weight;
      if (weight > 0) top.offer(-weight, feature);
    }
    result.emplace_back();
    for (const auto& [negated, feature] : top.sorted()) {
      result.back().push_back({feature, -negated / total});
    }
  }
  return result;
}

}  // namespace sca
