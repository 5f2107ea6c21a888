#pragma once

#include <algorithm>
#include <optional>

#include "sca/io/detail/bytes/limits.hpp"

namespace sca::io::detail {

/// What the values of a relation say of its kind. A few odd ones do not change it.
class CellValues {
 public:
  void add(double value) {
    ++count_;
    zeros_ += value == 0;
    ones_ += value == 1;
    minus_ones_ += value == -1;
    // Boyer and Moore's vote: the lead is at least the winner's count less all the others.
    if (lead_ == 0) usual_ = value;
    lead_ += value == usual_ ? 1 : -1;
  }

  Index count() const { return count_; }
  Index ones() const { return ones_; }
  double usual() const { return usual_; }

  /// Whether one positive value is on nearly every row, so that it only says "listed".
  bool are_links() const {
    return ones_ == count_ || (count_ >= telling && usual_ > 0 && count_ - lead_ <= 2 * odd_ones());
  }

  /// Whether they are 1 and 0, or 1 and -1.
  bool are_yes_and_no() const {
    return count_ - ones_ - std::max(zeros_, minus_ones_) <= odd_ones();
  }

 private:
  /// Among fewer values than this, none is odd.
  static constexpr Index telling = 10;

  Index odd_ones() const { return count_ < telling ? 0 : std::max<Index>(1, count_ / 100); }

  Index count_ = 0, zeros_ = 0, ones_ = 0, minus_ones_ = 0, lead_ = 0;
  double usual_ = 1;
};

}  // namespace sca::io::detail
