#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "sca/data/schema.hpp"
#include "sca/table/detail/text.hpp"

namespace sca::detail {

/// Finds a text's position in a list by its hash.
class Positions {
 public:
  explicit Positions(const std::vector<std::string>& texts)
      : slots_(std::bit_ceil(2 * texts.size() + 1)) {
    for (Index at = 0; at < std::ssize(texts); ++at) {
      const std::uint64_t hash = hash_of(texts[at]);
      slots_[slot_of(hash)] = {hash, at};
    }
  }

  /// -1 if it is not listed.
  Index operator()(std::uint64_t hash) const { return slots_[slot_of(hash)].position; }

 private:
  struct Slot {
    std::uint64_t hash = 0;
    Index position = -1;
  };

  std::size_t slot_of(std::uint64_t hash) const {
    std::size_t at = hash & (slots_.size() - 1);
    while (slots_[at].position >= 0 && slots_[at].hash != hash) at = (at + 1) & (slots_.size() - 1);
    return at;
  }

  std::vector<Slot> slots_;
};

/// A term's hash in the upper 24 bits, and its rarity in the lower 8. Two records that share a term
/// have the same token for it, whether training saw it or not.
using Token = std::uint32_t;

/// From 0 for a term in every row to 1 for a term in one.
inline float rarity_of(Token token) { return static_cast<float>(token & 0xFFU) / 0xFF; }

/// The inverse document frequency of terms.
class Rarities {
 public:
  Rarities(const Terms& terms, Index rows) : position(terms.texts) {
    const double all = std::log(static_cast<double>(rows) + 1);
    for (const double count : terms.rows) {
      const double level = std::round(0xFF * (1 - std::log(count) / all));
      levels_.push_back(static_cast<std::uint8_t>(std::clamp(level, 1.0, 255.0)));
    }
  }

  Token token(std::uint64_t hash) const {
    const Index at = position(hash);
    return static_cast<Token>(hash >> 40U) << 8U | (at < 0 ? 0xFFU : levels_[at]);
  }

  Positions position;

 private:
  std::vector<std::uint8_t> levels_;
};

}  // namespace sca::detail
