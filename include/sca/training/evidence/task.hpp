#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "sca/data/split.hpp"
#include "sca/training/mining.hpp"
#include "sca/training/objective/kernels.hpp"
#include "sca/training/report.hpp"

namespace sca::detail {

/// A model in training, as a task uses it: to find neighbours, and to be measured.
struct Scoring {
  const Kernels& kernels;
  const Space& space;
  const Parameters& parameters;

  Eigen::VectorXd log_odds(const Pairs& pairs) const {
    return kernels.likelihood(space, pairs)->log_odds(parameters);
  }

  Scan scan(const Rows& anchors, const Rows& pool) const {
    return kernels.scan(space, parameters, anchors, pool);
  }

  /// Scores in the order of scan()'s, by the quickest way.
  Scan order(const Rows& anchors, const Rows& pool) const {
    if (!kernels.quadratic || parameters.components() > 1 || parameters.gated()) {
      return scan(anchors, pool);
    }
    const bool diagonal = parameters.diagonal || !kernels.has_rank;
    std::vector<float> weights(parameters.features());
    for (Index at = 0; at < parameters.features(); ++at) {
      weights[at] = static_cast<float>(std::pow(scale_of(parameters, diagonal, 0, at), 2));
    }
    const Matrix<float> factor =
        parameters.factors.topRows(diagonal ? 0 : parameters.rank()).cast<float>();
    return distance_scan(space.items.select(anchors), space.items.select(pool), space.coordinates,
                         factor, std::move(weights));
  }
};

/// One of the ways to set a part of the evidence aside.
using Fold = int;
inline constexpr int fold_count = 5;

/// More validation pairs than this cost time and settle nothing more.
inline constexpr Index most_validation_pairs = 30000;

/// Fewer judgements of a kind than this are too few to validate on.
inline constexpr Index least_validation = 10;

/// How many of its `pairs` a fold trains on. Some hundreds a feature are enough to choose a model
/// by, and the chosen one then trains on them all.
inline Index pairs_to_choose_by(Index pairs, Index features) {
  constexpr Index fewest = 20000;
  constexpr Index for_each_feature = 700;
  constexpr Index least_part = 8;
  return std::max({fewest, for_each_feature * features, pairs / least_part});
}

/// With fewer items than this, training is quick and chance counts for much.
inline constexpr Index few_items = 1000;

/// Evidence, ready to be divided for validation. There is one kind of task for each kind of it.
class Task {
 public:
  virtual ~Task() = default;

  /// What is held out. It is `none` if that would leave too little on either side.
  Holdout holdout = Holdout::none;
  Measure measure = Measure::average_precision;
  std::optional<double> base_rate;  ///< The true share of similar pairs, if typical() is a sample.
  Index items = 0;                  ///< The distinct items that the evidence is about.
  Index rarest = 0;                 ///< The judgements of the kind of which there are fewest.
  Index classes = 0;
  Index most_anchors = 0;    ///< From labels, the items whose lists a fold trains on.
  bool featureless = false;  ///< Whether no two items share a feature.
  bool from_labels = false;  ///< Its judgements are then mined by the model that is given.
  bool refits = true;        ///< Whether what is held out may be trained on in the end.

  /// The components that the evidence is sure to bear, for when nothing can be held out.
  Index bearable_components() const {
    constexpr Index items_each = 25;
    constexpr Index judgements_each = 100;
    return std::min(items / items_each, rarest / judgements_each);
  }

  virtual bool has(Fold fold) const = 0;

  /// What to train on: everything, or all but one fold.
  virtual Judgements training(std::optional<Fold> without, const Scoring& model) const = 0;
  virtual Judgements validation(Fold fold, const Scoring& model) const = 0;

  /// A few judgements from all over the evidence.
  virtual Judgements sample(const Scoring& model) const = 0;

  /// Labelled pairs like those that the model will score, from one fold or from all. Comparisons
  /// have none.
  virtual Pairs typical(std::optional<Fold> fold) const = 0;

  /// The task's own measure on a fold.
  virtual double measured(Fold fold, const Scoring& model) const = 0;
};

/// For each row, the first row that equals it. Equal rows are held out together, or validation
/// would reward memorising them.
inline Rows first_copies(const ItemView& items) {
  std::unordered_map<std::uint64_t, Index> seen;
  Rows firsts(items.rows());
  for_each_row(items, [&](Index row, const ItemView::Row& cells) {
    std::uint64_t hash = 0;
    for (const auto& [column, value] : cells) {
      hash = std::rotl(hash, 23) + scramble(std::bit_cast<std::uint64_t>(value) + scramble(column));
    }
    firsts[row] = seen.emplace(hash, row).first->second;
  });
  return firsts;
}

/// Whether no two items share a feature. Nothing is then known of an item that is held out.
inline bool share_no_feature(const ItemView& items) {
  std::vector<bool> used(items.cols());
  ItemView::Row cells;
  for (Index row = 0; row < items.rows(); ++row) {
    items.read(row, cells);
    for (const auto& cell : cells) {
      if (used[cell.column]) return false;
      used[cell.column] = true;
    }
  }
  return true;
}

/// The folds of the items that some pairs name, and of those pairs.
class Folds {
 public:
  Folds(const ItemView& items, const Pairs& pairs, std::uint64_t seed)
      : firsts_(first_copies(items)), of_row_(items.rows(), unnamed), key_(scramble(seed + 1)) {
    Rows named;
    for (const Pair& pair : pairs) {
      for (const Index row : {firsts_[pair.first], firsts_[pair.second]}) {
        if (std::exchange(of_row_[row], 0) == unnamed) named.push_back(row);
      }
    }
    Random(seed).shuffle(named);
    for (const Index row : named) of_row_[row] = static_cast<std::int8_t>(items_++ % fold_count);
  }

  Index items() const { return items_; }

  /// How many of a pair's two items are in a fold.
  int items_in(Fold fold, const Pair& pair) const {
    return (of_row_[firsts_[pair.first]] == fold) + (of_row_[firsts_[pair.second]] == fold);
  }

  /// Bits that look random, and are the same for every copy of a pair.
  std::uint64_t lot_of(const Pair& pair) const {
    const auto [low, high] = std::minmax(firsts_[pair.first], firsts_[pair.second]);
    return scramble(key_ ^ (static_cast<std::uint64_t>(low) << 32U | high));
  }

 private:
  static constexpr std::int8_t unnamed = -1;

  Rows firsts_;
  std::vector<std::int8_t> of_row_;
  std::uint64_t key_;
  Index items_ = 0;
};

/// The holdout that was asked for, or `usual`, for evidence that has no classes.
inline Holdout holdout_without_classes(std::optional<Holdout> asked, Holdout usual) {
  require(asked != Holdout::classes,
          "only labels have classes to hold out: hold out items or pairs");
  return asked.value_or(usual);
}

}  // namespace sca::detail
