#pragma once

#include <algorithm>
#include <vector>

#include "sca/data/items.hpp"

namespace sca::detail {

/// Gives a flag of its own to each value that a column has many times. Such numbers often work as
/// codes, like a standard fee or a legal limit, and say more than their size does.
class RepeatedValues {
 public:
  RepeatedValues() = default;

  explicit RepeatedValues(const Items<float>& items) {
    std::vector<std::vector<float>> columns(items.cols());
    for (Index row = 0; row < items.rows(); ++row) {
      items.for_each(row, [&](Index column, float value) {
        if (value != 0) columns[column].push_back(value);
      });
    }
    for (std::vector<float>& values : columns) {
      starts_.push_back(std::ssize(values_));
      std::ranges::sort(values);
      for (auto run = values.begin(), end = run; run != values.end(); run = end) {
        end = std::find_if(run, values.end(), [&](float value) { return value != *run; });
        // The ends are left out, so a column that is a flag already gets none.
        const bool is_end =
            (run == values.begin() && *run < 0) || (end == values.end() && *run > 0);
        if (end - run >= many_times && !is_end) values_.push_back(*run);
      }
    }
    starts_.push_back(std::ssize(values_));
    if (std::ssize(values_) * items_a_flag > items.rows()) values_.clear();
  }

  /// The items, with the flags after their own columns.
  SCA_ONCE Items<float> operator()(const Items<float>& items) const {
    if (values_.empty()) return items;
    const Index width = items.cols() + std::ssize(values_);
    const ItemView flagged(items.rows(), width, [&](Index row, ItemView::Row& cells) {
      cells.clear();
      items.for_each(row, [&](Index column, float value) {
        if (value != 0) cells.push_back({column, value});
      });
      for (std::size_t at = 0, own = cells.size(); at < own; ++at) {
        const auto [column, value] = cells[at];
        const auto end = values_.begin() + starts_[column + 1];
        const auto found = std::lower_bound(values_.begin() + starts_[column], end, value);
        if (found != end && *found == value) {
          cells.push_back({items.cols() + (found - values_.begin()), flag});
        }
      }
    });
    return {flagged, {Eigen::VectorXd::Zero(width), Eigen::VectorXd::Ones(width)}};
  }

 private:
  static constexpr Index many_times = 5;
  /// More flags than this allows come from coarse measurements, such as pixels, and not from codes.
  static constexpr Index items_a_flag = 16;
  /// A flag's size, beside columns that vary by about 1. It is rare, so the ridge must let it
  /// count.
  static constexpr double flag = 3;

  std::vector<Index> starts_;
  std::vector<float> values_;
};

}  // namespace sca::detail
