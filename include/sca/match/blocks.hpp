#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "sca/match/finder.hpp"
#include "sca/match/patterns.hpp"

namespace sca::detail::matching {

/// Finds the items that look most like a record, in a time that does not grow with their number.
/// Items with a key in common form a block. A record looks at all of its small blocks and at its
/// neighbours in the large ones, and compares sketches. Rows from `items` on are queries: they
/// look, but are not seen.
class Blocks {
 public:
  struct Near {
    std::int32_t row = 0;
    std::int32_t item = 0;
    float likeness = 0;
    Pattern pattern = 0;
  };
  using Found = std::vector<Near>;  ///< For some rows, one after another.

  Blocks(Index items, Index rows, const TokenReader& read, int threads)
      : items_(items),
        rows_(rows),
        row_mask_(std::bit_ceil<std::uint64_t>(rows) - 1),
        small_(std::max(least_small, effort / std::max<Index>(rows, 1))),
        sketches_(rows),
        ends_(rows),
        blank_(rows),
        threads_(threads) {
    const TokenCounts counts(rows, read);
    for (Part& part : parts_) {
      part.places.resize(rows);
      part.chunks.resize(divide_up(rows, chunk));
      part.ends.resize(rows);
    }
    parallel_ranges(rows, chunk, threads, [&](Index begin, Index count) {
      KeyMaker maker(counts, small_, small_ > least_small);
      std::vector<Token> tokens;
      std::vector<std::uint32_t> keys;
      for (Index row = begin; row < begin + count; ++row) {
        read(row, tokens);
        ends_[row] = FieldEnds(tokens);
        blank_[row] = tokens.empty();
        keys.clear();
        maker.make(tokens, sketches_[row], keys);
        for (const std::uint32_t key : keys) {
          parts_[key % orders].chunks[row / chunk].push_back(key / orders);
        }
        for (int order = 0; Part& part : parts_) {
          part.places[row] = (maker.place(order++) & ~row_mask_) | row;
          part.ends[row] = part.chunks[row / chunk].size();
        }
      }
    });
    parallel_for(orders, threads, [&](Index order) { arrange(parts_[order]); });
  }

  Index items() const { return items_; }
  Index rows() const { return rows_; }
  bool is_blank(Index row) const { return blank_[row] != 0; }

  /// For each of `rows`, the `top` nearest of the items whose pattern is not `hopeless`.
  std::vector<Found> search(std::span<const Index> rows, Index top,
                            const Hopeless& hopeless) const {
    const Index batch = std::clamp<Index>(std::ssize(rows) / 64, 1, chunk);
    std::vector<Found> found(divide_up(std::ssize(rows), batch));
    parallel_ranges(std::ssize(rows), batch, threads_, [&](Index begin, Index count) {
      std::vector<bool> seen(items_);
      std::array<Found, together> met;
      // Each step starts to fetch what the next one reads, for several rows together.
      for (Index at = begin; at < begin + count; at += together) {
        const auto some = rows.subspan(at, std::min(together, begin + count - at));
        for (const Index row : some) prefetch(row);
        for (std::size_t k = 0; k < some.size(); ++k) meet(some[k], top / growth, met[k]);
        for (std::size_t k = 0; k < some.size(); ++k) sift(met[k], hopeless, seen);
        for (std::size_t k = 0; k < some.size(); ++k) {
          keep_nearest(met[k], top, hopeless);
          found[begin / batch].append_range(met[k]);
        }
      }
    });
    return found;
  }

 private:
  /// Each key belongs to one of these, which sorts its block. Records that one order parts may be
  /// neighbours in another.
  static constexpr int orders = 4;

  /// A block of at most this many is small. A date of birth among a million people is.
  static constexpr Index least_small = 48;

  /// Over the number of rows, it is the size of a small block in a table that has time for more.
  static constexpr Index effort = 3'000'000;

  static constexpr Index chunk = 2048;
  static constexpr Index together = 8;

  // In `members`, these stand between blocks. A key that has no block points at the first.
  static constexpr std::int32_t wall = -1;
  static constexpr std::uint32_t nowhere = 1;
  static constexpr std::uint32_t in_large = 1U << 31U;

  /// The keys and blocks of one order.
  struct Part {
    /// For each chunk of rows, their keys. arrange() turns each into a position in `members`.
    std::vector<std::vector<std::uint32_t>> chunks;
    std::vector<std::uint32_t> ends;    ///< Of each row's keys, within its chunk.
    std::vector<std::uint64_t> places;  ///< Each row in the low bits, below its place.
    std::vector<std::int32_t> members;

    auto keys(this auto& self, Index row) {
      const std::uint32_t begin = row % chunk == 0 ? 0 : self.ends[row - 1];
      return std::span(self.chunks[row / chunk]).subspan(begin, self.ends[row] - begin);
    }
  };

  /// A counting sort by key. Keys that fall on one slot share a block, which costs only time.
  void arrange(Part& part) const {
    std::size_t total = 0;
    for (const auto& keys : part.chunks) total += keys.size();
    require(total < in_large / 2, "there are too many records to match at once");
    std::vector<std::uint32_t> next(std::bit_ceil(std::max<std::size_t>(total, 1U << 16U)));
    const auto mask = static_cast<std::uint32_t>(next.size() - 1);
    for (Index row = 0; row < items_; ++row) {
      for (const std::uint32_t key : part.keys(row)) ++next[key & mask];
    }
    const std::uint32_t least = items_ == rows_ ? 2 : 1;
    std::uint32_t end = nowhere + 1;
    for (std::uint32_t& slot : next) {
      const std::uint32_t size = slot;
      slot = size < least ? nowhere : end | (size > small_ ? in_large : 0);
      end += size < least ? 0 : size + 1;
    }
    part.members.assign(end, wall);

    std::ranges::sort(part.places);
    // Every step waits for memory, so the three before it are started some rows ahead.
    const auto ahead = [&](Index at) {
      return static_cast<Index>(part.places[std::min(at, rows_ - 1)] & row_mask_);
    };
    for (Index at = 0; at < rows_; ++at) {
      __builtin_prefetch(&part.ends[ahead(at + 24)]);
      __builtin_prefetch(part.keys(ahead(at + 16)).data());
      for (const std::uint32_t key : part.keys(ahead(at + 8)))
        __builtin_prefetch(&next[key & mask]);
      const Index row = ahead(at);
      for (std::uint32_t& key : part.keys(row)) {
        std::uint32_t& slot = next[key & mask];
        key = slot;
        if (row < items_ && slot != nowhere) {
          part.members[slot++ & ~in_large] = static_cast<std::int32_t>(row);
        }
      }
    }
    part.places = decltype(part.places)();
  }

  /// Drops repeats and hopeless patterns. It leaves `seen` as it was.
  void sift(Found& met, const Hopeless& hopeless, std::vector<bool>& seen) const {
    if (met.empty()) return;
    const FieldEnds own = ends_[met[0].row];
    std::size_t kept = 0;
    for (const Near& near : met) {
      const Pattern pattern = own.pattern(ends_[near.item]);
      if (hopeless.rough[pattern] || near.item == near.row || seen[near.item]) continue;
      seen[near.item] = true;
      __builtin_prefetch(&sketches_[near.item]);
      met[kept++] = {near.row, near.item, 0, pattern};
    }
    met.resize(kept);
    for (const Near& near : met) seen[near.item] = false;
  }

  void keep_nearest(Found& met, Index top, const Hopeless& hopeless) const {
    for (Near& near : met) near.likeness = sketches_[near.row].likeness(sketches_[near.item]);
    std::erase_if(met, [&](const Near& near) {
      return hopeless.refined[refined(near.pattern, near.likeness)];
    });
    if (std::ssize(met) <= top) return;
    std::ranges::nth_element(met, met.begin() + top, {},
                             [](const Near& near) { return std::pair(-near.likeness, near.item); });
    met.resize(top);
  }

  void prefetch(Index row) const {
    for (const Part& part : parts_) {
      for (const std::uint32_t key : part.keys(row)) {
        __builtin_prefetch(&part.members[key & ~in_large]);
      }
    }
  }

  /// Lists the items of the row's blocks, up to `reach` on each side in a large one.
  void meet(Index row, Index reach, Found& met) const {
    met.clear();
    for (const Part& part : parts_) {
      for (const std::uint32_t key : part.keys(row)) {
        if (key == nowhere) continue;
        const Index most = (key & in_large) != 0 ? reach : small_;
        const std::int32_t* const own = &part.members[key & ~in_large];
        const auto take = [&](std::int32_t item) {
          __builtin_prefetch(&ends_[item]);
          met.push_back({static_cast<std::int32_t>(row), item});
        };
        for (Index k = row < items_; k <= most && own[k] != wall; ++k) take(own[k]);
        for (Index k = 1; k <= most && own[-k] != wall; ++k) take(own[-k]);
      }
    }
  }

  Index items_;
  Index rows_;
  std::uint64_t row_mask_;
  Index small_;
  std::vector<Sketch> sketches_;
  std::vector<FieldEnds> ends_;
  std::vector<char> blank_;
  std::array<Part, orders> parts_;
  int threads_;
};

}  // namespace sca::detail::matching
