#pragma once

#include <optional>
#include <vector>

#include "arrays.hpp"
#include "sca/runtime_model.hpp"

namespace sca::python {

/// It matches HIT in _hits.py.
struct Found {
  Index item;
  double probability, log_odds;
  Index component;
};

/// A row for each query. All have as many hits, as each leaves out as many items.
inline Array<std::uint8_t> hit_records(const RuntimeModel::Hits& hits) {
  const std::size_t top = hits.empty() ? 0 : hits[0].size();
  std::vector<Found> found;
  found.reserve(hits.size() * top);
  for (const auto& some : hits) {
    detail::require(some.size() == top, "the queries have different numbers of hits");
    for (const Hit& hit : some)
      found.push_back({hit.item, hit.probability, hit.log_odds, hit.component});
  }
  const auto [owner, data] = detail::hand_over(std::move(found));
  return {data, {hits.size(), top * sizeof(Found)}, owner};
}

using OnlyComponent = std::optional<Index>;

}  // namespace sca::python
