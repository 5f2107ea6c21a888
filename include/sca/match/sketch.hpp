#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace sca::detail::matching {

/// A record's tokens as a Bloom filter that fills one cache line. Comparing two takes a hundredth
/// of the time of scoring their pair.
class alignas(64) Sketch {
 public:
  static constexpr int bits = 448;

  /// A token's weight is the number of bits that it sets.
  void add(std::uint32_t hash, int weight) {
    for (int k = 0; k < weight; ++k) {
      hash = hash * 0x9e3779b1U + 0x7f4a7c15U;
      const std::uint64_t bit = std::uint64_t{hash} * bits >> 32U;
      words_[bit / 64] |= std::uint64_t{1} << bit % 64;
    }
  }

  /// To be called after the last token.
  void finish() {
    filled_ = static_cast<float>(shared(*this));
    scale_ = 1 / std::sqrt(std::max(filled_ * (1 - filled_ / bits), 1.0F));
  }

  /// The correlation of the bits: 1 for equal records, and about 0 for unrelated ones.
  float likeness(const Sketch& other) const {
    const float by_chance = filled_ * other.filled_ * (1.0F / bits);
    return (static_cast<float>(shared(other)) - by_chance) * (scale_ * other.scale_);
  }

 private:
  int shared(const Sketch& other) const {
    int count = 0;
#pragma GCC unroll 7
    for (std::size_t k = 0; k < words_.size(); ++k) {
      count += std::popcount(words_[k] & other.words_[k]);
    }
    return count;
  }

  std::array<std::uint64_t, bits / 64> words_{};
  float filled_ = 0;
  float scale_ = 0;
};

}  // namespace sca::detail::matching
