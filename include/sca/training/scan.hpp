#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "sca/similarity/scorer.hpp"
#include "sca/support/product.hpp"

// Scores a few items against many, which is how neighbours are found.
namespace sca::detail {

using Rows = std::vector<Index>;

/// Writes scores(i, item), from any thread, for the anchors from `first` on against each item of a
/// pool. The matrix has its size already, with at most 16 rows.
using Scan = std::function<void(Index first, RowMatrix<float>& scores)>;

/// Scores by a model's log-odds. The scorer holds the pool, and must outlive the result.
template <class MetricType, class Local>
Scan scan_by(const Scorer<MetricType, Local>& scorer, const ItemView& anchors) {
  return [&scorer, queries = scorer.prepare(anchors)](Index first, RowMatrix<float>& scores) {
    Rows rows(scores.rows());
    std::iota(rows.begin(), rows.end(), first);
    scorer.scan(queries, rows, 0, scorer.size(),
                [&](const auto& block, Index query, Index begin, Index count) {
                  const Lanes<float> narrow = block.log_odds().template cast<float>();
                  copy_lanes(narrow.data(), 1, count, &scores(query, begin));
                });
  };
}

/// The same, but it keeps the scorer.
template <class MetricType, class Local>
Scan model_scan(Scorer<MetricType, Local> pool, const ItemView& anchors) {
  const auto kept = std::make_shared<const Scorer<MetricType, Local>>(std::move(pool));
  return [kept, scan = scan_by(*kept, anchors)](Index first, RowMatrix<float>& scores) {
    scan(first, scores);
  };
}

/// Scores by one distance, many times faster: 2 u'Mv - v'Mv orders a pool as -(u - v)'M(u - v)
/// does. M is the square of `factor`, plus `weights` on its diagonal.
template <std::same_as<float> Scalar = float>
Scan distance_scan(const ItemView& anchors, const ItemView& pool, const Coordinates& coordinates,
                   const Matrix<Scalar>& factor, std::vector<Scalar> weights) {
  const Items<Scalar> firsts(anchors, coordinates);
  const Items<Scalar> seconds(pool, coordinates);
  const Index rank = factor.rows();
  Strips<Scalar> first_images;
  Strips<Scalar> second_images;
  if (rank > 0) {
    firsts.project(Strips<Scalar>(factor, rank), first_images, 1);
    seconds.project(Strips<Scalar>(factor, rank), second_images, 1);
  }
  std::vector<Scalar> squares(seconds.rows());
  for (Index row = 0; row < seconds.rows(); ++row) {
    seconds.for_each(row,
                     [&](Index at, Scalar value) { squares[row] += weights[at] * value * value; });
    for (Index i = 0; i < rank; ++i) squares[row] += second_images(i, row) * second_images(i, row);
    // A short row is near to everything, and matches nothing.
    if (seconds.presence_of(row) < 1) squares[row] = std::numeric_limits<Scalar>::max() / 2;
  }
  return [=](Index first, RowMatrix<Scalar>& scores) {
    Strips<Scalar> pulled(1, firsts.cols());  // M u, with an anchor in each lane.
    Strips<Scalar> images(1, rank);
    for (Index lane = 0; lane < scores.rows(); ++lane) {
      firsts.for_each(first + lane,
                      [&](Index at, Scalar value) { pulled(lane, at) = weights[at] * value; });
      for (Index i = 0; i < rank; ++i) images(lane, i) = first_images(i, first + lane);
    }
    if (rank > 0) add_product(factor.data(), rank, 1, factor.cols(), rank, images[0], pulled[0]);
    Strips<Scalar> products;
    seconds.project(pulled, products, 1);
    const Index count = seconds.rows();
    for (Index begin = 0; begin < count; begin += lane_count) {
      const auto of_row = [&](int i) -> Lanes<Scalar> {
        const Index row = std::min(begin + i, count - 1);
        return 2 * products[0][row] - squares[row];
      };
      transpose<Scalar>(of_row, [&](int lane, const Lanes<Scalar>& values) {
        if (lane < scores.rows()) copy_lanes(values.data(), 1, count - begin, &scores(lane, begin));
      });
    }
  };
}

/// Calls visit(anchor, its scores against the pool) for each anchor, from any thread.
inline void for_each_anchor(const Scan& scan, Index anchors, Index pool, int threads,
                            const std::function<void(Index, std::span<const float>)>& visit) {
  parallel_ranges(anchors, lane_count, threads, [&](Index first, Index count) {
    RowMatrix<float> scores(count, pool);
    scan(first, scores);
    for (Index i = 0; i < count; ++i) visit(first + i, cells_of(scores).subspan(i * pool, pool));
  });
}

}  // namespace sca::detail
