#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <numeric>
#include <string_view>
#include <type_traits>
#include <vector>

#include "sca/data/sampling.hpp"
#include "sca/training/evidence.hpp"

namespace sca {

/// Two items are similar if they share a tag. That need not be transitive. An item with no tags
/// is left out.
class Tags {
 public:
  /// `tags[item]` lists that item's tags, as text or as numbers.
  template <std::totally_ordered Tag>
  explicit Tags(const std::vector<std::vector<Tag>>& tags) : tags_(tags.size()) {
    // C strings are compared by their text, not by their address.
    using Key = std::conditional_t<std::convertible_to<Tag, const char*>, std::string_view, Tag>;
    std::map<Key, int> numbers;
    for (Index item = 0; item < std::ssize(tags); ++item) {
      for (const Tag& tag : tags[item]) {
        const int number = numbers.emplace(tag, numbers.size()).first->second;
        members_.resize(numbers.size());
        if (!members_[number].empty() && members_[number].back() == item) continue;
        members_[number].push_back(item);
        tags_[item].push_back(number);
      }
      std::sort(tags_[item].begin(), tags_[item].end());
      if (!tags_[item].empty()) tagged_.push_back(item);
    }
  }

  struct Sample {
    Pairs pairs;
    double base_rate = 0;  ///< The share of similar pairs among all pairs.
  };

  /// All the pairs if there are at most `count`. Otherwise about `count`, drawn uniformly from
  /// each label, half of them similar. Time and memory follow `count`.
  Sample sample(Index count, std::uint64_t seed = 0) const {
    detail::require(count >= 2, "cannot sample ", count, " pairs: ask for 2 or more");
    Random random(seed);
    const Index items = std::ssize(tagged_);
    const Index possible = items * (items - 1) / 2;
    Sample result;
    if (possible <= count) {
      for (const Edge& edge : detail::sample_edges(items, possible, {}, random)) {
        const Index first = tagged_[edge.first];
        const Index second = tagged_[edge.second];
        result.pairs.add(first, second, shared(first, second) > 0);
      }
      if (possible > 0) result.base_rate = result.pairs.base_rate();
      return result;
    }
    result.base_rate = add_similar(count / 2, random, result.pairs) / static_cast<double>(possible);
    const Index dissimilar = count - count / 2;
    for (Index tries = 0, found = 0; found < dissimilar && tries < 100 * count; ++tries) {
      const Index first = tagged_[random.below(items)];
      const Index second = tagged_[random.below(items)];
      if (shared(first, second) > 0) continue;
      result.pairs.add(first, second, false);
      ++found;
    }
    result.base_rate = std::min(result.base_rate, 1 - 1e-6);
    return result;
  }

  friend Evidence evidence_of(const Tags& tags, Index items, const FitOptions& options) {
    constexpr Index pairs_an_item = 60;
    constexpr Index fewest_pairs = 60000;
    constexpr Index most_pairs = 4000000;
    detail::require(std::ssize(tags.tags_) == items, "there are tags for ", tags.tags_.size(),
                    " items, but there are ", items, " items");
    auto [pairs, rate] =
        tags.sample(std::clamp(pairs_an_item * items, fewest_pairs, most_pairs), options.seed);
    detail::require(pairs.weight(true) > 0, "no two items share a tag, so no pair is similar");
    detail::require(pairs.weight(false) > 0, "all items share a tag, so no pair is dissimilar");
    return PairEvidence{.pairs = std::move(pairs), .base_rate = rate};
  }

 private:
  Index shared(Index first, Index second) const {
    Index count = 0;
    for (const int tag : tags_[first]) {
      count += std::binary_search(tags_[second].begin(), tags_[second].end(), tag);
    }
    return count;
  }

  /// Draws within tags, and thins out pairs that several tags offer. Returns an estimate of how
  /// many similar pairs there are, which is exact if none shares two tags.
  double add_similar(Index count, Random& random, Pairs& pairs) const {
    std::vector<Index> ends;
    ends.reserve(members_.size());
    for (const auto& members : members_) {
      ends.push_back(std::ssize(members) * (std::ssize(members) - 1) / 2);
    }
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    if (ends.back() == 0) return 0;
    double draws = 0;
    while (pairs.size() < count) {
      const auto tag = std::upper_bound(ends.begin(), ends.end(), random.below(ends.back()));
      const auto& members = members_[tag - ends.begin()];
      const Index size = std::ssize(members);
      const Index at = random.below(size);
      const Index first = members[at];
      const Index second = members[(at + 1 + random.below(size - 1)) % size];
      ++draws;
      if (random.below(shared(first, second)) == 0) pairs.add(first, second, true);
    }
    return static_cast<double>(ends.back()) * static_cast<double>(count) / draws;
  }

  std::vector<std::vector<int>> tags_;
  std::vector<std::vector<Index>> members_;
  std::vector<Index> tagged_;
};

}  // namespace sca
