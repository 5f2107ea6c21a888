#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "sca/table/detail/rarities.hpp"

// Distances between two texts.
namespace sca::detail {

/// Tokens are compared this many at a time.
inline constexpr std::size_t token_lanes = 8;
using TokenLanes = Token __attribute__((vector_size(token_lanes * sizeof(Token))));

inline Token sum_of(const TokenLanes& lanes) {
  Token sum = 0;
#pragma GCC unroll 8
  for (std::size_t lane = 0; lane < token_lanes; ++lane) sum += lanes[lane];
  return sum;
}

inline Token squared_level(Token token) { return (token & 0xFFU) * (token & 0xFFU); }
inline float mass_of(std::uint64_t squared_levels) {
  return static_cast<float>(squared_levels) / (0xFF * 0xFF);
}

/// Sorts the tokens, and returns how many are distinct. Those come first.
inline std::size_t sort_distinct(std::span<Token> tokens) {
  // Counting the smaller ones has no branch to mispredict, and is the quicker for so few.
  constexpr std::size_t few = 128;
  if (tokens.size() > few) {
    std::ranges::sort(tokens);
    return std::ranges::unique(tokens).begin() - tokens.begin();
  }
  constexpr Token none = 0;  // No token has a rarity of 0.
  std::array<Token, few + token_lanes> given, sorted;
  std::ranges::fill_n(std::ranges::copy(tokens, given.begin()).out, token_lanes, ~none);
  std::ranges::fill_n(sorted.begin(), std::ssize(tokens), none);
  for (const Token token : tokens) {
    TokenLanes smaller{}, some;
    for (std::size_t at = 0; at < tokens.size(); at += token_lanes) {
      std::memcpy(&some, &given[at], sizeof some);
      smaller -= __builtin_convertvector(some < token, TokenLanes);  // True is -1.
    }
    sorted[sum_of(smaller)] = token;
  }
  std::size_t count = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    tokens[count] = sorted[at];
    count += sorted[at] != none;
  }
  return count;
}

/// The sum of the squared rarities of the tokens that two sorted lists share.
inline float shared_mass(std::span<const Token> a, std::span<const Token> b) {
  std::uint64_t sum = 0;
  std::size_t i = 0, j = 0;
  while (i + token_lanes <= a.size() && j + token_lanes <= b.size()) {
    TokenLanes found{}, some;
    std::memcpy(&some, &a[i], sizeof some);
#pragma GCC unroll 8
    for (std::size_t other = 0; other < token_lanes; ++other)
      found |= __builtin_convertvector(some == b[j + other], TokenLanes);
    const TokenLanes levels = some & found & 0xFFU;
    sum += sum_of(levels * levels);
    const Token x = a[i + token_lanes - 1];
    const Token y = b[j + token_lanes - 1];
    i += token_lanes * (x <= y);
    j += token_lanes * (y <= x);
  }
  while (i < a.size() && j < b.size()) {
    // No branch depends on the tokens, as none could be predicted.
    const Token x = a[i];
    const Token y = b[j];
    sum += squared_level(x) * static_cast<Token>(x == y);
    i += x <= y;
    j += y <= x;
  }
  return mass_of(sum);
}

inline constexpr std::size_t most_edited_letters = 64;

/// The insertions, deletions, changes and swaps of neighbours that turn one text into the other, up
/// to most_edited_letters of each. A column of the usual table is held as the bits of its steps
/// (Myers, 1999; Hyyrö, 2003).
inline int edit_distance(std::string_view a, std::string_view b) {
  a = a.substr(0, most_edited_letters);
  b = b.substr(0, most_edited_letters);
  if (a == b) return 0;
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
