#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "sca/training/objective/penalties.hpp"
#include "sca/training/starts.hpp"

// Changes to a model's components, and to the features that they use.
namespace sca::detail {

/// The model of the listed components, which may repeat.
inline Parameters select_components(const Parameters& from, const std::vector<Index>& kept) {
  const auto select = [&]<class Dense>(Dense& rows) {
    const Index each = rows.rows() / from.components();
    Dense chosen(each * std::ssize(kept), rows.cols());
    for (Index j = 0; j < rows.cols(); ++j) {
      for (Index i = 0; i < chosen.rows(); ++i)
        chosen(i, j) = rows(kept[i / each] * each + i % each, j);
    }
    rows = std::move(chosen);
  };
  Parameters to = from;
  for (Eigen::MatrixXd* rows : {&to.factors, &to.gate_weights, &to.view_weights}) select(*rows);
  for (Eigen::VectorXd* rows : {&to.biases, &to.reliabilities, &to.gate_offsets}) select(*rows);
  return to;
}

/// The positions of `values`, from the greatest down.
inline std::vector<Index> descending(const Eigen::VectorXd& values) {
  std::vector<Index> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](Index a, Index b) {
    return values[a] != values[b] ? values[a] > values[b] : a < b;
  });
  return order;
}

/// Adds a copy of component `busy`, and pushes the two apart.
inline Parameters with_split_component(const Parameters& from, Index busy, Random& random) {
  constexpr double spread = 0.5;
  std::vector<Index> kept(from.components());
  std::iota(kept.begin(), kept.end(), 0);
  kept.push_back(busy);
  Parameters to = select_components(from, kept);
  for (Index j = 0; j < from.features(); ++j) {
    const double push = std::exp(spread * random.normal());
    for (Index row = 0; row < to.rank(); ++row) {
      to.factors(busy * to.rank() + row, j) *= push;
      to.factors(from.components() * to.rank() + row, j) /= push;
    }
  }
  for (Index view = from.views.rows(); view < from.view_weights.cols(); ++view) {
    const double push = std::exp(spread * random.normal());
    to.view_weights(busy, view) *= push;
    to.view_weights(from.components(), view) /= push;
  }
  return to;
}

/// The components, the busiest first, less those that are dead and those that weigh the features as
/// a busier one does. `shares` are their Likelihood::own_shares.
inline std::vector<Index> distinct_components(const Parameters& parameters,
                                              const Eigen::VectorXd& shares) {
  constexpr double dead = 0.01;  // Of the busiest one's share.
  constexpr double same = 0.9;   // The cosine between two components' weights.
  Eigen::MatrixXd profiles = parameters.diagonals().transpose();
  for (Index k = 0; k < profiles.cols(); ++k) profiles.col(k).normalize();
  std::vector<Index> kept;
  for (const Index k : descending(shares)) {
    const auto repeats = [&](Index other) {
      return profiles.col(k).dot(profiles.col(other)) > same;
    };
    if (!kept.empty() && shares[k] < dead * shares[kept[0]]) break;
    if (std::ranges::none_of(kept, repeats)) kept.push_back(k);
  }
  return kept;
}

/// Full metrics of `rank` that begin as each component's weights for its leading features.
inline Parameters on_leading_features(const Parameters& from, Index rank) {
  constexpr double least_share = 0.01;  // Of the greatest, so that each can grow.
  const Eigen::MatrixXd weights = from.diagonals().transpose();
  Parameters to = from;
  to.diagonal = false;
  to.factors.setZero(from.components() * rank, from.features());
  for (Index k = 0; k < from.components(); ++k) {
    const std::vector<Index> order = descending(weights.col(k));
    for (Index row = 0; row < rank; ++row) {
      to.factors(k * rank + row, order[row]) =
          std::sqrt(std::max(weights(order[row], k), least_share * weights(order[0], k)));
    }
  }
  return to;
}

/// Gives each component more rows. They are faint but not zero, where they would stay.
inline Parameters with_rank(const Parameters& from, Index rank, Random& random) {
  constexpr double faint = 0.03;
  const double cell = faint * from.factors.norm() / std::sqrt(double(from.factors.size()));
  Parameters to = from;
  to.factors = cell * random.normal(from.components() * rank, from.features());
  for (Index k = 0; k < from.components(); ++k) to.factor(k).topRows(from.rank()) = from.factor(k);
  return to;
}

/// Drops from each component the features that weigh less than `share` of its greatest.
inline Parameters without_weak_features(Parameters parameters, double share) {
  Eigen::MatrixXd relative = parameters.diagonals();
  for (Index k = 0; k < relative.rows(); ++k)
    relative.row(k) /= relative.row(k).maxCoeff() + 1e-300;
  zero_columns(relative, share, parameters);
  return parameters;
}

/// Lets the log-odds level off, as if a tenth of the similar `pairs` had that label by mistake.
inline void add_floor(const Pairs& pairs, Parameters& parameters) {
  constexpr double mistaken = 0.1;
  parameters.calibration.floor = logit(mistaken * pairs.base_rate());
}

/// How many features the components use, summed over them.
inline Index features_in_use(const Parameters& parameters) {
  const Eigen::MatrixXd weights = parameters.diagonals();
  return std::ranges::count_if(cells_of(weights), [](double weight) { return weight > 0; });
}

}  // namespace sca::detail
