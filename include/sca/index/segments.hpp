#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "sca/runtime_model.hpp"

namespace sca::detail {

/// Exact search among items that keep coming. They are held in a few runs, each prepared once. A
/// run is merged with the one before when it grows as long, so each item is prepared log N times.
class Segments {
 public:
  explicit Segments(RuntimeModel model)
      : model_(std::move(model)), features_(model_.shape().features) {}

  const RuntimeModel& model() const { return model_; }
  Index size() const { return runs_.empty() ? 0 : runs_.back().first + runs_.back().rows->rows(); }

  /// If it throws, nothing has changed.
  void add(const ItemView& items) {
    check_width(items, features_);
    if (items.rows() == 0) return;
    const Index had = size();
    Index first = had;
    auto merged = runs_.end();
    while (merged != runs_.begin() && merged[-1].rows->rows() <= 2 * (had - first + items.rows())) {
      first = (--merged)->first;
    }
    const auto rows = std::make_shared<SparseRows<double>>(had - first + items.rows(), features_);
    const ItemView known = view();
    ItemView::Row cells;
    for (Index row = 0; row < rows->rows(); ++row) {
      first + row < had ? known.read(first + row, cells) : items.read(first + row - had, cells);
      require(rows->data().size() + std::ssize(cells) <= std::numeric_limits<int>::max(),
              "the items are past the limit of 2^31 non-zero cells");
      rows->startVec(row);
      for (const auto& [column, value] : cells) rows->insertBack(row, column) = value;
    }
    rows->finalize();
    rows->data().squeeze();
    Run run{first, rows, *rows, model_.search_index(*rows)};
    runs_.erase(merged, runs_.end());
    runs_.push_back(std::move(run));
  }

  /// All the items. It is valid until the next add().
  ItemView view() const {
    return {size(), features_, [this](Index number, ItemView::Row& cells) {
              const auto run = std::ranges::upper_bound(runs_, number, {}, &Run::first) - 1;
              run->view.read(number - run->first, cells);
            }};
  }

  /// With `candidates`, which are in order, only those are scored for each query.
  SearchHits search(const ItemView& queries, const std::vector<Rows>* candidates,
                    const SearchOptions& options, const Exclude& exclude) const {
    check_width(queries, features_);
    SearchHits hits(queries.rows());
    for (const Run& run : runs_) {
      const auto left_out = [&](Index query, Index row) { return exclude(query, run.first + row); };
      const SearchHits found =
          candidates ? run.index.search_among(queries, run.own(*candidates), options.top, left_out)
                     : run.index.search(queries, options, left_out);
      for (Index query = 0; query < queries.rows(); ++query) {
        for (const Hit& hit : found[query]) hits[query].emplace_back(hit).item += run.first;
      }
    }
    for (Index query = 0; runs_.size() > 1 && query < queries.rows(); ++query) {
      std::ranges::stable_sort(hits[query], std::greater(), &Hit::merit);
      hits[query].resize(std::min(std::ssize(hits[query]), options.top));
    }
    return hits;
  }

 private:
  struct Run {
    Index first;
    std::shared_ptr<const SparseRows<double>> rows;
    ItemView view;
    RuntimeIndex index;

    /// Those of the `numbers` that are in this run, as its rows.
    std::vector<Rows> own(const std::vector<Rows>& numbers) const {
      std::vector<Rows> result(numbers.size());
      for (std::size_t query = 0; query < numbers.size(); ++query) {
        for (const Index number : numbers[query]) {
          if (number >= first && number < first + view.rows())
            result[query].push_back(number - first);
        }
      }
      return result;
    }
  };

  RuntimeModel model_;
  Index features_;
  std::vector<Run> runs_;
};

}  // namespace sca::detail
