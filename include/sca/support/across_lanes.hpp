#pragma once

#include <array>
#include <utility>

#include "sca/support/lanes.hpp"

// Transposes, sums and minima across lanes. Eigen does those for one array at a time, at several
// times the cost.
namespace sca::detail {

/// A square of one vector register a row.
template <class Scalar>
struct Tile {
  static constexpr int width = std::max(EIGEN_MAX_STATIC_ALIGN_BYTES, 16) / sizeof(Scalar);
  using Row [[gnu::vector_size(width * sizeof(Scalar))]] = Scalar;

  using Unaligned [[gnu::aligned(sizeof(Scalar)), gnu::may_alias]] = Row;

  Row rows[width];

  static Row load(const Scalar* values) { return *reinterpret_cast<const Unaligned*>(values); }
  static void store(Row row, Scalar* values) { *reinterpret_cast<Unaligned*>(values) = row; }

  /// The listed values of `a` followed by `b`.
  template <int... positions>
  static Row pick(Row a, Row b) {
#ifdef __clang__
    return __builtin_shufflevector(a, b, positions...);
#else
    return __builtin_shuffle(a, b, decltype(a < b){positions...});
#endif
  }

  /// Rows i and i + half swap the runs of `half` values that lie off the diagonal.
  template <int half>
  void exchange(int i) {
    [&]<int... j>(std::integer_sequence<int, j...>) {
      const Row a = rows[i];
      const Row b = rows[i | half];
      rows[i] = pick<(j & half ? width + (j ^ half) : j)...>(a, b);
      rows[i | half] = pick<(j & half ? width + j : j ^ half)...>(a, b);
    }(std::make_integer_sequence<int, width>());
  }

  template <int half = width / 2>
  void transpose() {
    unrolled<width / 2>([&](int i) { exchange<half>(i / half * 2 * half + i % half); });
    if constexpr (half > 1) transpose<half / 2>();
  }

  /// Leaves the sum of each row in rows[0].
  template <int half = width / 2>
  void sum_rows() {
    unrolled<half>([&](int i) {
      exchange<half>(i);
      rows[i] += rows[i + half];
    });
    if constexpr (half > 1) sum_rows<half / 2>();
  }

  /// Leaves the least value of rows[0] at its start.
  template <int half = width / 2>
  void fold_least() {
    rows[half] = rows[0];
    exchange<half>(0);
    rows[0] = rows[0] < rows[half] ? rows[0] : rows[half];
    if constexpr (half > 1) fold_least<half / 2>();
  }
};

/// Calls write(j, column) for the columns of the 16 x 16 square whose rows are read(i).
template <class Scalar, class Read, class Write>
SCA_FLATTEN void transpose(const Read& read, const Write& write) {
  constexpr int width = Tile<Scalar>::width;
  std::array<Lanes<Scalar>, lane_count> rows;
  std::array<Lanes<Scalar>, lane_count> columns;
  unrolled<lane_count>([&](int i) { rows[i] = read(i); });
  for (int top = 0; top < lane_count; top += width) {
    for (int left = 0; left < lane_count; left += width) {
      Tile<Scalar> tile;
      unrolled<width>([&](int i) { tile.rows[i] = tile.load(&rows[top + i][left]); });
      tile.transpose();
      unrolled<width>([&](int i) { tile.store(tile.rows[i], &columns[left + i][top]); });
    }
  }
  unrolled<lane_count>([&](int j) { write(j, columns[j]); });
}

/// Lane i is read(i).sum().
template <class Scalar, class Read>
SCA_FLATTEN Lanes<Scalar> sum_each(const Read& read) {
  Lanes<Scalar> sums;
  constexpr int width = Tile<Scalar>::width;
  for (int top = 0; top < lane_count; top += width) {
    Tile<Scalar> tile;
    unrolled<width>([&](int i) {
      const Lanes<Scalar> row = read(top + i);
      tile.rows[i] = tile.load(row.data());
      for (int left = width; left < lane_count; left += width)
        tile.rows[i] += tile.load(&row[left]);
    });
    tile.sum_rows();
    tile.store(tile.rows[0], &sums[top]);
  }
  return sums;
}

template <class Scalar>
SCA_FLATTEN Scalar least_lane(const Lanes<Scalar>& values) {
  Tile<Scalar> tile;
  tile.rows[0] = tile.load(values.data());
  for (int left = tile.width; left < lane_count; left += tile.width) {
    const auto next = tile.load(&values[left]);
    tile.rows[0] = tile.rows[0] < next ? tile.rows[0] : next;
  }
  tile.fold_least();
  return tile.rows[0][0];
}

}  // namespace sca::detail
