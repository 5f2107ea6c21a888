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

}  // namespace

TestPairs test_pairs(const EvidenceFiles& files, const io::ItemTable& items, std::uint64_t seed) {
  files.require_evidence(items);
  TestPairs test{{}, !files.pairs};
  if (files.has_labels(items)) test.labels = files.read_labels(items);
  if (files.pairs) {
    test.pairs = files.read_pairs(items);
  } else if (files.links) {
    const Links links = files.read_links(items);
    const Index count = std::ssize(links.edges());
    require(count > 0, files.links.path, ": there are no links between different items");
    const Index possible = items.rows() * (items.rows() - 1) / 2;
    const Index ratio = std::max<Index>(sample_size / count, 1);
    test.pairs = at_base_rate(links.sample(items.rows(), ratio, seed),
                              static_cast<double>(count) / static_cast<double>(possible));
  } else {
    const Tags::Sample sample = test.labels->tags().sample(sample_size, seed);
    test.pairs = at_base_rate(sample.pairs, sample.base_rate);
  }
  return test;
}

}  // namespace sca::cli
