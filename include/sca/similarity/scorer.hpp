#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "sca/similarity/ceiling.hpp"
#include "sca/similarity/prepared_items.hpp"
#include "sca/similarity/units.hpp"

namespace sca::detail {

/// A model and a set of items, prepared for scoring against each other or against queries.
/// It keeps what it needs of both.
template <Metric MetricType, class Local>
class Scorer {
 public:
  using Scalar = typename MetricType::Scalar;
  using Prepared = PreparedItems<MetricType, Local>;
  using Block = typename Prepared::Block;

  /// Edges are scored this many at a time, so that their distances stay in the cache.
  static constexpr Index batch = 2048;

  template <class Model>
  Scorer(const Model& model, const ItemView& items, int threads)
      : encoder_(model.encoder()),
        coordinates_(scoring_coordinates(model.components(), model.encoder(), items)),
        parameters_(to_parameters(model.components(), model.calibration(), coordinates_)),
        size_(items.rows()),
        threads_(threads),
        items_(prepare(items)) {}

  /// For a model that is still in training, and items that are already encoded.
  Scorer(Parameters parameters, Coordinates coordinates, const ItemView& items, int threads)
      : coordinates_(std::move(coordinates)),
        parameters_(std::move(parameters)),
        size_(items.rows()),
        threads_(threads),
        items_(prepare(items)) {}

  SCA_ONCE Prepared prepare(const ItemView& items) const {
    encoder_.check(items, coordinates_.unit.size());
    Prepared prepared;
    const ItemView encoded = encoder_(items, views_in_use(parameters_), threads_);
    prepared.prepare(Items<Scalar>(encoded, coordinates_), parameters_, threads_);
    return prepared;
  }

  const Prepared& items() const { return items_; }
  const Parameters& parameters() const { return parameters_; }
  Index size() const { return size_; }

  /// Calls visit(block, begin, count), from any thread, for each 16 of `pairs`.
  template <class List, class Visit>
  void score(const List& pairs, const Visit& visit) const {
    check_rows(pairs, size_);
    parallel_ranges(std::ssize(pairs), batch, threads_, [&](Index start, Index total) {
      std::vector<Edge> edges(total);
      for (Index i = 0; i < total; ++i) {
        edges[i] = edge_of(pairs[start + i].first, pairs[start + i].second);
      }
      score_run(items_, edges, [&](const Block& block, Index begin, Index count) {
        visit(block, start + begin, count);
      });
    });
  }

  /// The same on this thread, for a few `edges` whose first rows are those of `firsts`.
  template <class Visit>
  void score_run(const Prepared& firsts, std::span<const Edge> edges, const Visit& visit) const {
    const Index total = std::ssize(edges);
    Block block(parameters_.calibration);
    parameters_.configure(block);
    Matrix<Scalar> distances = Matrix<Scalar>::Zero(padded(total), block.size());
    if (total > 0) firsts.distances(items_, edges, distances);
    for (Index begin = 0; begin < total; begin += lane_count) {
      firsts.infer(items_, edges.subspan(begin), distances, begin, block);
      visit(block, begin, std::min<Index>(lane_count, total - begin));
    }
  }

  /// Calls visit(block, query, first_item, count) for the items from `begin` to `end`, 16 at a
  /// time and in order, against each of these `rows` of `queries`. `query` counts along `rows`.
  /// All the rows visit a tile of the items while it is in the cache. It skips the items that a
  /// query's entry in `ceilings` rules out, and a visit may change that entry.
  template <class Visit>
  void scan(const Prepared& queries, std::span<const Index> rows, Index begin, Index end,
            const Visit& visit, std::span<const Ceiling<Scalar, Local>> ceilings = {}) const {
    Block block(parameters_.calibration);
    parameters_.configure(block);
    const Index tile = std::min<Index>(128, padded(end - begin));
    // The spare rows keep the columns from falling on the same cache sets.
    Matrix<Scalar> distances(tile * std::ssize(rows) + lane_count, block.size());
    for (Index start = begin; start < end; start += tile) {
      const Index count = std::min(tile, end - start);
      queries.grid(items_, rows, start, count, tile, distances);
      for (Index query = 0; query < std::ssize(rows); ++query) {
        for (Index at = 0; at < count; at += lane_count) {
          if (!ceilings.empty() && ceilings[query].rules_out(distances, query * tile + at))
            continue;
          const Index size = std::min<Index>(lane_count, count - at);
          std::array<Edge, lane_count> edges;
          for (Index i = 0; i < lane_count; ++i) edges[i] = edge_of(rows[query], start + at + i);
          queries.infer(items_, std::span(edges).first(size), distances, query * tile + at, block);
          visit(block, query, start + at, size);
        }
      }
    }
  }

  /// Calls task(rows), from any thread, for runs of 0 to count - 1 that suit scan().
  void for_each_batch(Index count, const std::function<void(std::span<const Index>)>& task) const {
    const Index size = std::clamp<Index>(count / (4 * thread_count(threads_)), 1, 32);
    parallel_ranges(count, size, threads_, [&](Index begin, Index total) {
      std::vector<Index> rows(total);
      std::iota(rows.begin(), rows.end(), begin);
      task(rows);
    });
  }

 private:
  Encoder encoder_;
  Coordinates coordinates_;
  Parameters parameters_;
  Index size_;
  int threads_;
  Prepared items_;
};

/// Calls visit(block, begin, count), from any thread, for each 16 of `pairs`. Where the pairs are
/// few, only their own items are read.
template <class MetricType, class Local, class Model, class List, class Visit>
void score_pairs(const Model& model, const ItemView& items, const List& pairs, int threads,
                 const Visit& visit) {
  check_rows(pairs, items.rows());
  const Index count = std::ssize(pairs);
  const bool few = 2 * count < items.rows();
  std::vector<Edge> edges(count);
  std::vector<Index> rows;
  for (Index i = 0; i < count; ++i) {
    const Edge edge = edge_of(pairs[i].first, pairs[i].second);
    edges[i] = few ? edge_of(2 * i, 2 * i + 1) : edge;
    if (few) rows.insert(rows.end(), {edge.first, edge.second});
  }
  Scorer<MetricType, Local>(model, few ? items.select(std::move(rows)) : items, threads)
      .score(edges, visit);
}

}  // namespace sca::detail
