#include "similarity/test_pairs.hpp"

namespace sca::cli {
namespace {

Pairs representative_pairs(const Pairs& pairs, Index, std::uint64_t) { return pairs; }
Pairs representative_pairs(const GradedPairs& pairs, Index, std::uint64_t) {
  return pairs.labelled();
}

/// The closer pairs show what the components are for. No pair is known to be dissimilar.
Pairs representative_pairs(const Comparisons& comparisons, Index, std::uint64_t) {
  Pairs closer;
  for (const Pair& pair : comparisons.lists().pairs()) {
    if (pair.similar) closer.add(pair);
  }
  return closer;
}

}  // namespace

TestPairs test_pairs(const EvidenceFiles& files, const io::ItemTable& items,
                     const GivenEvidence& evidence, std::uint64_t seed) {
  TestPairs test{
      std::visit([&](const auto& kind) { return representative_pairs(kind, items.rows(), seed); },
                 evidence),
      !files.pairs};
  if (const auto* labels = std::get_if<Labels>(&evidence)) {
    test.labels = *labels;
  } else if (files.has_labels(items)) {
    test.labels = files.read_labels(items);
  }
  return test;
}

}  // namespace sca::cli
