#pragma once

// The functions of sca/match.hpp, which includes this unless sca::precompiled is linked.

#include <utility>
#include <vector>

#include "sca/match.hpp"
#include "sca/match/finders.hpp"
#include "sca/match/matcher.hpp"
#include "sca/match/questions.hpp"
#include "sca/support/shared.hpp"

namespace sca {
namespace detail::matching {

inline double cut_of(const MatchOptions& options, double usual) {
  const double threshold = options.threshold.value_or(usual);
  require(threshold >= 0 && threshold <= 1, "the threshold is ", threshold,
          ", but must be a probability from 0 to 1");
  return logit(threshold);
}

inline std::vector<MatchedPair> to_matches(const ScoredEdges& pairs, const Sides& sides) {
  std::vector<MatchedPair> matches;
  matches.reserve(pairs.size());
  for (const auto& [edge, log_odds] : pairs) {
    matches.push_back({sides.queries ? edge.first - sides.items.rows() : edge.second,
                       sides.queries ? edge.second : edge.first, sigmoid(log_odds), log_odds});
  }
  return matches;
}

inline Edge from_caller(Edge edge, const Sides& sides) {
  require(edge.first >= 0 && edge.first < sides.seekers() && edge.second >= 0 &&
              edge.second < sides.items.rows(),
          "a pair names rows ", edge.first, " and ", edge.second, ", but they must be below ",
          sides.seekers(), " and ", sides.items.rows());
  return descending(edge.first + (sides.queries ? sides.items.rows() : 0), edge.second);
}

inline ScoredEdges find_pairs(const Finder& finder, double cut, bool one_to_one) {
  ScoredEdges pairs = Matcher(finder, cut).pairs();
  if (one_to_one) keep_one_to_one(pairs, finder.rows);
  return pairs;
}

inline std::vector<MatchedPair> match(const RuntimeModel& model, const Sides& sides,
                                      const MatchOptions& options) {
  const double cut = cut_of(options, model.shape().threshold);
  std::vector<MatchedPair> matches = to_matches(
      find_pairs(finder_for(model, sides, options.graphs), cut, options.one_to_one), sides);
  std::ranges::sort(matches, {}, [](const MatchedPair& pair) {
    return order_of(edge_of(pair.first, pair.second));
  });
  return matches;
}

inline std::vector<Index> clusters(const RuntimeModel& model, const Sides& sides,
                                   const MatchOptions& options) {
  const double cut = cut_of(options, model.shape().threshold);
  const Finder finder = finder_for(model, sides, options.graphs);
  if (!options.one_to_one) return Matcher(finder, cut).clusters();
  DisjointSets groups(finder.rows);
  for (const ScoredEdge& pair : find_pairs(finder, cut, true)) groups.join(pair.edge);
  return groups.numbers();
}

/// The pairs that a question may be about.
inline ScoredEdges pool_of(const RuntimeModel& model, const Sides& sides, Index least,
                           const LabelingOptions& options) {
  if (options.among.empty())
    return likely_pairs(finder_for(model, sides, nullptr), least, options.seed);
  std::vector<Edge> edges;
  edges.reserve(options.among.size());
  for (const Edge edge : options.among) edges.push_back(from_caller(edge, sides));
  std::erase_if(edges, [](Edge edge) { return edge.first == edge.second; });
  ScoredEdges pool = above(no_cut, edges, edge_scorer(model, sides), model.threads());
  sort_and_unite(pool);
  return pool;
}

inline std::vector<MatchedPair> pairs_to_label(const RuntimeModel& model, const Sides& sides,
                                               const Pairs& labelled,
                                               const LabelingOptions& options) {
  require(options.count >= 1, "the count is ", options.count, ", but must be 1 or more");
  Pairs known;
  for (const Pair& pair : labelled) {
    const Edge edge = from_caller({pair.first, pair.second}, sides);
    known.add(edge.first, edge.second, pair.similar, pair.weight);
  }
  const Index least = std::min(options.count, Matcher::most_pairs) + known.size();
  if (std::visit([](const auto& typed) { return typed.fitted(); }, model.any())) {
    Questions questions(pool_of(model, sides, least, options), known, options.seed);
    return to_matches(std::move(questions).around(logit(model.shape().threshold), options.count),
                      sides);
  }
  const RuntimeModel plain(plain_model(sides.items), model.threads());
  Questions questions(pool_of(plain, sides, least, options), known, options.seed);
  return to_matches(std::move(questions).spread(options.count), sides);
}

}  // namespace detail::matching

// NOLINTBEGIN(misc-definitions-in-headers)
SCA_SHARED std::vector<MatchedPair> match(const RuntimeModel& model, const ItemView& items,
                                          const MatchOptions& options) {
  return detail::matching::match(model, {items}, options);
}

SCA_SHARED std::vector<MatchedPair> match(const RuntimeModel& model, const ItemView& items,
                                          const ItemView& queries, const MatchOptions& options) {
  return detail::matching::match(model, {items, &queries}, options);
}

SCA_SHARED std::vector<Index> clusters(const RuntimeModel& model, const ItemView& items,
                                       const MatchOptions& options) {
  return detail::matching::clusters(model, {items}, options);
}

SCA_SHARED std::vector<Index> clusters(const RuntimeModel& model, const ItemView& items,
                                       const ItemView& queries, const MatchOptions& options) {
  return detail::matching::clusters(model, {items, &queries}, options);
}

SCA_SHARED std::vector<MatchedPair> pairs_to_label(const RuntimeModel& model, const ItemView& items,
                                                   const Pairs& labelled,
                                                   const LabelingOptions& options) {
  return detail::matching::pairs_to_label(model, {items}, labelled, options);
}

SCA_SHARED std::vector<MatchedPair> pairs_to_label(const RuntimeModel& model, const ItemView& items,
                                                   const ItemView& queries, const Pairs& labelled,
                                                   const LabelingOptions& options) {
  return detail::matching::pairs_to_label(model, {items, &queries}, labelled, options);
}

// NOLINTEND(misc-definitions-in-headers)

}  // namespace sca
