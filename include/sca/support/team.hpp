#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "sca/support/random.hpp"

namespace sca {

/// Processes that go through one fit in step, each with all of the evidence, and divide its heavy
/// work. sca/mpi.hpp has one. Every member makes the same calls, and gets the same bits from them.
class Team {
 public:
  virtual ~Team() = default;

  virtual int size() const = 0;
  virtual int rank() const = 0;

  /// Replaces the values with their sums over the members.
  virtual void sum(std::span<double> values) = 0;

  /// The values of all the members, in the order of their ranks.
  virtual std::vector<double> join(std::span<const double> own) = 0;

  /// Whether `position` is in this member's run of 0 to count - 1.
  bool owns(Index position, Index count) const { return position * size() / count == rank(); }
};

namespace detail {

/// A hash of what the members of a team must have in common.
class Fingerprint {
 public:
  void add(Index place, double value) {
    hash_ = std::rotl(hash_, 1) + scramble(std::bit_cast<std::uint64_t>(value) + scramble(place));
  }

  bool is_shared_by(Team& team) const {
    const auto own = static_cast<double>(scramble(hash_) >> 11U);
    return std::ranges::count(team.join({&own, 1}), own) == team.size();
  }

 private:
  std::uint64_t hash_ = 0;
};

}  // namespace detail
}  // namespace sca
