#pragma once

#include <span>
#include <vector>

#include "sca/relational/detail/scoring/known_cells.hpp"
#include "sca/relational/detail/scoring/open_cells.hpp"

namespace sca::relational::detail {

/// A cell that has a newcomer in its open mode, and known entities in the others.
struct NewCell {
  Question place;
  float value = 1, weight = 1;
};

/// A linear map from an entity's cells in side relations to its embedding, and to its bias in the
/// first relation. A row of weights is an embedding's padded row, and then Lanes for the bias.
struct SideMap {
  struct Side {
    int r = 0, mode = 0;
    Dense units{};    ///< For each partner, the centre and the spread of its values.
    Dense weights{};  ///< For each partner.

    float feature(std::int32_t partner, float value) const {
      return (value - units(partner, 0)) / units(partner, 1);
    }
  };

  int mode = 0;  ///< Of the first relation.
  Dense intercept{};
  std::vector<Side> sides{};

  Newcomer operator()(const Factors& factors, std::span<const NewCell> cells) const {
    Dense sum = intercept;
    for (const auto& [place, value, weight] : cells) {
      for (const Side& side : sides) {
        if (side.r != place.r || side.mode != place.mode) continue;
        const std::int32_t partner = place.cell[1 - side.mode];
        if (partner >= side.weights.rows()) continue;  // It was itself folded in.
        add_scaled(side.feature(partner, value), row(side.weights, partner), sum.data(),
                   sum.size());
      }
    }
    return {factors.relation(0).types[mode],
            sum.leftCols(factors.width()),
            {{factors.bias_block(0, mode), sum(factors.width())}}};
  }
};

}  // namespace sca::relational::detail
