#pragma once

#include <vector>

#include "sca/similarity/parameters.hpp"
#include "sca/support/random.hpp"

// Changes to the set of a model's components.
namespace sca::detail {

/// The model of the listed components, which may repeat.
inline Parameters select_components(const Parameters& from, const std::vector<Index>& kept) {
  const Index count = std::ssize(kept);
  const Index gates = from.gated() ? count : 0;
  Parameters to{Eigen::MatrixXd(count * from.rank(), from.features()),
                Eigen::VectorXd(count),
                Eigen::VectorXd(count),
                Eigen::MatrixXd(gates, from.features()),
                Eigen::VectorXd(gates),
                from.calibration};
  for (Index k = 0; k < count; ++k) {
    to.factor(k) = from.factor(kept[k]);
    to.biases[k] = from.biases[kept[k]];
    to.reliabilities[k] = from.reliabilities[kept[k]];
    if (!from.gated()) continue;
    to.gate_weights.row(k) = from.gate_weights.row(kept[k]);
    to.gate_offsets[k] = from.gate_offsets[kept[k]];
  }
  return to;
}

inline Parameters without_component(const Parameters& from, Index removed) {
  std::vector<Index> kept;
  for (Index k = 0; k < from.components(); ++k) {
    if (k != removed) kept.push_back(k);
  }
  return select_components(from, kept);
}

/// Adds a copy of component `busy`, and pushes the two apart.
inline Parameters with_split_component(const Parameters& from, Index busy, Random& random) {
  std::vector<Index> kept(from.components());
  std::iota(kept.begin(), kept.end(), 0);
  kept.push_back(busy);
  Parameters to = select_components(from, kept);
  for (Index j = 0; j < from.features(); ++j) {
    const double push = std::exp(0.5 * random.normal());
    to.factor(busy).col(j) *= push;
    to.factor(from.components()).col(j) /= push;
  }
  return to;
}

}  // namespace sca::detail
