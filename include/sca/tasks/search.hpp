#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "sca/similarity/noisy_or.hpp"
#include "sca/support/smallest.hpp"

namespace sca {

struct Hit {
  Index item = 0;
  double probability = 0;  ///< Of the whole model, as are the log-odds.
  double log_odds = 0;
  Index component = 0;  ///< The one with the largest share, or the one that was asked for.
  double merit = 0;     ///< What the hits are in order of. Only its order has a meaning.
};

/// The hits of each query.
using SearchHits = std::vector<std::vector<Hit>>;

/// Whether to leave `item` out of the hits for the query at this position.
using Exclude = std::function<bool(Index query, Index item)>;

struct SearchOptions {
  Index top = 10;
  /// Ranks by this component alone: its local probability times its gates.
  std::optional<Index> component{};
};

/// Exact search for the most similar items. Hits come best first, and ties go to the lower row.
/// It keeps what it needs of the model and the items, and any number of threads may search at once.
template <Metric MetricType, class Local = LogisticSimilarity<typename MetricType::Scalar>>
class SearchIndex {
 public:
  using Exclude = sca::Exclude;

  SearchIndex(const NoisyOr<MetricType, Local>& model, const ItemView& items, int threads = 0)
      : scorer_(model, items, threads) {}

  Index size() const { return scorer_.size(); }

  /// The hits for each row of `queries`.
  std::vector<std::vector<Hit>> search(const ItemView& queries, const SearchOptions& options = {},
                                       const Exclude& exclude = {}) const {
    std::vector<Index> rows(queries.rows());
    std::iota(rows.begin(), rows.end(), 0);
    return find(scorer_.prepare(queries), rows, options, exclude);
  }

  /// The hits for each of the index's own `rows`, leaving that row out.
  std::vector<std::vector<Hit>> neighbors(const std::vector<Index>& rows,
                                          const SearchOptions& options = {},
                                          const Exclude& exclude = {}) const {
    for (const Index row : rows) check_row(row);
    return find(scorer_.items(), rows, options, [&](Index query, Index item) {
      return item == rows[query] || (exclude && exclude(query, item));
    });
  }

  /// The `top` hits for each query among its own `candidates`, such as a vector store gives.
  SearchHits search_among(const ItemView& queries,
                          const std::vector<std::vector<Index>>& candidates,
                          Index top = SearchOptions().top, const Exclude& exclude = {}) const {
    check_top(top);
    detail::require(std::ssize(candidates) == queries.rows(), "there are ", candidates.size(),
                    " lists of candidates for ", queries.rows(), " queries");
    const Prepared prepared = scorer_.prepare(queries);
    SearchHits hits(queries.rows());
    scorer_.for_each_batch(queries.rows(), [&](std::span<const Index> batch) {
      for (const Index query : batch) {
        std::vector<Edge> edges;
        for (const Index item : candidates[query]) {
          check_row(item);
          if (!(exclude && exclude(query, item))) edges.push_back(detail::edge_of(query, item));
        }
        std::vector<Hit> all(edges.size());
        detail::Smallest<double> best(std::min(top, std::ssize(edges)));
        scorer_.score_run(prepared, edges, [&](const Block& block, Index begin, Index count) {
          const Lanes<Scalar> merits = block.merit();
          for (Index i = 0; i < count; ++i) {
            if (-merits[i] >= best.bound()) continue;
            best.offer(-merits[i], begin + i);
            all[begin + i] = hit_of(block, i, edges[begin + i].second, {});
          }
        });
        for (const auto& [key, at] : best.sorted()) hits[query].push_back(all[at]);
      }
    });
    return hits;
  }

  /// The probabilities of listed pairs of the index's items.
  template <PairList List>
  Eigen::VectorXd similarity(const List& pairs) const {
    Eigen::VectorXd result(pairs.size());
    scorer_.score(pairs, [&](const Block& block, Index begin, Index count) {
      const Lanes<Scalar> log_odds = block.log_odds();
      for (Index i = 0; i < count; ++i) result[begin + i] = detail::sigmoid(double{log_odds[i]});
    });
    return result;
  }

 private:
  using Scalar = typename MetricType::Scalar;
  using Scorer = detail::Scorer<MetricType, Local>;
  using Block = typename Scorer::Block;
  using Prepared = typename Scorer::Prepared;

  static void check_top(Index top) {
    detail::require(top >= 1, "top is ", top, ", but must be 1 or more");
  }

  void check_row(Index row) const {
    detail::require(row >= 0 && row < size(), "there is no row ", row, ": the index has ", size());
  }

  std::vector<std::vector<Hit>> find(const Prepared& queries, const std::vector<Index>& rows,
                                     const SearchOptions& options, const Exclude& exclude) const {
    const Index components = scorer_.parameters().components();
    const Index component = options.component.value_or(0);
    check_top(options.top);
    detail::require(component >= 0 && component < components, "there is no component ", component,
                    ": the model has ", components);
    std::vector<std::vector<Hit>> hits(rows.size());
    scorer_.for_each_batch(std::ssize(rows), [&](std::span<const Index> batch) {
      std::vector best(batch.size(), detail::Smallest<Scalar>(std::min(options.top, size())));
      std::vector<detail::Ceiling<Scalar, Local>> ceilings(batch.size());
      const auto offer = [&](const Block& block, Index query, Index begin, Index count) {
        const Lanes<Scalar> keys = options.component ? Lanes<Scalar>(-strength(block, component))
                                                     : Lanes<Scalar>(-block.merit());
        const Scalar bound = best[query].bound();
        if (detail::least_lane(keys) >= bound) return;
        for (Index i = 0; i < count; ++i) {
          if (keys[i] < best[query].bound() && !(exclude && exclude(batch[query], begin + i))) {
            best[query].offer(keys[i], begin + i);
          }
        }
        if (best[query].bound() == bound) return;
        const double score = -best[query].bound();
        const double probability = options.component
                                       ? std::exp(score) * block[component].reliability
                                       : detail::sigmoid(score);
        ceilings[query].aim_at(block, probability, options.component);
      };
      scorer_.scan(queries, std::span(rows).subspan(batch[0], batch.size()), 0, size(), offer,
                   ceilings);
      for (std::size_t query = 0; query < batch.size(); ++query) {
        for (const auto& [key, item] : best[query].sorted()) {
          hits[batch[query]].push_back(describe(queries, rows[batch[query]], item, options));
        }
      }
    });
    return hits;
  }

  /// The logarithm of one component's local probability times its gates.
  static Lanes<Scalar> strength(const Block& block, Index k) {
    const Lanes<Scalar> within = block.before_tail(k, block[k].distance);
    const Lanes<Scalar> probability = block[k].similarity(within).probability + Block::tiny;
    return (probability * block[k].gates * block.presence).log() - (block[k].distance - within);
  }

  static Hit hit_of(const Block& block, Index lane, Index item, std::optional<Index> asked) {
    Index strongest = 0;
    for (Index k = 1; k < block.size(); ++k) {
      if (block[k].fires[lane] > block[strongest].fires[lane]) strongest = k;
    }
    const double log_odds = block.log_odds()[lane];
    return {item, detail::sigmoid(log_odds), log_odds, asked.value_or(strongest),
            asked ? strength(block, *asked)[lane] : log_odds};
  }

  Hit describe(const Prepared& queries, Index row, Index item, const SearchOptions& options) const {
    Hit hit;
    scorer_.scan(queries, std::span(&row, 1), item, item + 1, [&](const Block& block, auto...) {
      hit = hit_of(block, 0, item, options.component);
    });
    return hit;
  }

  Scorer scorer_;
};

}  // namespace sca
