#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "sca/data/pairs.hpp"
#include "sca/support/logistic.hpp"
#include "sca/support/random.hpp"

namespace sca {

/// The copies of a pair, in either order and with either label, are always in the same part.
struct Split {
  Pairs training;
  Pairs held_out;
  Pairs mixed;  ///< Pairs of a training item and a held-out one. A split by pair has none.
};

namespace detail {

inline void check_share(double share) {
  require(share > 0 && share < 1, "the share to hold out is ", share,
          ", but must be between 0 and 1");
}

/// Marks `share` of the items that `pairs` name.
inline std::vector<bool> choose_items(const Pairs& pairs, double share, std::uint64_t seed) {
  check_share(share);
  std::vector<bool> marked;
  for (const Pair& pair : pairs) {
    const std::size_t size = std::max(pair.first, pair.second) + 1;
    if (size > marked.size()) marked.resize(size);
    marked[pair.first] = marked[pair.second] = true;
  }
  std::vector<Index> named;
  for (Index item = 0; item < std::ssize(marked); ++item) {
    if (marked[item]) named.push_back(item);
  }
  Random(seed).shuffle(named);
  const Index count = std::lround(share * static_cast<double>(named.size()));
  for (Index i = count; i < std::ssize(named); ++i) marked[named[i]] = false;
  return marked;
}

inline Split split_by_marks(const Pairs& pairs, const std::vector<bool>& held_out) {
  const auto is_held = [&](Index item) { return item < std::ssize(held_out) && held_out[item]; };
  Split split;
  for (const Pair& pair : pairs) {
    const int held = is_held(pair.first) + is_held(pair.second);
    (held == 0 ? split.training : held == 1 ? split.mixed : split.held_out).add(pair);
  }
  return split;
}

/// Uniform on [0, 1), and the same for every copy of a pair.
inline double lot_of(const Pair& pair, std::uint64_t key) {
  const Edge edge = unordered(pair.first, pair.second);
  const auto bits = scramble(key ^ (static_cast<std::uint64_t>(edge.first) << 32U | edge.second));
  return static_cast<double>(bits >> 11U) * 0x1p-53;
}

}  // namespace detail

/// Holds out `share` of the items. This measures how a model does on items that it has not seen.
inline Split split_by_item(const Pairs& pairs, double share, std::uint64_t seed = 0) {
  return detail::split_by_marks(pairs, detail::choose_items(pairs, share, seed));
}

/// Holds out each pair with probability `share`. This suits a fixed set of items only, as it
/// rewards a model for memorising them.
inline Split split_by_pair(const Pairs& pairs, double share, std::uint64_t seed = 0) {
  detail::check_share(share);
  const std::uint64_t key = Random(seed).below(std::numeric_limits<Index>::max());
  Split split;
  for (const Pair& pair : pairs) {
    (detail::lot_of(pair, key) < share ? split.held_out : split.training).add(pair);
  }
  return split;
}

namespace detail {

/// `pairs`, weighted so that the similar ones have the share `base_rate`, if that is given.
inline Pairs at_base_rate(const Pairs& pairs, std::optional<double> base_rate) {
  if (!base_rate) return pairs;
  const double shift = logit(*base_rate) - logit(pairs.base_rate());
  Pairs result;
  for (const Pair& pair : pairs) {
    const double weight = pair.weight * sigmoid(pair.similar ? shift : -shift);
    result.add(pair.first, pair.second, pair.similar, weight < least_weight ? 0 : weight);
  }
  return result;
}

/// At most about `most` of the pairs, evenly spread. A rare label keeps more of its pairs, with
/// their weights lowered to match.
inline Pairs thin(const Pairs& pairs, Index most) {
  if (pairs.size() <= most) return pairs;
  double similar = 0;
  for (const Pair& pair : pairs) similar += pair.similar;
  const double counts[] = {static_cast<double>(pairs.size()) - similar, similar};
  const double half = static_cast<double>(most) / 2;
  const double kept[] = {std::min(1.0, half / counts[0]), std::min(1.0, half / counts[1])};
  const double least = std::min(kept[0], kept[1]);
  Pairs result;
  double due[] = {0.5, 0.5};
  for (const Pair& pair : pairs) {
    due[pair.similar] += kept[pair.similar];
    if (due[pair.similar] < 1) continue;
    due[pair.similar] -= 1;
    const double weight = pair.weight * least / kept[pair.similar];
    result.add(pair.first, pair.second, pair.similar, weight < 1e-30 ? 0 : weight);
  }
  return result;
}

}  // namespace detail
}  // namespace sca
