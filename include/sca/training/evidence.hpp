#pragma once

#include <concepts>
#include <optional>
#include <variant>
#include <vector>

#include "sca/data/comparisons.hpp"
#include "sca/data/graded_pairs.hpp"
#include "sca/training/options.hpp"

namespace sca {

/// How many of its nearest neighbours each item is paired with.
struct Neighbors {
  int similar = 10;     ///< From its own class.
  int dissimilar = 30;  ///< From the other classes.
};

/// The paper's choice. On its digits the default is as accurate, with under half of the pairs.
inline constexpr Neighbors paper_neighbors{15, 80};

struct PairEvidence {
  enum class Kind {
    labels,
    grades,  ///< Each rated pair is there with both labels.
    links,   ///< The dissimilar pairs are only not known to be links.
  };

  Pairs pairs;
  Kind kind = Kind::labels;
  std::optional<double> base_rate{};  ///< The true share of similar pairs, if these are a sample.
  Pairs presumed{};  ///< Nobody gave these. They are trained on, but count in no reported figure.
};

struct ClassEvidence {
  std::vector<int> classes;  ///< Numbered from 0, and negative for a row with no label.
  std::optional<Neighbors> neighbors{};
};

/// What a fit learns from: labelled pairs, classes, or lists from comparisons.
using Evidence = std::variant<PairEvidence, ClassEvidence, Lists>;

/// Each checks a source against the number of items, and gives its evidence.
inline Evidence evidence_of(const Pairs& pairs, Index items, const FitOptions&) {
  detail::check(pairs, items);
  return PairEvidence{pairs};
}

inline Evidence evidence_of(const GradedPairs& pairs, Index items, const FitOptions&) {
  detail::check_rows(pairs, items);
  const auto differs = [&](const GradedPair& pair) { return pair.grade != pairs[0].grade; };
  detail::require(std::any_of(pairs.begin(), pairs.end(), differs),
                  "there must be pairs with different ratings, or there is nothing to learn");
  PairEvidence evidence{pairs.labelled(), PairEvidence::Kind::grades};
  detail::check(evidence.pairs, items);
  return evidence;
}

inline Evidence evidence_of(const Comparisons& comparisons, Index items, const FitOptions&) {
  const Lists& lists = comparisons.lists();
  detail::require(lists.pairs().weight(true) > 0,
                  "there are no comparisons: add some, with a weight above 0");
  for (Index list = 0; list < lists.size(); ++list) {
    for (Index at = lists.start(list); at < lists.start(list + 1); ++at) {
      const Index row = std::max(lists.pairs()[at].first, lists.pairs()[at].second);
      detail::require(row < items, "comparison ", list, " names row ", row, ", but there are only ",
                      items, " items");
    }
  }
  return lists;
}

/// Pairs, GradedPairs, Labels, Tags, Links, Triplets, OddOneOut or Quadruplets.
template <class Type>
concept Supervision = requires(const Type& source, Index items, const FitOptions& options) {
  { evidence_of(source, items, options) } -> std::same_as<Evidence>;
};

}  // namespace sca
