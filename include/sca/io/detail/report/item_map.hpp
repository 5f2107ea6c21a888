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

/// Moves `places` so that each item lies by its nearest neighbours, as t-SNE does (van der Maaten
/// and Hinton, 2008). Most records are about equally far apart, which a projection could not show.
inline void gather_neighbours(const Eigen::MatrixXd& distances, Eigen::MatrixXd& places) {
  constexpr double neighbours = 6;
  constexpr int steps = 300;
  constexpr double momentum = 0.8;
  const Index count = distances.rows();
  Eigen::MatrixXd wanted = Eigen::MatrixXd::Zero(count, count);
  for (Index i = 0; i < count; ++i) {
    std::vector<double> sorted(distances.col(i).begin(), distances.col(i).end());
    std::ranges::sort(sorted);
    for (Index j = 0; j < count; ++j) {
      const auto [nearer, as_near] = std::ranges::equal_range(sorted, distances(j, i));
      const double rank = double((nearer - sorted.begin()) + (as_near - sorted.begin())) / 2;
      if (j != i) wanted(j, i) = 1 / (1 + std::pow(rank / neighbours, 2)) / rank + 1e-12;
    }
    wanted.col(i) /= wanted.col(i).sum() * 2 * double(count);
  }
  Eigen::MatrixXd velocity = Eigen::MatrixXd::Zero(count, 2);
  Eigen::MatrixXd near(count, count);
  for (int step = 0; step < steps; ++step) {
    for (Index at = 0; at < near.size(); ++at) {
      const Index i = at % count;
      const Index j = at / count;
      near(at) = i == j ? 0
                        : 1 / (1 + std::pow(places(i, 0) - places(j, 0), 2) +
                               std::pow(places(i, 1) - places(j, 1), 2));
    }
    const double total = near.sum();
    velocity *= momentum;
    for (Index i = 0; i < count; ++i) {
      for (Index j = 0; j < count; ++j) {
        const double pull =
            double(count) * (wanted(i, j) + wanted(j, i) - near(j, i) / total) * near(j, i);
        for (const Index axis : {0, 1})
          velocity(i, axis) += pull * (places(j, axis) - places(i, axis));
      }
    }
    places += velocity;
  }
}

/// It shows the items of the `matches`, and for a component that has no gate, others too.
inline ItemMap map_items(const Explainer& explainer, const ItemView& items, Index component,
                         const std::vector<Edge>& matches) {
  constexpr Index most_items = 140;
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

  std::vector<Edge> among;
  std::vector<Edge> pairs;
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j < i; ++j) {
      among.push_back(sca::detail::edge_of(i, j));
      pairs.push_back(sca::detail::edge_of(map.rows[i], map.rows[j]));
    }
  }
  Eigen::MatrixXd distances = Eigen::MatrixXd::Zero(count, count);
  explainer.for_each_pair(items, items, pairs, [&](Index at, const Explainer::Comparison& pair) {
    const auto [i, j] = among[at];
    for (const auto& [field, part] : pair.terms[component]) distances(i, j) += part;
    distances(j, i) = distances(i, j);
  });
  map.places = Pca(distances, 2).transform(distances);
  map.places *= std::sqrt(double(count)) / (map.places.norm() + 1e-300);
  gather_neighbours(distances, map.places);
  for (auto axis : map.places.colwise()) {
    const double low = axis.minCoeff();
    const double span = axis.maxCoeff() - low;
    for (double& place : axis) place = span > 0 ? (place - low) / span : 0.5;
  }
  return map;
}

}  // namespace sca::io::detail
