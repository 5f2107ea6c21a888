#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "sca/match/keys.hpp"

// Most pairs that meet in a block share one value and nothing else. Their pattern shows that at
// once, and the model's verdicts on a sample show which patterns never match.
namespace sca::detail::matching {

/// A hash of where two records agree.
using Pattern = std::uint16_t;

/// The same, with roughly how alike their sketches are.
inline Pattern refined(Pattern pattern, float likeness) {
  constexpr float levels = 8;
  constexpr unsigned stride = 40503;
  return static_cast<Pattern>(
      pattern + stride * static_cast<unsigned>(1 + levels * std::max(likeness, 0.0F)));
}

/// A byte for the first token of each field, and one for its last. Fields past eight share bytes.
class FieldEnds {
 public:
  FieldEnds() = default;

  explicit FieldEnds(std::span<const Token> tokens) {
    for (std::size_t k = 0; k < tokens.size(); ++k) {
      const Token token = tokens[k];
      const std::uint64_t byte = std::uint64_t{1 + token.hash % 255} << (token.field % 8 * 8);
      if (k == 0 || tokens[k - 1].field != token.field) firsts_ ^= byte;
      if (k + 1 == tokens.size() || tokens[k + 1].field != token.field) lasts_ ^= byte;
    }
  }

  Pattern pattern(const FieldEnds& other) const {
    const std::uint64_t agreed = (filled(firsts_) & ~filled(firsts_ ^ other.firsts_)) |
                                 (filled(lasts_) & ~filled(lasts_ ^ other.lasts_)) >> 1U;
    return static_cast<Pattern>((agreed ^ agreed >> 29U) * 0x9e3779b97f4a7c15U >> 48U);
  }

 private:
  /// The top bit of each byte that is not 0.
  static std::uint64_t filled(std::uint64_t bytes) {
    constexpr std::uint64_t low = 0x7f7f7f7f7f7f7f7fU;
    return (((bytes & low) + low) | bytes) & ~low;
  }

  std::uint64_t firsts_ = 0;
  std::uint64_t lasts_ = 0;
};

inline constexpr std::size_t pattern_count = std::numeric_limits<Pattern>::max() + 1;

/// The patterns that are not worth scoring. The rough ones spare a look at the sketches too.
struct Hopeless {
  std::vector<bool> rough = std::vector<bool>(pattern_count);
  std::vector<bool> refined = rough;
};

/// How the pairs of each pattern fared, for a fair sample of the rows.
class PatternTally {
 public:
  /// A row's matches share a weight of 1, so that a large group of copies hides no lone match.
  void add_match(Pattern pattern, double weight) { entries_[pattern].matches += weight; }
  void add_failure(Pattern pattern) { ++entries_[pattern].failures; }

  /// Marks the patterns that fail most for each match, until those hold a small share of them.
  void mark_hopeless(Index rows, std::vector<bool>& hopeless) const {
    constexpr double share_lost = 0.002;
    // A pattern that has had no match yet is taken to have had this much of one.
    constexpr double unseen = 0.03;
    double may_lose = 0;
    Index failures = 0;
    std::vector<Pattern> order;
    for (std::size_t pattern = 0; pattern < pattern_count; ++pattern) {
      may_lose += share_lost * entries_[pattern].matches;
      failures += entries_[pattern].failures;
      if (entries_[pattern].failures > 0) order.push_back(static_cast<Pattern>(pattern));
    }
    std::ranges::stable_sort(order, {}, [&](Pattern pattern) {
      return (entries_[pattern].matches + unseen) / static_cast<double>(entries_[pattern].failures);
    });
    for (const Pattern pattern : order) {
      may_lose -= entries_[pattern].matches + unseen;
      // Below one failure a row, there is little time left to save.
      if (may_lose < 0 || failures < rows) return;
      failures -= entries_[pattern].failures;
      hopeless[pattern] = true;
    }
  }

 private:
  struct Entry {
    double matches = 0;
    Index failures = 0;
  };
  std::vector<Entry> entries_ = std::vector<Entry>(pattern_count);
};

}  // namespace sca::detail::matching
