#pragma once

#include <algorithm>
#include <numeric>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "sca/relational/data.hpp"

// Sorting, finding and matching cells.
namespace sca::relational::detail {

/// Cells in the order of one mode, and where each entity's begin.
struct CellsByMode {
  Cells cells;
  std::vector<Cells::Size> starts;

  /// A stable counting sort. The mode has `entities` members, and none may be unseen.
  CellsByMode(const Cells& given, int mode, std::size_t entities)
      : cells(given), starts(entities + 2) {
    for (Cells::Size e = 0; e < given.size(); ++e) ++starts[given[e][mode] + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (Cells::Size e = 0; e < given.size(); ++e) {
      const Cells::Size to = starts[given[e][mode] + 1]++;
      for (int m = 0; m < given.arity; ++m) cells.positions[to * given.arity + m] = given[e][m];
      cells.values[to] = given.values[e];
      cells.weights[to] = given.weights[e];
    }
    starts.pop_back();
  }
};

/// A stable sort, by the first mode and then by the next.
inline Cells sorted(Cells cells) {
  const auto before = [&](Cells::Size a, Cells::Size b) {
    return std::lexicographical_compare(cells[a], cells[a + 1], cells[b], cells[b + 1]);
  };
  const auto numbers = std::views::iota(Cells::Size{0}, cells.size());
  if (std::ranges::is_sorted(numbers, before)) return cells;
  const Cells::Size entities = 1 + *std::ranges::max_element(cells.positions);
  // Counting visits every entity, which a graph's many small relations must not each pay for.
  if (entities <= 16 * cells.size()) {
    for (int mode = cells.arity - 1; mode >= 0; --mode) {
      cells = CellsByMode(cells, mode, entities).cells;
    }
    return cells;
  }
  std::vector<Cells::Size> order(numbers.begin(), numbers.end());
  std::ranges::stable_sort(order, before);
  Cells result{cells.arity};
  for (const Cells::Size e : order) result.add(cells, e);
  return result;
}

/// Sorts cells, and makes one of each repeated cell: all three losses are linear in the value, up
/// to a constant, so the weighted mean with the summed weight has the same gradient.
inline Cells merged(Cells cells) {
  const int arity = cells.arity;
  cells = sorted(std::move(cells));
  Cells::Size kept = 0;
  for (Cells::Size e = 0; e < cells.size(); ++kept) {
    double sum = 0;
    double weight = 0;
    for (int m = 0; m < arity; ++m) cells.positions[kept * arity + m] = cells[e][m];
    for (; e < cells.size() && std::ranges::equal(std::span(cells[e], arity),
                                                  std::span(cells[kept], arity), std::equal_to());
         ++e) {
      sum += double{cells.weights[e]} * cells.values[e];
      weight += cells.weights[e];
    }
    cells.values[kept] = weight > 0 ? static_cast<float>(sum / weight) : 0;
    cells.weights[kept] = static_cast<float>(weight);
  }
  cells.positions.resize(kept * arity);
  cells.values.resize(kept);
  cells.weights.resize(kept);
  return cells;
}

/// The range of the sorted `cells` whose first `length` positions are those of `cell`.
inline std::pair<Cells::Size, Cells::Size> find_cells(const Cells& cells, const std::int32_t* cell,
                                                      int length) {
  const auto first_past = [&](int order) {
    Cells::Size low = 0;
    for (Cells::Size high = cells.size(); low < high;) {
      const Cells::Size middle = (low + high) / 2;
      const auto [ours, theirs] = std::mismatch(cell, cell + length, cells[middle]);
      const int found = ours == cell + length ? 0 : *theirs - *ours;
      found > order ? high = middle : low = middle + 1;
    }
    return low;
  };
  return {first_past(-1), first_past(0)};
}

inline bool contains(const Cells& sorted, const std::int32_t* cell) {
  const auto [begin, end] = find_cells(sorted, cell, sorted.arity);
  return begin < end;
}

/// The cells of `data` for each relation of `schema`, matched by name, in their own order.
inline std::vector<Cells> aligned(const Data& data, const Schema& schema) {
  std::vector<Cells> result;
  for (const Relation& relation : schema.relations()) result.push_back({relation.arity()});
  const Schema& theirs = data.schema();
  for (int r = 0; r < theirs.relation_names().size(); ++r) {
    const int ours = schema.relation(theirs.relation_names()[r]);
    const std::vector<int>& types = theirs.relations()[r].types;
    schema.check_arity(ours, types.size());
    Cells& cells = result[ours] = data.cells()[r];
    for (int m = 0; m < cells.arity; ++m) {
      const int type = schema.relations()[ours].types[m];
      const std::string& name = theirs.type_names()[types[m]];
      require(name == schema.type_names()[type], "type ", m + 1, " of \"",
              theirs.relation_names()[r], "\" is \"", schema.type_names()[type], "\", not \"", name,
              '"');
      for (Cells::Size e = 0; e < cells.size(); ++e) {
        std::int32_t& position = cells.positions[e * cells.arity + m];
        position = schema.ids(type).find(theirs.ids(types[m])[position]).value_or(unseen);
      }
    }
  }
  return result;
}

inline bool has_unseen(const std::int32_t* cell, int arity) {
  return std::find(cell, cell + arity, unseen) != cell + arity;
}

/// The cells that have a weight and no unseen id.
inline Cells observed(const Cells& cells) {
  Cells result{cells.arity};
  for (Cells::Size e = 0; e < cells.size(); ++e) {
    if (cells.weights[e] > 0 && !has_unseen(cells[e], cells.arity)) result.add(cells, e);
  }
  return result;
}

/// Where the mirror image of cell e is among the sorted cells of a matrix, or -1.
inline Cells::Size mirror_of(const Cells& cells, Cells::Size e) {
  const std::int32_t mirror[] = {cells[e][1], cells[e][0]};
  const auto [at, end] = find_cells(cells, mirror, 2);
  return at < end ? at : -1;
}

/// Whether each observed one of the merged cells is also observed the other way, with its value.
inline bool symmetric(const Relation& relation, const Cells& cells) {
  if (relation.arity() != 2 || relation.types[0] != relation.types[1]) return false;
  for (Cells::Size e = 0; e < cells.size(); ++e) {
    if (cells.weights[e] == 0) continue;
    const Cells::Size at = mirror_of(cells, e);
    if (at < 0 || cells.weights[at] == 0 || cells.values[at] != cells.values[e]) return false;
  }
  return true;
}

inline Cells::Size count_observed(const Cells& cells) {
  return cells.size() - std::ranges::count(cells.weights, 0.0F);
}

inline std::vector<Cells> merged(std::vector<Cells> relations) {
  for (Cells& cells : relations) cells = merged(std::move(cells));
  return relations;
}

inline std::vector<Cells> observed(std::vector<Cells> relations) {
  for (Cells& cells : relations) cells = observed(cells);
  return relations;
}

/// The cells that have a weight and a value above 0.
inline Cells links_among(const Cells& cells) {
  Cells result{cells.arity};
  for (Cells::Size e = 0; e < cells.size(); ++e) {
    if (cells.weights[e] > 0 && cells.values[e] > 0) result.add(cells, e);
  }
  return result;
}

}  // namespace sca::relational::detail
