#pragma once

#include <utility>
#include <vector>

#include "sca/data/sampling.hpp"
#include "sca/training/evidence.hpp"

namespace sca {

/// Links alone: a listed pair is similar, and any other is taken to be dissimilar. Direction and
/// repeats do not count, nor does a link from an item to itself.
class Links {
 public:
  explicit Links(const std::vector<Edge>& links) {
    for (Index i = 0; i < std::ssize(links); ++i) {
      rows_ = std::max<Index>({rows_, Index{links[i].first} + 1, Index{links[i].second} + 1});
      detail::checked_edge(links[i].first, links[i].second, i);
    }
    edges_ = detail::distinct_edges(links);
  }

  /// Sorted, each with its lower row first.
  const std::vector<Edge>& edges() const { return edges_; }

  /// The links, and `ratio` times as many other pairs of `items` rows, or all that there are.
  Pairs sample(Index items, Index ratio, std::uint64_t seed = 0) const {
    check(items);
    detail::require(ratio >= 0 && ratio <= 1000000, "the ratio of non-links to links is ", ratio,
                    ", but must be from 0 to 1,000,000");
    Random random(seed);
    Pairs pairs;
    for (const Edge& edge : edges_) pairs.add(edge.first, edge.second, true);
    for (const Edge& edge : detail::sample_edges(items, ratio * pairs.size(), edges_, random)) {
      pairs.add(edge.first, edge.second, false);
    }
    return pairs;
  }

  void check(Index items) const {
    detail::require(rows_ <= items, "a link names row ", rows_ - 1, ", but there are only ", items,
                    " items");
  }

  friend Evidence evidence_of(const Links& links, Index items, const FitOptions& options) {
    constexpr Index most_pairs = 4000000;
    constexpr Index most_for_each_link = 30;
    const Index count = std::ssize(links.edges_);
    const Index possible = items * (items - 1) / 2;
    links.check(items);
    detail::require(count > 0, "there are no links between different items");
    detail::require(count < possible, "every pair is linked, so none is dissimilar");
    const Index ratio = std::clamp<Index>(most_pairs / count, 2, most_for_each_link);
    return PairEvidence{links.sample(items, ratio, options.seed), PairEvidence::Kind::links,
                        static_cast<double>(count) / static_cast<double>(possible)};
  }

 private:
  std::vector<Edge> edges_;
  Index rows_ = 0;
};

}  // namespace sca
