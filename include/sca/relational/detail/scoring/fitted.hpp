#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "sca/relational/detail/newcomers/side_map.hpp"
#include "sca/relational/detail/scoring/calibration.hpp"
#include "sca/relational/detail/scoring/choices.hpp"
#include "sca/relational/detail/scoring/uncertainty.hpp"

namespace sca::relational::detail {

inline bool is_literal(std::string_view id) { return id.starts_with('"'); }

/// How a relation's scores are read.
struct Readout {
  /// The scale that predictions keep to.
  float least = std::numeric_limits<float>::lowest(), most = std::numeric_limits<float>::max();
  Calibration calibration{};
  bool literal_objects = true, other_objects = true;  ///< What its last mode may hold.

  static bool restricts(const Relation& relation) {
    return relation.arity() == 2 && relation.repeats_a_type();
  }

  /// In a relation that is restricted. RDF has no literal as a subject.
  bool admits(int mode, bool literal) const {
    return mode == 0 ? !literal : literal ? literal_objects : other_objects;
  }
};

/// All that a fit gives.
struct Fitted {
  Factors factors{};
  Uncertainty uncertainty{};
  FitReport report{};
  std::vector<Readout> readouts{};  ///< By relation.
  std::vector<SideMap> side_maps{};
  /// From the method implicit, or learned beside ratings.
  std::optional<Choices> choices{};

  bool has_choice_factors() const { return choices && !choices->factors.blocks.empty(); }

  /// The factors by which a relation's cells are ranked.
  const Factors& ranking(int r) const {
    const bool chosen = has_choice_factors() && choices->preferences[r].weight > 0 &&
                        factors.relation(r).unlisted == Unlisted::missing;
    return chosen ? choices->factors : factors;
  }

  bool ranks_by_choices(int r) const {
    return report.chosen.method == Method::implicit || &ranking(r) != &factors;
  }
};

/// A model that a warm start goes on from.
struct Earlier {
  const Schema& schema;
  const Fitted& fitted;
};

}  // namespace sca::relational::detail
