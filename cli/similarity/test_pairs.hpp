#pragma once

#include <optional>

#include "similarity/inputs.hpp"

namespace sca::cli {

/// Labelled pairs to judge a model by.
struct TestPairs {
  Pairs pairs;
  bool sampled = false;  ///< If so, they are weighted to stand for all pairs of the items.
  std::optional<Labels> labels{};
};

TestPairs test_pairs(const EvidenceFiles& files, const io::ItemTable& items,
                     const GivenEvidence& evidence, std::uint64_t seed);

}  // namespace sca::cli
