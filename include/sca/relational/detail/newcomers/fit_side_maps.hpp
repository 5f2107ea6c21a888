#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "sca/relational/detail/newcomers/side_map.hpp"
#include "sca/relational/detail/newcomers/sparse_ridge.hpp"
#include "sca/relational/detail/objective/objective.hpp"

// Side relations say what an entity is, and a joint fit spends its columns on that. What they say
// about the first relation is better learned by regression, on the entities that are in both.
namespace sca::relational::detail {

/// Each partner of a side relation is a feature. Measured values get mean 0 and spread 1.
inline SideMap::Side side_of(const Factors& factors, int r, int mode, const Cells& cells) {
  Eigen::ArrayXXd sums = Eigen::ArrayXXd::Zero(factors.entities(r, 1 - mode), 3);
  for (Index e = 0; e < cells.size(); ++e) {
    const double value = cells.values[e];
    sums.row(cells[e][1 - mode]) += Eigen::Array3d(1, value, value * value).transpose();
  }
  SideMap::Side side{r, mode, Dense(sums.rows(), 2)};
  for (Index j = 0; j < sums.rows(); ++j) {
    const double count = std::max(sums(j, 0), 1.0), mean = sums(j, 1) / count;
    const double square = sums(j, 2) / count, variance = square - mean * mean;
    const bool measured =
        factors.relation(r).unlisted == Unlisted::missing && variance > 1e-9 * square;
    side.units(j, 0) = static_cast<float>(measured ? mean : 0);
    side.units(j, 1) = static_cast<float>(std::sqrt(measured ? variance : square > 0 ? square : 1));
  }
  return side;
}

/// The bias that would fit each entity's cells of the first relation, if it had these `rows`.
inline Dense best_biases(Factors factors, int mode, const Cells& cells, const Dense& rows) {
  const Loss loss = factors.relation(0).loss;
  factors.embedding(0, mode) = rows;
  factors.bias(0, mode).setZero();
  Dense sums = Dense::Zero(rows.rows(), lane_count);
  Eigen::ArrayXf curvatures = Eigen::ArrayXf::Constant(rows.rows(), 1e-20F);
  const Eigen::VectorXf scores = scores_of(factors, 0, cells);
  for (Index e = 0; e < cells.size(); ++e) {
    sums(cells[e][mode], 0) -= cells.weights[e] * slope_of(loss, scores[e], cells.values[e]);
    curvatures[cells[e][mode]] += cells.weights[e] * curvature_of(loss, scores[e], cells.values[e]);
  }
  sums.col(0).array() /= curvatures;
  return sums;
}

/// Also moves the entities that have side cells alone to where the map puts them.
inline std::optional<SideMap> fit_side_map(Factors& factors, int mode,
                                           const std::vector<Cells>& cells) {
  constexpr Index fewest_examples = 20;
  const int type = factors.relation(0).types[mode];
  const Index entities = factors.entities(0, mode), width = factors.width();
  SideMap map{mode};
  std::vector<SparseRidge::Entry> entries;
  std::vector<bool> described(entities);
  std::int32_t features = 1;
  for (int r = 1; r < factors.relations(); ++r) {
    for (int own = 0; own < 2 && cells[r].arity == 2; ++own) {
      if (factors.relation(r).types[own] != type) continue;
      const Cells some = observed(cells[r]);
      // Sparse ratings are a target too, which the joint fit serves better than a map would.
      if (factors.relation(r).unlisted == Unlisted::missing &&
          some.size() < all_cells(factors, r) / 2)
        return {};
      const SideMap::Side& side = map.sides.emplace_back(side_of(factors, r, own, some));
      for (Index e = 0; e < some.size(); ++e) {
        const std::int32_t partner = some[e][1 - own];
        entries.push_back(
            {some[e][own], features + partner, side.feature(partner, some.values[e])});
        described[some[e][own]] = true;
      }
      features += static_cast<std::int32_t>(side.units.rows());
    }
  }
  if (entries.empty()) return {};
  for (std::int32_t i = 0; i < entities; ++i) entries.push_back({i, 0, 1});

  const Cells target = observed(cells[0]);
  Eigen::ArrayXf trust = Eigen::ArrayXf::Zero(entities);
  for (Index e = 0; e < target.size(); ++e) ++trust[target[e][mode]];
  trust /= trust + static_cast<float>(RidgeProblem::bias_ridge);
  if ((trust > 0).count() < fewest_examples) return {};

  const SparseRidge regression(std::move(entries), entities, features);
  Dense weights = Dense::Zero(features, width + lane_count);
  weights.leftCols(width) = regression.fit(factors.blocks[type], trust);
  const bool biased = factors.has_biases() && factors.relation(0).biases;
  if (biased) {
    const Dense rows = regression.predict(weights).leftCols(width);
    weights.rightCols(lane_count) = regression.fit(best_biases(factors, mode, target, rows), trust);
  }
  const Dense mapped = regression.predict(weights);
  for (Index i = 0; i < entities; ++i) {
    if (trust[i] > 0 || !described[i]) continue;
    factors.blocks[type].row(i) = mapped.row(i).head(width);
    if (biased) factors.bias(0, mode)(i) = mapped(i, width);
  }
  map.intercept = weights.topRows(1);
  for (Index first = 1; SideMap::Side& side : map.sides) {
    side.weights = weights.middleRows(first, side.units.rows());
    first += side.units.rows();
  }
  return map;
}

/// For the types of the first relation, if they differ and only its listed cells have a bias to
/// fit.
inline std::vector<SideMap> fit_side_maps(Factors& factors, const std::vector<Cells>& cells) {
  const Relation& first = factors.relation(0);
  std::vector<SideMap> maps;
  if (first.repeats_a_type() || factors.core_kind(0) != Core::identity ||
      (factors.has_biases() && first.unlisted == Unlisted::zero)) {
    return maps;
  }
  for (int mode = 0; mode < first.arity(); ++mode) {
    if (auto map = fit_side_map(factors, mode, cells)) maps.push_back(std::move(*map));
  }
  return maps;
}

}  // namespace sca::relational::detail
