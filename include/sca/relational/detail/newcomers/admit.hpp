#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "sca/relational/detail/scoring/fitted.hpp"

// With sca::precompiled, a user's files need not even read the solvers.
#ifndef SCA_PRECOMPILED
#include "sca/relational/detail/newcomers/fold_in.hpp"
#endif

// Finding the entities that a model lacks, and making room for them.
namespace sca::relational::detail {

template <class>
Newcomer fold_in(const Fitted&, bool, int, std::span<const NewCell>);

#ifdef SCA_PRECOMPILED
extern template Newcomer fold_in<void>(const Fitted&, bool, int, std::span<const NewCell>);
#endif

/// By type and id, the cells in which an entity is the only unseen one.
using NewCells = std::map<std::pair<int, std::string>, std::vector<NewCell>>;

/// The mode of a cell's one unseen id, or -1 if it has none or several.
inline int only_unseen(std::span<const std::int32_t> cell) {
  return std::ranges::count(cell, unseen) == 1
             ? static_cast<int>(std::ranges::find(cell, unseen) - cell.begin())
             : -1;
}

/// `cells` are those of `data`, aligned with `schema`.
inline NewCells new_cells(const Data& data, const std::vector<Cells>& cells, const Schema& schema) {
  NewCells found;
  const Schema& theirs = data.schema();
  for (int own = 0; own < theirs.relation_names().size(); ++own) {
    const int r = schema.relation(theirs.relation_names()[own]);
    const Cells& some = cells[r];
    for (Index e = 0; e < some.size(); ++e) {
      const int mode = only_unseen({some[e], some[e + 1]});
      if (mode < 0 || some.weights[e] == 0) continue;
      const std::string& id =
          theirs.ids(theirs.relations()[own].types[mode])[data.cells()[own][e][mode]];
      found[{schema.relations()[r].types[mode], id}].push_back(
          {{r, mode, some, e}, some.values[e], some.weights[e]});
    }
  }
  return found;
}

/// Appends newcomers of one type. Each of their variances is the prior's, which is the last row.
inline void append(std::span<const Newcomer> newcomers, Factors& factors,
                   std::vector<Dense>& variances) {
  const int type = newcomers[0].type;
  const Index count = std::ssize(newcomers), old = factors.blocks[type].rows();
  const auto grow = [&](Index block) -> Dense& {
    if (!variances.empty()) {
      variances[block].conservativeResize(old + count + 1, Eigen::NoChange);
      for (Index i = 1; i <= count; ++i) variances[block].row(old + i) = variances[block].row(old);
    }
    factors.blocks[block].conservativeResize(old + count, Eigen::NoChange);
    return factors.blocks[block];
  };
  Dense& rows = grow(type);
  for (Index i = 0; i < count; ++i) rows.row(old + i) = newcomers[i].row;
  for (int r = 0; r < factors.relations() && factors.has_biases(); ++r) {
    for (int mode = 0; mode < factors.relation(r).arity(); ++mode) {
      if (factors.relation(r).types[mode] != type) continue;
      const Index block = factors.bias_block(r, mode);
      Dense& biases = grow(block);
      for (Index i = 0; i < count; ++i) biases(old + i) = newcomers[i].bias(block);
    }
  }
}

/// Adds the entities of one type that `found` has. Returns how many.
inline Index admit(const NewCells& found, int type, Schema& schema, Fitted& fitted, int threads) {
  std::vector<const NewCells::value_type*> some;
  for (const auto& entry : found) {
    if (entry.first.first == type) some.push_back(&entry);
  }
  if (some.empty()) return 0;
  std::vector<Newcomer> own(some.size()), chosen(fitted.has_choice_factors() ? some.size() : 0);
  parallel_for(std::ssize(some), threads, [&](Index k) {
    own[k] = fold_in<void>(fitted, false, type, some[k]->second);
    if (!chosen.empty()) chosen[k] = fold_in<void>(fitted, true, type, some[k]->second);
  });
  append(own, fitted.factors, fitted.uncertainty.variances);
  if (std::vector<Dense> none; !chosen.empty()) append(chosen, fitted.choices->factors, none);
  for (const auto* entry : some) schema.add_entity(type, entry->first.second);
  return std::ssize(some);
}

}  // namespace sca::relational::detail
