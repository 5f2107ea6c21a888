#pragma once

#include <utility>
#include <variant>

#include "sca/data/census.hpp"
#include "sca/training/mining.hpp"
#include "sca/training/objective/kernels.hpp"

namespace sca::detail {

/// Past this gain a round, EM refines its parameters for long, and predicts no better.
inline constexpr double paper_tolerance = 1e-4;

/// The pairs that the paper's EM trains on. From labels, they are each item's nearest neighbours by
/// Euclidean distance on the items as they are, or as `scaling` encodes them.
inline Pairs paper_pairs(const ItemView& items, Evidence evidence, Scaling scaling,
                         const FitOptions& options) {
  require(!options.base_rate,
          "the paper's recipe has no calibration, so it cannot take a base_rate");
  require(options.validation.empty(),
          "the paper's recipe validates nothing, so it cannot take a validation set");
  require(options.holdout.value_or(Holdout::none) == Holdout::none,
          "the paper's recipe validates nothing, so it cannot take a holdout");
  require(!std::holds_alternative<Lists>(evidence),
          "the paper's recipe needs pairs that are similar or not, so it cannot take comparisons");
  if (auto* given = std::get_if<PairEvidence>(&evidence)) return std::move(given->pairs);

  const auto& [classes, neighbors] = std::get<ClassEvidence>(evidence);
  const Space space(items, Scaling::common, Census(items).encoder(scaling),
                    std::numeric_limits<double>::max());
  return mine_pairs(classes, neighbors.value_or(paper_neighbors),
                    plain_ranking(space.items, space.coordinates), options.threads);
}

}  // namespace sca::detail
