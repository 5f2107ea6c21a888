#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "sca/relational/detail/objective/objective.hpp"
#include "sca/relational/detail/objective/warm_start.hpp"
#include "sca/support/random.hpp"

// The defaults, and where training starts.
namespace sca::relational::detail {

/// Fills in all but the ridge.
inline ModelOptions with_defaults(ModelOptions options, const Schema& schema) {
  // Past this, visiting every zero at each step is slower than sampling them.
  constexpr double most_visited_cells = 4e6;
  bool cores = false;
  bool squared = true;
  double visited = 0;
  for (const Relation& relation : schema.relations()) {
    const bool core = options.core != Core::identity && needs_core(schema.relations(), relation);
    const bool zeros = relation.unlisted == Unlisted::zero;
    cores = cores || core;
    // The core's step in ALS fills in missing cells, which is slow when most are.
    squared = squared && relation.loss == Loss::gaussian && (zeros || !core);
    double cells = zeros && relation.loss != Loss::gaussian ? 1 : 0;
    for (const int type : relation.types) cells *= schema.ids(type).size();
    visited += cells;
  }
  if (!cores) options.core = Core::identity;
  if (!options.method) {
    squared = squared && options.core != Core::diagonal && options.core != Core::complex;
    const bool exact = !cores && visited <= most_visited_cells;
    options.method = squared ? Method::als : exact ? Method::lbfgs : Method::sgd;
  }
  if (!options.core) {
    const bool sweeps = options.method == Method::als || options.method == Method::em;
    const bool even = options.rank.value_or(0) % 2 == 0 && options.private_rank % 2 == 0;
    options.core = even && !sweeps ? Core::complex : Core::full;
  }
  if (!options.rank) options.rank = options.core == Core::complex ? 192 : cores ? 48 : 32;
  return options;
}

/// The weighted mean and spread of a relation's values.
struct Spread {
  double mean = 0;
  double deviation = 1;  ///< Of the listed values, from the mean.

  Spread(const Factors& shape, int r, const Cells& cells) {
    double weight = 0, sum = 0, squares = 0;
    for (Index e = 0; e < cells.size(); ++e) {
      weight += cells.weights[e];
      sum += double{cells.weights[e]} * cells.values[e];
    }
    const bool zeros = shape.relation(r).unlisted == Unlisted::zero;
    const double unlisted = zeros ? all_cells(shape, r) - static_cast<double>(cells.size()) : 0;
    if (weight > 0 && shape.relation(r).biases) mean = sum / (weight + unlisted);
    for (Index e = 0; e < cells.size(); ++e) {
      squares += cells.weights[e] * (cells.values[e] - mean) * (cells.values[e] - mean);
    }
    if (squares > 0) deviation = std::sqrt(squares / weight);
  }
};

/// The size of a typical score, which the start and the first ridge follow.
inline double score_scale(const Factors& shape, const std::vector<Cells>& cells) {
  double scale = 0;
  for (int r = 0; r < shape.relations(); ++r) {
    if (cells[r].size() == 0) continue;
    const bool squared = shape.relation(r).loss == Loss::gaussian;
    scale = std::max(scale, squared ? Spread(shape, r, cells[r]).deviation : 1);
  }
  return scale;
}

/// The spread of the random start, for scores of scale 1. With cores a score is a product of three,
/// and the ridge would pull a small start into the local minimum at zero.
inline float start_size(const Factors& shape, const ModelOptions& chosen, double ridge) {
  if (chosen.core == Core::identity) return 0.1F;
  if (chosen.core != Core::full) return 0.3F;
  double entities = 0;
  for (int type = 0; type < shape.types(); ++type) entities += shape.blocks[type].rows();
  return static_cast<float>(std::clamp(std::sqrt(ridge / entities), 0.1, 1.0));
}

/// Random embeddings and cores, and each relation's mean. An entity that nothing is known of stays
/// at zero.
inline void randomize(Factors& factors, const std::vector<Cells>& cells, float size,
                      Random& random) {
  std::vector<std::vector<bool>> informed(factors.types());
  for (int type = 0; type < factors.types(); ++type) {
    informed[type].resize(factors.blocks[type].rows());
  }
  const auto draw = [&](Index block, const auto& wanted, float spread) {
    const Dense mask = factors.mask(block);
    Dense& values = factors.blocks[block];
    for (Index i = 0; i < values.rows(); ++i) {
      for (Index k = 0; k < values.cols() && wanted(i); ++k) {
        // Uniform, with this standard deviation.
        if (mask(k) > 0) values(i, k) = spread * static_cast<float>(3.46 * random.uniform() - 1.73);
      }
    }
  };
  for (int r = 0; r < factors.relations(); ++r) {
    const Relation& relation = factors.relation(r);
    for (int mode = 0; mode < relation.arity(); ++mode) {
      std::vector<bool>& known = informed[relation.types[mode]];
      if (relation.unlisted == Unlisted::zero) known.assign(known.size(), true);
      for (Index e = 0; e < cells[r].size(); ++e) {
        if (cells[r].weights[e] > 0) known[cells[r][e][mode]] = true;
      }
    }
    draw(factors.core_block(r), [&](Index i) { return i < factors.columns(); }, size);
    if (relation.biases) {
      factors.mean(r) =
          static_cast<float>(score_for(relation.loss, Spread(factors, r, cells[r]).mean));
    }
  }
  for (int type = 0; type < factors.types(); ++type) {
    draw(type, [&](Index i) -> bool { return informed[type][i]; }, size);
  }
}

}  // namespace sca::relational::detail
