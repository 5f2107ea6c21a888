#pragma once

#include <optional>
#include <utility>

#include "sca/data/sampling.hpp"
#include "sca/data/split.hpp"
#include "sca/training/options.hpp"

namespace sca::detail {

/// The pairs of a fit, divided for validation.
struct Division {
  Pairs training;
  Pairs validation;
  Pairs calibration{};  ///< Held-out pairs that were not mined, if the others were.
};

/// More validation pairs than this cost time and settle nothing more.
inline constexpr Index most_validation_pairs = 30000;

inline bool has_of_each_label(const Pairs& pairs, Index least) {
  Index counts[] = {0, 0};
  for (const Pair& pair : pairs) counts[pair.similar] += pair.weight > 0;
  return std::min(counts[0], counts[1]) >= least;
}

/// Pairs with at least one held-out item.
inline Pairs any_held_out(Split& split) {
  for (const Pair& pair : split.held_out) split.mixed.add(pair);
  return thin(split.mixed, most_validation_pairs);
}

/// The pairs that are not in `validation`. Sampled and mined pairs can fall there by chance, and a
/// held-out link would then be trained on as a non-link.
inline Pairs outside(const Pairs& validation, const Pairs& pairs) {
  const std::vector<Edge> held = distinct_edges(validation);
  Pairs rest;
  for (const Pair& pair : pairs) {
    if (!std::binary_search(held.begin(), held.end(), unordered(pair.first, pair.second))) {
      rest.add(pair);
    }
  }
  require(rest.has_both_labels(),
          "training needs similar and dissimilar pairs that are not in the validation set");
  return rest;
}

/// Sets aside a fifth of the items or a tenth of the pairs, or nothing if that would be too few to
/// judge by. `unmined` is null unless `pairs` were mined.
inline std::optional<Division> divide(const Pairs& pairs, const Pairs* unmined, Holdout holdout,
                                      std::uint64_t seed) {
  if (holdout == Holdout::none) return std::nullopt;
  Division division;
  if (holdout == Holdout::pairs) {
    Split split = split_by_pair(pairs, 0.1, seed);
    division = {std::move(split.training), thin(split.held_out, most_validation_pairs)};
    if (unmined) division.calibration = split_by_pair(*unmined, 0.1, seed).held_out;
  } else {
    const std::vector<bool> marks = choose_items(pairs, 0.2, seed);
    if (std::count(marks.begin(), marks.end(), true) < 10) return std::nullopt;
    Split split = split_by_marks(pairs, marks);
    // Mined pairs stand for a query against known items. Otherwise both items may be new.
    const bool both = !unmined && has_of_each_label(split.held_out, 100);
    division = {std::move(split.training),
                both ? thin(split.held_out, most_validation_pairs) : any_held_out(split)};
    if (unmined) {
      Split sample = split_by_marks(*unmined, marks);
      division.calibration = any_held_out(sample);
    }
  }
  if (!has_of_each_label(division.validation, 15) || !has_of_each_label(division.training, 15)) {
    return std::nullopt;
  }
  return division;
}

}  // namespace sca::detail
