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
  TokenCounts(Index rows, const TokenReader& read) : rows_(rows), step_(divide_up(rows, sample)) {
    std::vector<std::uint32_t> hashes;
    std::vector<Token> tokens;
    for (Index row = 0; row < rows; row += step_) {
      read(std::min(rows - 1, row + static_cast<Index>(scramble(row) % step_)), tokens);
      for (const Token& token : tokens) hashes.push_back(token.hash);
    }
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

  /// From 1 for a token that every record has, to `levels` for one that is unique.
  int rarity(Index count, int levels) const {
    const int most = std::bit_width(static_cast<std::uint64_t>(rows_));
    const int own = std::bit_width(static_cast<std::uint64_t>(count / 2));
    return (levels * std::max(most - own, 0) + most / 2) / most;
  }

 private:
  static constexpr Index sample = 100'000;

  Index rows_;
  Index step_;
  std::vector<std::uint16_t> counts_;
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
    for (const Token& token : tokens) ranked_.push_back({token, counts_(token)});
    const Index whole = std::ranges::count(tokens, false, &Token::partial);
    if (std::ssize(tokens) > short_record) take_turns(ranked_);
    fill(sketch);

    common_.clear();
    Index room = most_rare;
    for (const Ranked& entry : ranked_) {
      if (counts_.is_alone(entry.count)) continue;
      const bool wanted = !entry.token.partial || whole <= few_words;
      if (entry.count > rare_) {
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
    std::array<std::uint32_t, 4> least{0xffff, 0xffff, 0xffff, 0xffff};
    const auto factor = static_cast<std::uint32_t>(scramble(order + 1) | 1U);
    for (const Ranked& entry : common_) {
      std::uint32_t hash = entry.token.hash * factor >> 16U;
      for (std::uint32_t& kept : least) {
        hash = std::max(hash, std::exchange(kept, std::min(kept, hash)));
      }
    }
    std::uint64_t result = 0;
    for (const std::uint32_t kept : least) result = result << 16U | kept;
    return result;
  }

 private:
  struct Ranked {
    Token token;
    Index count = 0;
    Index turn = 0;
  };

  // These bound the keys of a record, and so the time and memory that it takes.
  static constexpr Index most_rare = 48;
  static constexpr Index most_joined = 5;

  /// With so few words, errors could spoil them all, so their ends become keys too.
  static constexpr Index few_words = 5;

  /// Fewer tokens than this all have room, in the sketch and among the keys.
  static constexpr Index short_record = 64;

  /// Lets the fields take turns, each with its rarest token first. A long text then cannot crowd
  /// out the short fields.
  static void take_turns(std::vector<Ranked>& entries) {
    const auto by = [&](auto lead) {
      std::ranges::sort(entries, {}, [&](const Ranked& entry) {
        return lead(entry) << 48U | std::min<std::uint64_t>(entry.count, 0xffffff) << 24U |
               entry.token.hash >> 8U;
      });
    };
    by([](const Ranked& entry) { return std::uint64_t{entry.token.field}; });
    for (std::size_t k = 0; k < entries.size(); ++k) {
      const bool follows = k > 0 && entries[k - 1].token.field == entries[k].token.field;
      entries[k].turn = follows ? entries[k - 1].turn + 1 : 0;
    }
    by([](const Ranked& entry) { return std::min<std::uint64_t>(entry.turn, 0xffff); });
  }

  void fill(Sketch& sketch) const {
    constexpr int heaviest = 4;
    int room = Sketch::bits / 2;
    for (const Ranked& entry : ranked_) {
      const int weight = counts_.is_alone(entry.count)
                             ? !entry.token.partial
                             : counts_.rarity(entry.count, entry.token.partial ? 2 : heaviest);
      if ((room -= weight) < 0) break;
      sketch.add(entry.token.hash, weight);
    }
    sketch.finish();
  }

  const TokenCounts& counts_;
  Index rare_;
  bool thorough_;
  std::vector<Ranked> ranked_, common_;
};

}  // namespace sca::detail::matching
