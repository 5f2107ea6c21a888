#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "sca/match/sketch.hpp"
#include "sca/support/parallel.hpp"
#include "sca/support/random.hpp"

namespace sca::detail::matching {

/// Something that two records can share, such as a word or a value.
struct Token {
  std::uint32_t hash = 0;
  std::uint16_t field = 0;
  bool partial = false;  ///< It is one end of a word, which survives an error at the other end.
};

/// Gives a record's tokens, field by field. A blank record has none.
using TokenReader = std::function<void(Index row, std::vector<Token>& tokens)>;

/// About how many records have each token. It is counted on a sample, to stay in the cache.
class TokenCounts {
 public:
  TokenCounts(Index rows, const TokenReader& read) : step_(rows / sample + 1) {
    std::vector<std::uint32_t> hashes;
    std::vector<Token> tokens;
    for (Index row = 0; row < rows; row += step_) {
      read(std::min(rows - 1, row + static_cast<Index>(scramble(row) % step_)), tokens);
      for (const Token& token : tokens) hashes.push_back(token.hash);
    }
    const int most = std::bit_width(static_cast<std::uint64_t>(rows));
    for (int own = 0; own < most; ++own) rarities_[own] = 255 * (most - own) / most;
    counts_.resize(std::bit_ceil(std::clamp<std::size_t>(hashes.size(), 1U << 16U, 1U << 22U)));
    for (const std::uint32_t hash : hashes) {
      std::uint16_t& count = counts_[hash & (counts_.size() - 1)];
      count += count < std::numeric_limits<std::uint16_t>::max();
    }
  }

  Index operator()(const Token& token) const {
    return step_ * counts_[token.hash & (counts_.size() - 1)];
  }

  /// Whether a token with this count is known to be in no other record.
  bool is_alone(Index count) const { return step_ == 1 && count == 1; }

  /// From 0 for a token that every record has, to 255 for one that is unique.
  std::uint32_t rarity(Index count) const {
    return rarities_[std::bit_width(static_cast<std::uint64_t>(count / 2))];
  }

 private:
  static constexpr Index sample = 100'000;

  Index step_;
  std::vector<std::uint16_t> counts_;
  std::array<std::uint8_t, 64> rarities_{};  ///< By the bits of half the count.
};

/// Turns a record's tokens into its sketch, and the keys under which it meets other records: each
/// rare token, and pairs of common ones.
class KeyMaker {
 public:
  /// A token is rare if at most `rare` records have it.
  KeyMaker(const TokenCounts& counts, Index rare, bool thorough)
      : counts_(counts), rare_(rare), thorough_(thorough) {}

  void make(std::span<const Token> tokens, Sketch& sketch, std::vector<std::uint32_t>& keys) {
    ranked_.clear();
    for (const Token& token : tokens) {
      const Index count = counts_(token);
      const std::uint32_t worth =
          counts_.rarity(count) >> (counts_.is_alone(count) ? 2 + token.partial : token.partial);
      ranked_.push_back(
          {token, static_cast<std::uint8_t>(worth), count > rare_, counts_.is_alone(count)});
    }
    const Index whole = std::ranges::count(tokens, false, &Token::partial);
    if (std::ssize(tokens) > short_record) take_turns(ranked_);
    fill(sketch);

    common_.clear();
    Index room = most_rare;
    for (const Ranked& entry : ranked_) {
      if (entry.alone) continue;
      const bool wanted = !entry.token.partial || whole <= few_words;
      if (entry.common) {
        if (wanted) common_.push_back(entry);
      } else if ((wanted || thorough_) && room-- > 0) {
        keys.push_back(entry.token.hash);
      }
    }
    take_turns(common_);
    const Index joined = std::min(std::ssize(common_), most_joined);
    if (joined > 0) keys.push_back(common_[0].token.hash);
    for (Index one = 0; one < joined; ++one) {
      for (Index other = 0; other < one; ++other) {
        const std::uint64_t sum =
            std::uint64_t{common_[one].token.hash} + common_[other].token.hash;
        keys.push_back(static_cast<std::uint32_t>(scramble(sum)));
      }
    }
  }

  /// The last record's place in one of several orders, each of which puts records with the same
  /// common tokens side by side. It is their four least hashes.
  std::uint64_t place(int order) const {
    std::array<std::uint32_t, 4> least{0xfff, 0xfff, 0xfff, 0xfff};
    const auto factor = static_cast<std::uint32_t>(scramble(order + 1) | 1U);
    for (const Ranked& entry : common_) {
      std::uint32_t hash = entry.token.hash * factor >> 20U;
      for (std::uint32_t& kept : least) {
        hash = std::max(hash, std::exchange(kept, std::min(kept, hash)));
      }
    }
    std::uint64_t result = 0;
    for (const std::uint32_t kept : least) result = result << 12U | kept;
    return result << 16U;
  }

 private:
  struct Ranked {
    Token token;
    std::uint8_t worth = 0;  ///< What sharing it tells of a pair.
    bool common = false;
    bool alone = false;
    std::uint8_t turn = 0;
  };

  // These bound the keys of a record, and so the time and memory that it takes.
  static constexpr Index most_rare = 48;
  static constexpr Index most_joined = 5;

  /// With so few words, errors could spoil them all, so their ends become keys too.
  static constexpr Index few_words = 5;

  /// Fewer tokens than this all have room, in the sketch and among the keys.
  static constexpr Index short_record = 64;

  /// Lets the fields take turns, each with its worthiest token first. A long text then cannot crowd
  /// out the short fields.
  void take_turns(std::vector<Ranked>& entries) {
    const auto by = [&](auto lead) {
      order_.clear();
      for (const Ranked& entry : entries) {
        const std::uint64_t rank =
            std::uint64_t{lead(entry)} << 9U | (entry.alone ? 256U : 255U - entry.worth);
        order_.push_back((rank << 15U | entry.token.hash >> 17U) << 24U | order_.size());
      }
      std::ranges::sort(order_);
      spare_.clear();
      for (const std::uint64_t key : order_) spare_.push_back(entries[key & 0xffffffU]);
      entries.swap(spare_);
    };
    by([](const Ranked& entry) { return entry.token.field; });
    for (std::size_t k = 0; k < entries.size(); ++k) {
      const bool follows = k > 0 && entries[k - 1].token.field == entries[k].token.field;
      entries[k].turn = follows ? std::min(entries[k - 1].turn + 1, 255) : 0;
    }
    by([](const Ranked& entry) { return entry.turn; });
  }

  /// A part of a bit is rounded up for that share of the hashes.
  void fill(Sketch& sketch) const {
    constexpr std::uint32_t heaviest = 4;
    int room = Sketch::bits / 2;
    for (const Ranked& entry : ranked_) {
      const auto weight =
          static_cast<int>((heaviest * entry.worth + (entry.token.hash >> 24U)) >> 8U);
      room -= weight;
      if (room < 0) break;
      sketch.add(entry.token.hash, weight);
    }
    sketch.finish();
  }

  const TokenCounts& counts_;
  Index rare_;
  bool thorough_;
  std::vector<Ranked> ranked_, common_, spare_;
  std::vector<std::uint64_t> order_;
};

}  // namespace sca::detail::matching
