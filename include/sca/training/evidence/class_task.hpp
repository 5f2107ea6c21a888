#pragma once

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "sca/training/evidence/task.hpp"
#include "sca/training/voting.hpp"

namespace sca::detail {

/// Class labels. Each item's nearest friends are ranked against its rivals. A loss on those pairs
/// one by one would prefer no metric at all where classes overlap, as the nearest rivals are then
/// nearer than the nearest friends.
class ClassTask final : public Task {
 public:
  ClassTask(const ItemView& all_items, ClassEvidence evidence, const FitOptions& options)
      : classes_(std::move(evidence.classes)),
        count_(std::ranges::max(classes_) + 1),
        neighbors_(evidence.neighbors.value_or(list_neighbors)),
        weights_(classes_.size()),
        folds_(classes_.size()),
        seed_(options.seed),
        threads_(options.threads),
        team_(options.team) {
    // Copies of a row in one class are one row with a weight, or each would be its own best friend.
    const Rows firsts = first_copies(all_items);
    std::map<std::pair<Index, int>, Index> kept;
    std::vector<double> sizes(count_);
    for (Index row = 0; row < std::ssize(classes_); ++row) {
      if (classes_[row] < 0) continue;
      const auto [place, is_new] = kept.emplace(std::pair(firsts[row], classes_[row]), row);
      if (is_new) rows_.push_back(row);
      ++weights_[place->second];
      ++sizes[classes_[row]];
    }
    // Classes that are each one row over and over have no friends but those copies.
    if (std::ssize(rows_) == count_) unmerge();

    from_labels = true;
    items = std::ssize(rows_);
    classes = count_;
    most_anchors = anchors_to_choose_by(items, all_items.cols());
    rarest = 2 * items;  // An item's lists say about as much as two labelled pairs.
    base_rate = options.base_rate.value_or(share_of_friends(sizes));
    const bool identities = count_ >= many_classes && items <= small_class * count_;
    holdout = options.holdout.value_or(identities ? Holdout::classes : Holdout::items);
    if (holdout == Holdout::pairs) holdout = Holdout::items;
    require(holdout != Holdout::classes || count_ >= 2 * fold_count, "holding out classes needs ",
            2 * fold_count, " or more, but there are ", count_, ": hold out items");
    measure = holdout == Holdout::classes ? Measure::precision_at_1 : Measure::class_accuracy;
    deal(firsts);
    if (!has(0)) holdout = Holdout::none;
  }

  bool has(Fold fold) const override {
    if (holdout == Holdout::none) return false;
    const Rows rest = part(fold, false);
    return std::ssize(test_of(fold).queries) >= least_validation &&
           std::ssize(with_friends(rest, rest)) >= least_validation;
  }

  Judgements training(std::optional<Fold> without, const Scoring& model) const override {
    Lists lists;
    const Index wanted = without ? most_anchors : items;
    for (const Rows& pool : make_pools(without ? part(*without, false) : rows_, classes_)) {
      Rows anchors = with_friends(pool, pool);
      if (std::ssize(anchors) > wanted - lists.size()) {
        Random(seed_).shuffle(anchors);
        anchors.resize(wanted - lists.size());
      }
      add_lists({std::move(anchors), pool}, model, lists);
    }
    return lists;
  }

  Judgements validation(Fold fold, const Scoring& model) const override {
    Lists lists;
    add_lists(test_of(fold), model, lists);
    return lists;
  }

  Judgements sample(const Scoring& model) const override {
    Lists lists;
    add_lists(test_within(rows_), model, lists);
    return lists;
  }

  /// As many friends as rivals, each drawn evenly from all such pairs.
  Pairs typical(std::optional<Fold> fold) const override {
    const auto [queries, pool] = fold ? test_of(*fold) : test_within(rows_);
    std::vector<Rows> members(count_);
    for (const Index row : pool) members[classes_[row]].push_back(row);
    Random random(seed_);
    Pairs pairs;
    const Index draws = std::min<Index>(most_validation_pairs / 2 / std::ssize(queries), 50);
    for (const Index query : queries) {
      const Rows& friends = members[classes_[query]];
      for (Index draw = 0; draw < draws; ++draw) {
        const Index near = friends[random.below(std::ssize(friends))];
        const Index far = pool[random.below(std::ssize(pool))];
        const double weight = weights_[query];
        const double share = static_cast<double>(friends.size() * count_) / double(pool.size());
        if (near != query) pairs.add(query, near, true, weight * weights_[near] * share);
        if (classes_[far] != classes_[query]) pairs.add(query, far, false, weight * weights_[far]);
      }
    }
    return pairs;
  }

  double measured(Fold fold, const Scoring& model) const override {
    const auto [queries, pool] = test_of(fold);
    const auto counts =
        measure == Measure::class_accuracy ? plausible_matches(classes_, pool) : std::vector{1};
    const std::vector<bool> right =
        best_voting(model.scan(queries, pool), queries, pool, classes_, counts, threads_).right;
    double hits = 0;
    double total = 0;
    for (std::size_t at = 0; at < queries.size(); ++at) {
      hits += right[at] * weights_[queries[at]];
      total += weights_[queries[at]];
    }
    return hits / total;
  }

 private:
  /// A list has these nearest neighbours, and a few rivals that stand for all the others.
  static constexpr Neighbors list_neighbors{10, 16};
  static constexpr int random_rivals = 4;

  /// So many classes of so few items are identities, and new ones will come.
  static constexpr Index many_classes = 50;
  static constexpr Index small_class = 10;

  /// A test needs no more queries than this, nor more items to search among.
  static constexpr Index most_queries = 1000;
  static constexpr Index most_references = 6000;

  struct Test {
    Rows queries;
    Rows pool;
  };

  static double share_of_friends(const std::vector<double>& sizes) {
    double total = 0;
    double friends = 0;
    for (const double size : sizes) {
      total += size;
      friends += size * (size - 1);
    }
    return friends / (total * (total - 1));
  }

  void unmerge() {
    rows_ = labelled_rows(classes_);
    std::ranges::fill(weights_, 1);
  }

  /// Deals the rows, or whole classes, round the folds. Every class is spread evenly.
  void deal(const Rows& firsts) {
    Random random(seed_);
    random.shuffle(rows_);
    const Rows place = random.permutation(count_);
    std::vector<int> shuffled(classes_.size());
    for (const Index row : rows_) shuffled[row] = static_cast<int>(place[classes_[row]]);
    std::map<Index, Fold> dealt;
    for (const Index row : grouped(rows_, shuffled)) {
      const Index unit = holdout == Holdout::classes ? classes_[row] : firsts[row];
      folds_[row] = dealt.emplace(unit, dealt.size() % fold_count).first->second;
    }
  }

  Rows part(Fold fold, bool held) const {
    Rows rows = rows_;
    std::erase_if(rows, [&](Index row) { return (folds_[row] == fold) != held; });
    return rows;
  }

  /// The `anchors` that have both a friend and a rival in `pool`, apart from themselves.
  Rows with_friends(Rows anchors, const Rows& pool) const {
    Rows sizes(count_);
    std::vector<bool> pooled(classes_.size());
    for (const Index row : pool) {
      ++sizes[classes_[row]];
      pooled[row] = true;
    }
    std::erase_if(anchors, [&](Index row) {
      return sizes[classes_[row]] == pooled[row] || sizes[classes_[row]] == std::ssize(pool);
    });
    return anchors;
  }

  Test test_among(Rows queries, Rows pool) const {
    queries = with_friends(std::move(queries), pool);
    queries.resize(std::min(std::ssize(queries), most_queries));
    return {std::move(queries), std::move(pool)};
  }

  Rows first_pool(Rows rows) const {
    return std::move(make_pools(std::move(rows), classes_, most_references).front());
  }

  Test test_within(const Rows& rows) const {
    const Rows pool = first_pool(rows);
    Rows queries = pool;
    Random(seed_).shuffle(queries);
    return test_among(std::move(queries), pool);
  }

  /// New items are set against the known ones, and items of new classes against each other.
  Test test_of(Fold fold) const {
    if (holdout == Holdout::classes) return test_within(part(fold, true));
    return test_among(part(fold, true), first_pool(part(fold, false)));
  }

  /// So many lists are enough to choose a model by, and the chosen one then trains on them all.
  static Index anchors_to_choose_by(Index count, Index features) {
    constexpr Index fewest = 4000;
    constexpr Index for_each_feature = 40;
    constexpr Index least_part = 12;
    return std::max({fewest, for_each_feature * features, count / least_part});
  }

  void add_lists(const Test& test, const Scoring& model, Lists& lists) const {
    if (test.queries.empty()) return;
    Rows anchors;
    for (Index at = 0; at < std::ssize(test.queries); ++at) {
      if (!team_ || team_->owns(at, std::ssize(test.queries))) anchors.push_back(test.queries[at]);
    }
    Lists own;
    if (!anchors.empty()) {
      Miner{classes_, weights_, neighbors_, random_rivals, threads_}.add_lists(
          anchors, test.pool, model.order(anchors, test.pool), team_ ? own : lists);
    }
    if (team_) join_lists(*team_, own, lists);
  }

  std::vector<int> classes_;
  Index count_;
  Neighbors neighbors_;
  Rows rows_;  ///< Those that have a label, without copies.
  std::vector<float> weights_;
  std::vector<Fold> folds_;
  std::uint64_t seed_;
  int threads_;
  Team* team_;
};

}  // namespace sca::detail
