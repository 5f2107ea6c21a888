#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sca/index/graph.hpp"
#include "sca/runtime_model.hpp"

// Finds duplicates among some items, or the matches of queries among them. Each row tries only its
// likeliest partners, so a large table may lose a few. Results are the same on any number of
// threads.
namespace sca {

/// With queries, `first` is a query and `second` an item. Without, `first` is the lower row.
struct MatchedPair {
  Index first = 0;
  Index second = 0;
  double probability = 0;
  double log_odds = 0;
  friend bool operator==(const MatchedPair&, const MatchedPair&) = default;
};

struct MatchOptions {
  std::optional<double> threshold{};  ///< A probability. By default it is the model's own.
  bool one_to_one = false;            ///< Takes the best pairs first, and no row twice.

  /// Such as sca::hnsw. Without it, each row of a matrix is compared with all. Tables need none.
  GraphMaker graphs = nullptr;
};

/// Its pairs, and the labelled ones, are numbered as a MatchedPair is.
struct LabelingOptions {
  Index count = 20;
  std::vector<Edge> among{};  ///< If there are any, the choice is from these alone.
  std::uint64_t seed = 0;
};

/// The pairs above the threshold, in the order of their rows.
std::vector<MatchedPair> match(const RuntimeModel& model, const ItemView& items,
                               const MatchOptions& options = {});

std::vector<MatchedPair> match(const RuntimeModel& model, const ItemView& items,
                               const ItemView& queries, const MatchOptions& options = {});

/// A number for each item, and then for each query, which the rows that a chain of matches joins
/// have in common. They count from 0, in the order of their first rows.
std::vector<Index> clusters(const RuntimeModel& model, const ItemView& items,
                            const MatchOptions& options = {});

std::vector<Index> clusters(const RuntimeModel& model, const ItemView& items,
                            const ItemView& queries, const MatchOptions& options = {});

/// The pairs whose labels would teach the model most, other than the `labelled` ones. The model
/// need not be fitted, and then the probabilities mean nothing.
std::vector<MatchedPair> pairs_to_label(const RuntimeModel& model, const ItemView& items,
                                        const Pairs& labelled = {},
                                        const LabelingOptions& options = {});

std::vector<MatchedPair> pairs_to_label(const RuntimeModel& model, const ItemView& items,
                                        const ItemView& queries, const Pairs& labelled = {},
                                        const LabelingOptions& options = {});

}  // namespace sca

#ifndef SCA_PRECOMPILED
#include "sca/match/steps.hpp"
#endif
