#include "similarity/test_pairs.hpp"

#include <algorithm>

namespace sca::cli {
namespace {

constexpr Index sample_size = 200000;

/// Weighs a sample so that its similar pairs have the share `base_rate`.
Pairs at_base_rate(const Pairs& sample, double base_rate) {
  require(sample.has_both_labels(), "there must be both similar and dissimilar pairs of items");
  const double sampled = sample.base_rate();
  Pairs pairs;
  for (const Pair& pair : sample) {
    pairs.add(pair.first, pair.second, pair.similar,
              pair.similar ? base_rate / sampled : (1 - base_rate) / (1 - sampled));
  }
  return pairs;
}

Pairs pairs_of(const Pairs& pairs, Index, std::uint64_t) { return pairs; }
Pairs pairs_of(const GradedPairs& pairs, Index, std::uint64_t) { return pairs.labelled(); }

Pairs pairs_of(const Links& links, Index items, std::uint64_t seed) {
  const Index count = std::ssize(links.edges());
  require(count > 0, "there are no links between different items");
  const Index possible = items * (items - 1) / 2;
  const Index ratio = std::max<Index>(sample_size / count, 1);
  return at_base_rate(links.sample(items, ratio, seed),
                      static_cast<double>(count) / static_cast<double>(possible));
}

Pairs pairs_of(const Tags& tags, Index, std::uint64_t seed) {
  const Tags::Sample sample = tags.sample(sample_size, seed);
  return at_base_rate(sample.pairs, sample.base_rate);
}

Pairs pairs_of(const Labels& labels, Index items, std::uint64_t seed) {
  return pairs_of(labels.tags(), items, seed);
}

Pairs pairs_of(const Comparisons&, Index, std::uint64_t) {
  fail("comparisons do not say which pairs are similar; give --pairs, --links, --labels or --tags");
}

}  // namespace

TestPairs test_pairs(const EvidenceFiles& files, const io::ItemTable& items,
                     const GivenEvidence& evidence, std::uint64_t seed) {
  TestPairs test{
      std::visit([&](const auto& kind) { return pairs_of(kind, items.rows(), seed); }, evidence),
      !files.pairs};
  if (const auto* labels = std::get_if<Labels>(&evidence)) {
    test.labels = *labels;
  } else if (files.has_labels(items)) {
    test.labels = files.read_labels(items);
  }
  return test;
}

}  // namespace sca::cli
