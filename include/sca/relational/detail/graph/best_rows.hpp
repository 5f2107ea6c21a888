#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <set>
#include <utility>
#include <vector>

namespace sca::relational::detail {

/// The most probable rows so far.
class BestRows {
 public:
  using Row = std::vector<std::int32_t>;

  BestRows(std::size_t limit, bool distinct) : limit_(limit), distinct_(distinct) {}

  bool full() const { return rows_.size() == limit_; }

  /// What a new row must exceed.
  double bar() const { return !full() ? 0 : rows_.empty() ? 1 : -rows_.rbegin()->first; }

  /// What this row must exceed on account of its own earlier offers.
  double bar(const Row& row) const {
    const auto found = offered_.find(row);
    return found == offered_.end() ? 0 : found->second;
  }

  /// Raises a row's bar past any probability.
  void exclude(const Row& row) { offered_[row] = 1; }

  /// The probability must exceed both bars.
  void add(const Row& row, double probability) {
    if (distinct_) rows_.erase({-std::exchange(offered_[row], probability), row});
    if (full()) rows_.erase(std::prev(rows_.end()));
    rows_.emplace(-probability, row);
  }

  /// Each with its probability negated, so that the best comes first.
  const std::multiset<std::pair<double, Row>>& rows() const { return rows_; }

 private:
  std::size_t limit_;
  bool distinct_;
  std::multiset<std::pair<double, Row>> rows_;
  std::map<Row, double> offered_;
};

}  // namespace sca::relational::detail
