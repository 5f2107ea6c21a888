#pragma once

#include <algorithm>

#include "sca/relational/detail/convex/growth.hpp"

// What the convex method takes, and what it refuses.
namespace sca::relational::detail {

/// Of a tensor, or of Bernoulli and Poisson matrices with unlisted zeros: each cell is stored.
inline constexpr Index most_convex_cells = 4'000'000;

inline void check_convex_tensor(const Schema& schema, int r) {
  const std::vector<int>& types = schema.relations()[r].types;
  const std::string& name = schema.relation_names()[r];
  require(schema.relations().size() == 1, "the convex method fits a tensor only by itself, but \"",
          name, "\" has other relations beside it: fit it alone, or use als");
  double cells = 1, longest = 1;
  for (const int type : types) {
    require(std::ranges::count(types, type) == 1, "the convex method needs a type for each mode, ",
            "but \"", name, "\" has \"", schema.type_names()[type],
            "\" twice: name them apart, as in head:relation:tail");
    cells *= schema.ids(type).size();
    longest = std::max<double>(longest, schema.ids(type).size());
  }
  require(cells <= most_convex_cells && cells / longest <= max_rank, "\"", name, "\" has ", cells,
          " cells in ", cells / longest, " fibres along its longest mode, but the convex method ",
          "takes at most ", most_convex_cells, " in ", max_rank, ": use als");
}

/// Fills in all but the ridge. The rank is only where matrices start.
inline ModelOptions convex_defaults(ModelOptions options, const Schema& schema) {
  require(options.private_rank == 0,
          "the convex method finds its own columns: leave private_rank at 0, or use als");
  require(options.ridge.value_or(1) > 0, "ridge is 0, but it is all that keeps a convex model's ",
          "rank low: give a small one for exact data, or leave it unset");
  double listed = 0;
  for (int r = 0; r < schema.relation_names().size(); ++r) {
    const Relation& relation = schema.relations()[r];
    if (relation.arity() > 2) {
      check_convex_tensor(schema, r);
      continue;
    }
    require(options.core == Core::identity || !needs_core(schema.relations(), relation), '"',
            schema.relation_names()[r], "\" needs a core, which no convex model has: give its ",
            "modes types of their own, make such relations one tensor, as in head:relation:tail, ",
            "or set core to identity if it is symmetric");
    if (!Growth::lists_zeros(relation)) continue;
    listed += 1.0 * schema.ids(relation.types[0]).size() * schema.ids(relation.types[1]).size();
    require(listed <= most_convex_cells, "with \"", schema.relation_names()[r], "\" there are ",
            listed, " Bernoulli or Poisson cells to visit, but the convex method takes at most ",
            most_convex_cells, ": make its loss gaussian, or use als");
  }
  options.core = Core::identity;
  options.rank = options.rank.value_or(lane_count);
  return options;
}

}  // namespace sca::relational::detail
