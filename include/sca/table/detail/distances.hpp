#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "sca/table/detail/rarities.hpp"

// Distances between two texts.
namespace sca::detail {

/// The sum of the squared rarities of the tokens that two sorted lists share.
inline float shared_mass(std::span<const Token> a, std::span<const Token> b) {
  std::uint64_t sum = 0;
  for (std::size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    // No branch depends on the tokens, as none could be predicted.
    const Token x = a[i];
    const Token y = b[j];
    sum += (x & 0xFFU) * (x & 0xFFU) * static_cast<Token>(x == y);
    i += x <= y;
    j += y <= x;
  }
  return static_cast<float>(sum) / (0xFF * 0xFF);
}

inline constexpr std::size_t most_edited_letters = 64;

/// The insertions, deletions, changes and swaps of neighbours that turn one text into the other, up
/// to most_edited_letters of each. A column of the usual table is held as the bits of its steps
/// (Myers, 1999; Hyyrö, 2003).
inline int edit_distance(std::string_view a, std::string_view b) {
  a = a.substr(0, most_edited_letters);
  b = b.substr(0, most_edited_letters);
  if (a.empty()) return static_cast<int>(b.size());
  std::array<std::uint64_t, 256> places;  // Of each letter in `a`. Only those that occur are set.
  for (const std::string_view text : {a, b}) {
    for (const unsigned char c : text) places[c] = 0;
  }
  for (std::size_t at = 0; at < a.size(); ++at) {
    places[static_cast<unsigned char>(a[at])] |= std::uint64_t{1} << at;
  }
  const std::size_t last = a.size() - 1;
  std::uint64_t up = ~std::uint64_t{0};
  std::uint64_t down = 0;
  std::uint64_t level = 0;  // Where the diagonal step is 0.
  std::uint64_t before = 0;
  int distance = static_cast<int>(a.size());
  for (const unsigned char c : b) {
    const std::uint64_t equal = places[c];
    const std::uint64_t swapped = ((~level & equal) << 1U) & before;
    level = (((equal & up) + up) ^ up) | equal | down | swapped;
    const std::uint64_t rises = down | ~(level | up);
    const std::uint64_t falls = up & level;
    distance += static_cast<int>(rises >> last & 1U) - static_cast<int>(falls >> last & 1U);
    up = falls << 1U | ~(level | (rises << 1U | 1U));
    down = level & (rises << 1U | 1U);
    before = equal;
  }
  return distance;
}

}  // namespace sca::detail
