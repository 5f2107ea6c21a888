#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "sca/explain/explainer.hpp"
#include "sca/tasks/pca.hpp"

namespace sca::io::detail {

/// Some items on a plane, as one component sees them.
struct ItemMap {
  std::vector<Index> rows{};
  Eigen::MatrixXd places{};  ///< A row for each, from 0 to 1.
};

/// Classical scaling from the distances to a few landmarks, as views give no coordinates. It shows
/// the items of the `matches`, and for a component that has no gate, others too.
inline ItemMap map_items(const Explainer& explainer, const ItemView& items, Index component,
                         const std::vector<Edge>& matches) {
  constexpr Index most_items = 240;
  constexpr Index most_landmarks = 24;
  ItemMap map;
  const auto add = [&](Index row) {
    if (std::ssize(map.rows) < most_items && !std::ranges::contains(map.rows, row))
      map.rows.push_back(row);
  };
  for (const auto [first, second] : matches) {
    add(first);
    add(second);
  }
  for (const Index row :
       Random(0).permutation(explainer.parts()[component].gate ? 0 : items.rows()))
    add(row);
  const Index count = std::ssize(map.rows);
  if (count < 3) return {};

  const Index landmarks = std::min(count, most_landmarks);
  std::vector<Edge> pairs;
  for (Index at = 0; at < count * landmarks; ++at) {
    pairs.push_back(
        sca::detail::edge_of(map.rows[at % count], map.rows[at / count * count / landmarks]));
  }
  Eigen::MatrixXd distances = Eigen::MatrixXd::Zero(count, landmarks);
  explainer.for_each_pair(items, items, pairs, [&](Index at, const Explainer::Comparison& pair) {
    for (const auto& [field, part] : pair.terms[component]) distances(at) += part;
  });
  // One far item must not squeeze the rest into a corner.
  const double far =
      3 * sca::detail::median({distances.data(), distances.data() + distances.size()});
  for (Index row = 0; row < count; ++row) {
    if (far > 0) distances.row(row) = distances.row(row).cwiseMin(far);
    distances.row(row).array() -= distances.row(row).mean();
  }
  map.places = Pca(distances, 2).transform(distances);
  for (auto axis : map.places.colwise()) {
    const double low = axis.minCoeff();
    const double span = axis.maxCoeff() - low;
    for (double& place : axis) place = span > 0 ? (place - low) / span : 0.5;
  }
  return map;
}

}  // namespace sca::io::detail
