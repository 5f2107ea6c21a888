#pragma once

#include <utility>

#include "sca/evaluation/ranking.hpp"
#include "sca/training/evidence/task.hpp"

namespace sca::detail {

/// How many pairs have the label that fewer have.
inline Index rarer_label(const Pairs& pairs) {
  Index counts[] = {0, 0};
  for (const Pair& pair : pairs) counts[pair.similar] += pair.weight > 0;
  return std::min(counts[0], counts[1]);
}

inline double average_precision(const Pairs& pairs, std::optional<double> base_rate,
                                const Scoring& model) {
  return Evaluation(model.log_odds(pairs), at_base_rate(pairs, base_rate)).average_precision();
}

/// Labelled pairs, ratings or links.
class PairTask final : public Task {
 public:
  PairTask(const ItemView& all_items, PairEvidence evidence, const FitOptions& options)
      : pairs_(std::move(evidence.pairs)),
        presumed_(std::move(evidence.presumed)),
        folds_(all_items, pairs_, options.seed),
        features_(all_items.cols()) {
    if (evidence.kind == PairEvidence::Kind::links) {
      const double links = pairs_.weight(true);
      sampled_non_links_ = pairs_.weight(false) / (links / *evidence.base_rate - links);
    }
    if (evidence.kind == PairEvidence::Kind::grades) measure = Measure::rank_correlation;
    base_rate = options.base_rate ? options.base_rate : evidence.base_rate;
    items = folds_.items();
    rarest = rarer_label(pairs_);
    featureless = share_no_feature(all_items);
    // Networks and ratings are gathered on a fixed set of items.
    const bool fixed = evidence.kind != PairEvidence::Kind::labels || featureless;
    holdout = holdout_without_classes(options.holdout, fixed ? Holdout::pairs : Holdout::items);
    // Pairs of two new items are most like those to come, but there may be too few of them.
    const auto both_held = [&](const Pair& pair) { return held_items(0, pair) == 2; };
    least_held_ = rarer_label(select(both_held)) >= enough_new_pairs ? 2 : 1;
    if (!has(0)) holdout = Holdout::none;
  }

  bool has(Fold fold) const override {
    if (holdout == Holdout::none) return false;
    if (holdout == Holdout::items && items < fold_count * least_validation) return false;
    return rarer_label(held_out(fold)) >= least_validation &&
           rarer_label(rest(fold)) >= least_validation;
  }

  Judgements training(std::optional<Fold> without, const Scoring&) const override {
    Pairs pairs =
        without ? thinned(rest(*without), pairs_to_choose_by(pairs_.size(), features_)) : pairs_;
    for (const Pair& pair : presumed_) pairs.add(pair);
    return pairs;
  }

  Judgements validation(Fold fold, const Scoring&) const override { return typical(fold); }
  Judgements sample(const Scoring&) const override { return thinned(pairs_, sample_pairs); }

  Pairs typical(std::optional<Fold> fold) const override {
    return thinned(fold ? held_out(*fold) : pairs_, most_validation_pairs);
  }

  double measured(Fold fold, const Scoring& model) const override {
    const Pairs pairs = typical(fold);
    if (measure == Measure::average_precision) {
      return average_precision(pairs, base_rate.value_or(pairs_.base_rate()), model);
    }
    const Eigen::VectorXd log_odds = model.log_odds(pairs);
    std::vector<double> scores;
    std::vector<double> grades;
    for (Index i = 0; i < pairs.size(); ++i) {
      // A rated pair is its similar row and then its dissimilar one, either of which may be absent.
      const bool both = i + 1 < pairs.size() && pairs[i].similar && !pairs[i + 1].similar &&
                        pairs[i].first == pairs[i + 1].first &&
                        pairs[i].second == pairs[i + 1].second;
      scores.push_back(log_odds[i]);
      grades.push_back(both ? pairs[i].weight / (pairs[i].weight + pairs[i + 1].weight)
                            : static_cast<float>(pairs[i].similar));
      i += both;
    }
    return rank_correlation(scores, grades);
  }

 private:
  static constexpr Index sample_pairs = 8000;
  static constexpr Index enough_new_pairs = 100;  ///< Of each label.

  /// With this many pairs, a tenth of them is enough to hold out.
  static constexpr Index many_pairs = 20000;

  template <class Keep>
  Pairs select(const Keep& keep, const Pairs& from) const {
    Pairs kept;
    for (const Pair& pair : from) {
      if (keep(pair)) kept.add(pair);
    }
    return kept;
  }
  Pairs select(const auto& keep) const { return select(keep, pairs_); }

  /// About `most` of the pairs. The two rows of a rated pair stay together.
  Pairs thinned(const Pairs& pairs, Index most) const {
    if (measure == Measure::average_precision) return thin(pairs, most);
    const auto step = static_cast<std::uint64_t>(divide_up(pairs.size(), most));
    return select([&](const Pair& pair) { return scramble(folds_.lot_of(pair)) % step == 0; },
                  pairs);
  }

  /// How many of a pair's items are held out. A held-out pair counts as both.
  int held_items(Fold fold, const Pair& pair) const {
    if (holdout == Holdout::items) return folds_.items_in(fold, pair);
    const std::uint64_t parts = pairs_.size() < many_pairs ? fold_count : 2 * fold_count;
    return std::cmp_equal(folds_.lot_of(pair) % parts, fold) ? 2 : 0;
  }

  Pairs held_out(Fold fold) const {
    return select([&](const Pair& pair) { return held_items(fold, pair) >= least_held_; });
  }

  /// A link that the network hides is drawn as a non-link like any other pair, and so is a pair
  /// that will be scored. Held-out pairs must fare the same, or they would score too well.
  Pairs rest(Fold fold) const {
    Pairs kept;
    for (const Pair& pair : pairs_) {
      const double lot = static_cast<double>(scramble(folds_.lot_of(pair) + 1)) * 0x1p-64;
      if (held_items(fold, pair) == 0) {
        kept.add(pair);
      } else if (holdout == Holdout::pairs && lot < sampled_non_links_) {
        kept.add(pair.first, pair.second, false);
      }
    }
    return kept;
  }

  Pairs pairs_;
  Pairs presumed_;
  Folds folds_;
  Index features_;
  int least_held_ = 1;
  double sampled_non_links_ = 0;  ///< Their share of all the pairs that are not links.
};

}  // namespace sca::detail
