#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace sca::relational::detail {

/// Subject, predicate and object, as positions among a graph's terms.
using Triple = std::array<std::int32_t, 3>;

/// Stands in a Triple for a place that any term may fill.
inline constexpr std::int32_t any_term = -1;

struct Fact {
  Triple triple;
  float probability;
};

/// Facts in three orders, so that those that share any of their places are side by side in one.
class ListedTriples {
 public:
  ListedTriples() = default;
  explicit ListedTriples(const std::vector<Fact>& facts) : orders_{facts, facts, facts} {
    for (int first = 0; first < 3; ++first) std::ranges::sort(orders_[first], Before{first, 3});
  }

  std::span<const Fact> find(const Triple& wanted) const {
    const auto given = [&](int place) { return wanted[place % 3] != any_term; };
    const int first = given(1) && !given(0) ? 1 : given(2) && !given(1) ? 2 : 0;
    const Before before{first, given(0) + given(1) + given(2)};
    const auto [begin, end] =
        std::equal_range(orders_[first].begin(), orders_[first].end(), Fact{wanted, 0}, before);
    return {orders_[first].data() + (begin - orders_[first].begin()),
            static_cast<std::size_t>(end - begin)};
  }

 private:
  /// Compares `count` places, going round from `first`.
  struct Before {
    int first, count;

    bool operator()(const Fact& a, const Fact& b) const {
      for (int k = first; k < first + count; ++k) {
        const int place = k < 3 ? k : k - 3;
        if (a.triple[place] != b.triple[place]) return a.triple[place] < b.triple[place];
      }
      return false;
    }
  };

  std::array<std::vector<Fact>, 3> orders_;
};

}  // namespace sca::relational::detail
