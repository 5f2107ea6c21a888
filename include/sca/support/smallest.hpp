#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "sca/support/eigen.hpp"

namespace sca::detail {

/// Keeps the `count` least of the values that it is offered. Ties go to the earlier position.
template <class Value>
class Smallest {
 public:
  explicit Smallest(Index count, Value bound = std::numeric_limits<Value>::infinity())
      : count_(count), bound_(bound) {
    if (count == 0) bound_ = -std::numeric_limits<Value>::infinity();
  }

  /// Only a value below this can still be kept.
  Value bound() const { return bound_; }

  void offer(Value value, Index position) {
    if (!(value < bound_)) return;
    kept_.emplace_back(value, static_cast<std::int32_t>(position));
    if (std::ssize(kept_) >= 2 * count_) trim();
  }

  /// The values and their positions, least first.
  const std::vector<std::pair<Value, std::int32_t>>& sorted() {
    if (std::ssize(kept_) > count_) trim();
    std::sort(kept_.begin(), kept_.end());
    return kept_;
  }

 private:
  void trim() {
    std::nth_element(kept_.begin(), kept_.begin() + count_ - 1, kept_.end());
    kept_.resize(count_);
    bound_ = kept_.back().first;
  }

  Index count_;
  Value bound_;
  std::vector<std::pair<Value, std::int32_t>> kept_;
};

}  // namespace sca::detail
