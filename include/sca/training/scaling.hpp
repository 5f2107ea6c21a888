#pragma once

#include <limits>
#include <vector>

#include "sca/data/coordinates.hpp"
#include "sca/data/split.hpp"
#include "sca/data/tfidf.hpp"
#include "sca/evaluation/evaluation.hpp"

namespace sca::detail {

/// Whether the items look like counts or proportions: none negative, and either mostly zero or in
/// rows of one sum.
inline bool looks_like_counts(const ItemView& items) {
  bool negative = false;
  Index filled = 0;
  double least = std::numeric_limits<double>::infinity();
  double most = 0;
  for_each_row(items, [&](Index, const ItemView::Row& cells) {
    double sum = 0;
    for (const auto& cell : cells) {
      negative = negative || cell.value < 0;
      sum += cell.value;
    }
    filled += std::ssize(cells);
    least = std::min(least, sum);
    most = std::max(most, sum);
  });
  return !negative && (2 * filled < items.rows() * items.cols() || most < 1.001 * least);
}

/// Whether the columns could share one unit, as their spreads are not far apart.
inline bool could_share_a_unit(const Coordinates& standardized) {
  double least = std::numeric_limits<double>::infinity();
  for (const Index column : standardized.columns)
    least = std::min(least, standardized.unit[column]);
  return standardized.size() >= 16 && standardized.unit.maxCoeff() < 30 * least;
}

/// How well plain distance in these coordinates orders the pairs.
inline double plain_auc(const ItemView& items, const Coordinates& coordinates, const Pairs& pairs) {
  Eigen::VectorXd weights = Eigen::VectorXd::Zero(items.cols());
  for (const Index column : coordinates.columns) weights[column] = 1 / coordinates.unit[column];
  Eigen::VectorXd difference = Eigen::VectorXd::Zero(items.cols());
  Eigen::VectorXd scores = Eigen::VectorXd::Zero(pairs.size());
  ItemView::Row u;
  ItemView::Row v;
  for (Index i = 0; i < pairs.size(); ++i) {
    items.read(pairs[i].first, u);
    items.read(pairs[i].second, v);
    for (const auto& [column, value] : u) difference[column] = value;
    for (const auto& [column, value] : v) difference[column] -= value;
    for (const ItemView::Row* row : {&u, &v}) {
      for (const auto& cell : *row) {
        const double scaled = std::exchange(difference[cell.column], 0) * weights[cell.column];
        scores[i] -= scaled * scaled;
      }
    }
  }
  return Evaluation(scores, pairs).auc();
}

/// Standardising, unless another scaling suits the items and clearly orders the pairs better.
inline Scaling choose_scaling(const ItemView& items, const Pairs& pairs) {
  const auto standardized = training_coordinates<double>(items, Scaling::standardize);
  const bool counts = looks_like_counts(items) && standardized.size() >= 16;
  const bool one_unit = could_share_a_unit(standardized);
  const Pairs sample = thin(pairs, 4000);
  if ((!counts && !one_unit) || sample.size() < 200 || !sample.has_both_labels()) {
    return Scaling::standardize;
  }

  Scaling best = Scaling::standardize;
  double needed = plain_auc(items, standardized, sample) + 0.01;
  for (const Scaling scaling : {Scaling::common, Scaling::tfidf}) {
    if (!(scaling == Scaling::tfidf ? counts : one_unit)) continue;
    const TfIdf tfidf = scaling == Scaling::tfidf ? TfIdf::fit(items) : TfIdf();
    const ItemView scaled = tfidf(items);
    // With one unit for all columns, its size does not change the order.
    const Coordinates same(standardized.origin, Eigen::VectorXd::Ones(items.cols()));
    const double auc = plain_auc(scaled, same, sample);
    if (auc > needed) {
      best = scaling;
      needed = auc;
    }
  }
  return best;
}

}  // namespace sca::detail
