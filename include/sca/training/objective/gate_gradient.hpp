#pragma once

#include <span>

#include "sca/data/items.hpp"
#include "sca/data/pairs.hpp"
#include "sca/similarity/parameters.hpp"
#include "sca/support/across_lanes.hpp"

// The way back through the gates: from pairs to items, and from items to the gates' weights.
namespace sca::detail {

/// Adds values[component][pair] to both items of each of the first 16 `edges`.
template <class Scalar>
void collect_on_items(std::span<const Edge> edges, std::span<const Lanes<Scalar>> values,
                      Strips<Scalar>& by_item) {
  for (Index strip = 0; strip < by_item.strips(); ++strip) {
    const auto of_component = [&](int lane) -> Lanes<Scalar> {
      const Index k = strip * lane_count + lane;
      return k < std::ssize(values) ? values[k] : Lanes<Scalar>::Zero();
    };
    transpose<Scalar>(of_component, [&](int i, const Lanes<Scalar>& of_pair) {
      if (i >= std::ssize(edges)) return;
      by_item[strip][edges[i].first] += of_pair;
      by_item[strip][edges[i].second] += of_pair;
    });
  }
}

/// `by_gate`, over `pairs`, is the derivative in the logarithm of each item's `gates`.
template <class Scalar>
SCA_ONCE void set_gate_gradient(Strips<Scalar> by_gate, const Strips<Scalar>& gates, Index pairs,
                                const Items<Scalar>& items, int threads, Parameters& gradient) {
  constexpr auto floor = static_cast<Scalar>(probability_floor);
  const Scalar mean = 1 / ((1 - floor) * static_cast<Scalar>(pairs));
  Strips<Scalar> offsets(by_gate.strips(), 1);
  for (Index strip = 0; strip < by_gate.strips(); ++strip) {
    for (Index item = 0; item < by_gate.columns(); ++item) {
      const Lanes<Scalar>& gate = gates[strip][item];
      by_gate[strip][item] *= (gate - floor) * (Scalar(1) - gate) / gate * mean;
      *offsets[strip] += by_gate[strip][item];
    }
  }
  const Index count = gradient.components();
  for (Index k = 0; k < count; ++k) gradient.gate_offsets[k] = offsets(k, 0);
  gradient.gate_weights = items.back(by_gate, threads).matrix(count, count).template cast<double>();
}

}  // namespace sca::detail
