#pragma once

#include <algorithm>
#include <cmath>

#include "sca/relational/detail/scoring/fitted.hpp"

namespace sca::relational::detail {

inline void check_same_relations(const Schema& earlier, const Schema& now) {
  const auto same = [](const Relation& a, const Relation& b) {
    return a.types == b.types && a.loss == b.loss && a.unlisted == b.unlisted;
  };
  require(std::ranges::equal(earlier.relation_names(), now.relation_names()) &&
              std::ranges::equal(earlier.type_names(), now.type_names()) &&
              std::ranges::equal(earlier.relations(), now.relations(), same),
          "a warm start needs the model's own relations, with their types, losses and unlisted "
          "cells: fit anew to change them");
}

/// Copies all that `from` has for the entities that both schemas name. Of a chain it takes the
/// last run.
inline void carry_over(const Schema& earlier, const Factors& from, const Schema& now, Factors& to) {
  const Index columns = std::min(from.columns() / from.runs(), to.columns());
  const Index first = from.columns() - from.columns() / from.runs();
  for (int type = 0; type < to.types(); ++type) {
    Positions old(now.ids(type).size());
    for (std::int32_t i = 0; i < std::ssize(old); ++i) {
      old[i] = earlier.ids(type).find(now.ids(type)[i]).value_or(unseen);
      if (old[i] != unseen)
        to.blocks[type].row(i).head(columns) =
            from.blocks[type].row(old[i]).segment(first, columns);
    }
    for (int r = 0; r < to.relations() && to.has_biases() && from.has_biases(); ++r) {
      for (int mode = 0; mode < to.relation(r).arity(); ++mode) {
        if (to.relation(r).types[mode] == type) to.bias(r, mode) = gather(from.bias(r, mode), old);
      }
    }
  }
  for (int r = 0; r < to.relations(); ++r) {
    to.mean(r) = from.mean(r);
    for (int mode = 0; to.biases() == Factors::Biases::embedded && from.biases() == to.biases() &&
                       mode < to.relation(r).arity();
         ++mode) {
      to.bias(r, mode) = from.bias(r, mode);
    }
    const Index rows = std::min(to.core(r).rows(), from.core(r).rows());
    to.core(r).topLeftCorner(rows, columns) = from.core(r).block(0, first, rows, columns);
  }
}

}  // namespace sca::relational::detail
