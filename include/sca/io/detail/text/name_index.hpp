#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sca/support/eigen.hpp"

namespace sca::io::detail {

/// Finds a name's position in a list that someone else owns. For a million ids, std::unordered_map
/// takes longer than all the rest of reading their table.
class NameIndex {
 public:
  explicit NameIndex(const std::vector<std::string>& names)
      : names_(&names), slots_(std::bit_ceil(2 * names.size() + 2)) {}

  std::optional<Index> find(std::string_view name) const {
    const Slot& slot = slots_[locate(name, hash_of(name))];
    return slot.position < 0 ? std::nullopt : std::optional<Index>(slot.position);
  }

  /// Takes in the next name of the list, and returns the position of the first with its text.
  Index add_next() {
    if (2 * (count_ + 1) > std::ssize(slots_)) grow();
    // In a long list, each slot is a wait for memory.
    constexpr std::size_t ahead = 16;
    if (count_ + ahead < names_->size())
      __builtin_prefetch(&slots_[hash_of((*names_)[count_ + ahead]) & (slots_.size() - 1)]);
    const std::uint32_t hash = hash_of((*names_)[count_]);
    Slot& slot = slots_[locate((*names_)[count_], hash)];
    if (slot.position < 0) slot = {hash, count_};
    ++count_;
    return slot.position;
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::int32_t position = -1;
  };

  static std::uint32_t hash_of(std::string_view name) {
    return std::hash<std::string_view>()(name);
  }

  /// The slot that has the name, or else the empty one where it would go.
  std::size_t locate(std::string_view name, std::uint32_t hash) const {
    for (std::size_t at = hash;; ++at) {
      at &= slots_.size() - 1;
      const Slot& slot = slots_[at];
      if (slot.position < 0 || (slot.hash == hash && (*names_)[slot.position] == name)) return at;
    }
  }

  void grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.position >= 0) slots_[locate((*names_)[slot.position], slot.hash)] = slot;
    }
  }

  const std::vector<std::string>* names_;
  std::vector<Slot> slots_;
  std::int32_t count_ = 0;
};

}  // namespace sca::io::detail
