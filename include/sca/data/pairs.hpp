#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <vector>

#include "sca/support/eigen.hpp"
#include "sca/support/error.hpp"

namespace sca {

/// Two row numbers.
struct Edge {
  std::int32_t first = 0;
  std::int32_t second = 0;
  friend auto operator<=>(const Edge&, const Edge&) = default;
};

/// One observation: whether two rows are similar.
struct Pair {
  std::int32_t first = 0;
  std::int32_t second = 0;
  bool similar = false;
  float weight = 1;
  friend bool operator==(const Pair&, const Pair&) = default;
};

namespace detail {

inline Edge edge_of(Index first, Index second) {
  return {static_cast<std::int32_t>(first), static_cast<std::int32_t>(second)};
}

inline Edge checked_edge(Index first, Index second, Index position) {
  constexpr Index limit = std::numeric_limits<std::int32_t>::max();
  require(first >= 0 && second >= 0 && first < limit && second < limit, "pair ", position,
          " names rows ", first, " and ", second, ", but rows run from 0 to at most ", limit - 1);
  return edge_of(first, second);
}

/// Weights stay well inside a float, so that their sums and ratios do too.
inline constexpr double least_weight = 1e-30;

inline void check_weight(double weight, Edge edge, Index position) {
  require(weight == 0 || (weight >= least_weight && weight <= 1e30F), "pair ", position, " (rows ",
          edge.first, " and ", edge.second, ") has weight ", weight,
          ", but a weight must be 0 or from 1e-30 to 1e30");
}

/// Refuses a list of pairs or edges that names a row outside the items.
template <class List>
void check_rows(const List& pairs, Index items, const char* kind = "pair ") {
  const auto exists = [&](Index row) { return row >= 0 && row < items; };
  Index position = 0;
  for (const auto& pair : pairs) {
    require(exists(pair.first) && exists(pair.second), kind, position++, " names rows ", pair.first,
            " and ", pair.second, ", but there are only ", items, " items");
  }
}

inline Edge unordered(std::int32_t a, std::int32_t b) { return a < b ? Edge{a, b} : Edge{b, a}; }

}  // namespace detail

/// Labelled, weighted pairs of row numbers. A repeated pair counts each time.
class Pairs {
 public:
  /// The label must be a bool, so that -1 for "dissimilar" cannot turn into true.
  void add(Index first, Index second, std::same_as<bool> auto similar, double weight = 1) {
    const Edge edge = detail::checked_edge(first, second, size());
    detail::check_weight(weight, edge, size());
    pairs_.push_back({edge.first, edge.second, similar, static_cast<float>(weight)});
  }
  void add(const Pair& pair) { add(pair.first, pair.second, pair.similar, pair.weight); }
  void reserve(Index count) { pairs_.reserve(count); }

  Index size() const { return std::ssize(pairs_); }
  bool empty() const { return pairs_.empty(); }
  const Pair& operator[](Index position) const { return pairs_[position]; }
  auto begin() const { return pairs_.begin(); }
  auto end() const { return pairs_.end(); }

  /// The total weight of the pairs with this label.
  double weight(bool similar) const {
    double total = 0;
    for (const Pair& pair : pairs_) total += pair.similar == similar ? pair.weight : 0;
    return total;
  }

  /// The similar pairs' share of the weight.
  double base_rate() const { return weight(true) / (weight(true) + weight(false)); }

  bool has_both_labels() const { return weight(true) > 0 && weight(false) > 0; }

  friend bool operator==(const Pairs&, const Pairs&) = default;

 private:
  std::vector<Pair> pairs_;
};

}  // namespace sca
