#pragma once

#include <vector>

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
      : tfidf_(model.tfidf()),
        features_(model.features()),
        size_(items.rows()),
        threads_(threads),
        coordinates_(scoring_coordinates(model.components(), transform(items))),
        parameters_(to_parameters(model.components(), model.calibration(), coordinates_)),
        items_(prepare(items)) {}

  Prepared prepare(const ItemView& items) const {
    Prepared prepared;
    prepared.prepare(Items<Scalar>(transform(items), coordinates_), parameters_, threads_);
    return prepared;
  }

  const Prepared& items() const { return items_; }
  const Parameters& parameters() const { return parameters_; }
  Index size() const { return size_; }
  int threads() const { return threads_; }

  /// Calls visit(block, begin, count), from any thread, for each 16 of `pairs`.
  template <class List, class Visit>
  void score(const List& pairs, const Visit& visit) const {
    check_rows(pairs, size_);
    parallel_ranges(std::ssize(pairs), batch, threads_, [&](Index start, Index total) {
      std::vector<Edge> edges(total);
      for (Index i = 0; i < total; ++i) {
        edges[i] = {static_cast<std::int32_t>(pairs[start + i].first),
                    static_cast<std::int32_t>(pairs[start + i].second)};
      }
      Block block(parameters_.calibration);
      parameters_.configure(block);
      items_.for_each_block(items_, edges, block,
                            [&](Index begin, Index count) { visit(block, start + begin, count); });
    });
  }

  /// Calls visit(block, first_item, count) for one of `queries` against each 16 items in turn.
  template <class Visit>
  void scan(const Prepared& queries, Index query, const Visit& visit) const {
    Block block(parameters_.calibration);
    parameters_.configure(block);
    std::vector<Edge> edges;
    for (Index start = 0; start < size_; start += batch) {
      edges.resize(std::min(batch, size_ - start));
      for (Index i = 0; i < std::ssize(edges); ++i) {
        edges[i] = {static_cast<std::int32_t>(query), static_cast<std::int32_t>(start + i)};
      }
      queries.for_each_block(items_, edges, block,
                             [&](Index begin, Index count) { visit(block, start + begin, count); });
    }
  }

 private:
  ItemView transform(const ItemView& items) const {
    require(items.cols() == features_, "the items have ", items.cols(),
            " features, but the model takes ", features_);
    return tfidf_(items);
  }

  TfIdf tfidf_;
  Index features_;
  Index size_;
  int threads_;
  Coordinates coordinates_;
  Parameters parameters_;
  Prepared items_;
};

}  // namespace sca::detail
