#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "sca/relational/detail/newcomers/side_map.hpp"
#include "sca/relational/detail/scoring/factors.hpp"

// The model of who chose what (Hu, Koren and Volinsky). Every cell is a zero of weight 1, but for
// the listed ones, which have a target of up to 1 and a greater weight.
namespace sca::relational::detail {

/// What the value of a listed cell says of a choice.
struct Preference {
  static constexpr float no_bar = std::numeric_limits<float>::lowest();

  float weight = 0;             ///< Of the relation. At 0 it takes no part.
  float typical_logarithm = 0;  ///< Of counts, which add to a cell's weight. Otherwise 0.
  /// Of ratings, each of which is a choice: what is predicted to get less is ranked last.
  float bar = no_bar;

  float target(float value) const {
    return bar > no_bar ? 1
                        : std::clamp(typical_logarithm > 0 ? std::ceil(value) : value, 0.0F, 1.0F);
  }

  float emphasis(float value) const {
    return typical_logarithm > 0 ? std::log1p(std::max(value, 0.0F)) / typical_logarithm : 1;
  }
};

struct ChoiceSettings {
  float ridge = 0;
  float confidence = 0;  ///< What a listed cell adds to the weight of 1 that all cells have.

  /// With one ridge for all, popular entities would overfit, or rare ones be left with nothing.
  float ridge_for(float cells, float mean_cells) const {
    constexpr float growth = 0.8F;
    return mean_cells > 0 ? ridge * std::pow((cells / mean_cells + 1) / 2, growth) : ridge;
  }

  /// A cell of weight 0 is held out.
  float weight_for(float weight) const { return weight > 0 ? 1 + confidence * weight : 0; }
};

struct Choices {
  ChoiceSettings settings{};
  std::vector<Preference> preferences{};  ///< By relation.
  std::vector<float> mean_cells{};        ///< By type: how many cells an entity is in.
  std::vector<Dense> grams{};             ///< By type, so that folding in need not sum them.
  Dense typical{};  ///< One row a type: the mean, which stands for an entity that nothing is known
                    ///< of.
  /// These two are empty if the method is implicit, as the model's own are then meant.
  Factors factors{};
  std::vector<SideMap> side_maps{};
};

}  // namespace sca::relational::detail
