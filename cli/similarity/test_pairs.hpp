#pragma once

#include <optional>

#include "similarity/inputs.hpp"

namespace sca::cli {

/// Labelled pairs to judge a model by, from whichever of pairs, links and labels were given.
struct TestPairs {
  Pairs pairs;
  bool sampled = false;  ///< If so, they are weighted to stand for all pairs of the items.
  std::optional<Labels> labels{};
};

TestPairs test_pairs(const EvidenceFiles& files, const io::ItemTable& items, std::uint64_t seed);

}  // namespace sca::cli
