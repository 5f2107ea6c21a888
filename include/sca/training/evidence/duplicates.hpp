#pragma once

#include <algorithm>
#include <optional>
#include <variant>
#include <vector>

#include "sca/data/disjoint_sets.hpp"
#include "sca/training/mining.hpp"

// Labels that name entities, and links between copies, both say which records are duplicates. Two
// records drawn at random are too easy to tell apart to show where a duplicate ends.
namespace sca::detail {

/// The same number for rows that a chain of similar pairs joins.
inline std::vector<int> linked_groups(const Pairs& pairs, Index items) {
  DisjointSets sets(items);
  for (const Pair& pair : pairs) {
    if (pair.similar) sets.join({pair.first, pair.second});
  }
  const std::vector<Index> numbers = sets.numbers();
  return {numbers.begin(), numbers.end()};
}

/// Some records against their duplicates and their nearest other records, if that is what the
/// evidence is about.
inline std::optional<Pairs> duplicate_pairs(const Evidence& evidence, const ItemView& items,
                                            const Coordinates& coordinates, int threads) {
  constexpr Index fewest_groups = 10;
  constexpr double largest_usual_group = 10;
  constexpr double largest_of_few = 3;
  constexpr Neighbors neighbors{.similar = 10, .dissimilar = 8};
  constexpr Index most_anchors = 4000;
  constexpr Index most_compared = 1000000000;
  std::vector<int> groups;
  if (const auto* labels = std::get_if<ClassEvidence>(&evidence)) groups = labels->classes;
  const auto* links = std::get_if<PairEvidence>(&evidence);
  if (links && links->kind == PairEvidence::Kind::links)
    groups = linked_groups(links->pairs, items.rows());
  if (groups.empty()) return {};

  const Rows pool = labelled_rows(groups);
  Rows sizes(std::ranges::max(groups) + 1);
  for (const Index row : pool) ++sizes[groups[row]];
  Rows anchors = pool;
  std::erase_if(anchors, [&](Index row) { return sizes[groups[row]] < 2; });
  const Index count = std::ranges::count_if(sizes, [](Index size) { return size > 1; });
  // A few small groups could be classes, unless they hold only two or three records each.
  const double largest = count < fewest_groups ? largest_of_few : largest_usual_group;
  if (count == 0 || std::ranges::max(sizes) == std::ssize(pool) ||
      double(anchors.size()) > largest * double(count))
    return {};

  Random(0).shuffle(anchors);
  anchors.resize(std::min({std::ssize(anchors), most_anchors,
                           std::max<Index>(most_compared / std::ssize(pool), lane_count)}));
  const std::vector<float> ones(groups.size(), 1);
  Lists lists;
  Miner{groups, ones, neighbors, 0, threads}.add_lists(
      anchors, pool, plain_ranking(items, coordinates)(anchors, pool), lists);
  return lists.pairs();
}

}  // namespace sca::detail
