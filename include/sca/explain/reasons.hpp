#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "sca/support/eigen.hpp"

namespace sca {

/// One field's part in a component's distance.
struct FieldReason {
  static constexpr Index others = -1;

  Index field = others;  ///< `others` sums the fields that are not listed.
  std::string name{};
  double distance = 0;  ///< For this pair. A full metric can make it negative.
  double usual = 0;     ///< The mean over random pairs of the items.

  /// Above 0 it speaks for the pair, and below 0 against it.
  double evidence() const { return usual - distance; }
};

struct ComponentReasons {
  Index component = 0;
  double share = 0;                   ///< Its part in the pair's similarity. Shares sum to 1.
  double distance = 0;                ///< The sum over its fields.
  double probability = 0;             ///< The local similarity at that distance.
  double gates = 1;                   ///< The product of the two items' gates.
  double fires = 0;                   ///< The probability, times the gates and the reliability.
  std::vector<FieldReason> fields{};  ///< From the most evidence down, and then the others.
};

/// Why a pair has its probability.
struct Reasons {
  double probability = 0;
  double log_odds = 0;  ///< The sum of the four steps below.

  double from_distances = 0;    ///< The log-odds that any component fires, were all gates open.
  double from_gates = 0;        ///< What the gates take away.
  double from_calibration = 0;  ///< What calibration adds.
  double from_absence = 0;      ///< What is taken away if an item is blank, or nearly so.

  std::vector<ComponentReasons> components{};  ///< From the largest share down.

  /// The names of the fields that speak most for the pair, in its leading component.
  std::vector<std::string> leading_fields(Index most = 3) const {
    std::vector<std::string> names;
    for (const FieldReason& reason : components[0].fields) {
      const bool speaks = reason.field != FieldReason::others && reason.evidence() > 0;
      if (speaks && std::ssize(names) < most) names.push_back(reason.name);
    }
    return names;
  }
};

}  // namespace sca
