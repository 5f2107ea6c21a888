#pragma once

#include <concepts>
#include <functional>
#include <optional>

#include "sca/training/options.hpp"

namespace sca {
namespace detail {

/// What a source of pairs knows beyond the pairs themselves.
struct Guidance {
  /// If set, it finds the pairs to train on, once the scaling is known. The source's own pairs
  /// then only choose that scaling and calibrate the result.
  std::function<Pairs(const ItemView&, const Coordinates&, Recipe)> mine{};
  std::optional<double> base_rate{};
  Holdout holdout = Holdout::items;
  int groups = 0;
};

struct Evidence {
  Pairs pairs;
  Guidance guidance;
};

}  // namespace detail

/// A source of pairs: Labels, Tags or Links.
template <class Type>
concept Supervision = requires(const Type& source, Index items, const FitOptions& options) {
  { source.evidence(items, options) } -> std::same_as<detail::Evidence>;
};

}  // namespace sca
