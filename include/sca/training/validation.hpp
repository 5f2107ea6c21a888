#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include "sca/training/recalibration.hpp"

namespace sca::detail {

/// How a model does on judgements that it was not trained on, once its confidence is corrected on
/// them. A model that ranks well but is too sure of itself then gets the credit that it deserves.
struct Score {
  /// One list, or one pair with its copies. Cases that share an item are not independent.
  struct Case {
    Edge items;
    double weight;
    double loss;  ///< Times the weight.
  };

  double loss = std::numeric_limits<double>::infinity();
  Calibration correction{};
  std::vector<Case> cases{};

  /// Adds the cases of another fold.
  void pool(const Score& other) {
    cases.insert(cases.end(), other.cases.begin(), other.cases.end());
    set_loss();
  }

  void set_loss() {
    double total = 0;
    loss = 0;
    for (const Case& one : cases) {
      loss += one.loss;
      total += one.weight;
    }
    loss /= total;
  }
};

/// What no model can save of a pair's weighted loss. A rated pair is two rows, one with each label,
/// and this is the entropy of its grade. It is left out, or all gains on ratings would look small.
inline double unavoidable_loss(const Pairs& pairs, Index at) {
  const Pair& pair = pairs[at];
  const Index other = at + (pair.similar ? 1 : -1);
  if (other < 0 || other == pairs.size() || pair.weight == 0) return 0;
  const auto& [first, second, similar, weight] = pairs[other];
  if (first != pair.first || second != pair.second || similar == pair.similar) return 0;
  return pair.weight * std::log1p(double{weight} / pair.weight);
}

inline Score score_of(const Recalibrated& result, const Pairs& pairs) {
  Score score{.correction = result.correction};
  for (Index i = 0; i < pairs.size(); ++i) {
    const Edge items{pairs[i].first, pairs[i].second};
    if (i == 0 || score.cases.back().items != items) score.cases.push_back({items, 0, 0});
    score.cases.back().weight += pairs[i].weight;
    score.cases.back().loss += result.losses[i] - unavoidable_loss(pairs, i);
  }
  score.set_loss();
  return score;
}

/// A list is taken to depend on its anchor alone.
inline Score score_of(const Recalibrated& result, const Lists& lists) {
  Score score{.correction = result.correction};
  for (Index list = 0; list < lists.size(); ++list) {
    Score::Case& one = score.cases.emplace_back();
    for (Index at = lists.start(list); at < lists.start(list + 1); ++at) {
      const Pair& pair = lists.pairs()[at];
      if (!pair.similar) continue;
      one = {{pair.first, pair.first}, one.weight + pair.weight, one.loss + result.losses[at]};
    }
  }
  score.set_loss();
  return score;
}

/// The standard error of the difference between two scores on the same cases.
inline double standard_error(const Score& a, const Score& b) {
  std::unordered_map<Index, double> by_item;
  double alone = 0;
  double twice = 0;
  double total = 0;
  for (std::size_t i = 0; i < a.cases.size(); ++i) {
    const auto& [items, weight, loss] = a.cases[i];
    const double surprise = loss - b.cases[i].loss - weight * (a.loss - b.loss);
    total += weight;
    alone += surprise * surprise;
    by_item[items.first] += surprise;
    if (items.second == items.first) continue;
    by_item[items.second] += surprise;
    twice += surprise * surprise;
  }
  double together = -twice;
  for (const auto& [item, sum] : by_item) together += sum * sum;
  return std::sqrt(std::max(alone, together)) / total;
}

/// That of one score's own loss.
inline double standard_error(const Score& score) {
  Score none{.loss = 0, .cases = score.cases};
  for (Score::Case& one : none.cases) one.loss = 0;
  return standard_error(score, none);
}

/// A gain of less than this share of the loss does not matter, however sure it is.
inline constexpr double least_gain = 0.005;

/// Whether `a` has the lower loss by so many standard `errors`, and by enough to matter.
inline bool clearly_better(const Score& a, const Score& b, double errors) {
  const double gain = b.loss - a.loss;
  return gain > least_gain * b.loss && gain > errors * standard_error(a, b);
}

/// A loss less the part that no model can save.
class AvoidableLoss final : public Objective {
 public:
  AvoidableLoss(Objective& whole, const Judgements& judgements) : whole_(whole) {
    const auto* pairs = std::get_if<Pairs>(&judgements);
    if (!pairs) return;
    for (Index at = 0; at < pairs->size(); ++at) rest_ += unavoidable_loss(*pairs, at);
    rest_ /= pairs->weight(true) + pairs->weight(false);
  }

  double operator()(const Parameters& parameters, Parameters& gradient) override {
    return whole_(parameters, gradient) - rest_;
  }

 private:
  Objective& whole_;
  double rest_ = 0;
};

/// Held-out judgements, ready to score models on.
class Validation {
 public:
  /// `likelihood` is that of these judgements.
  Validation(std::unique_ptr<Likelihood> likelihood, Judgements judgements)
      : likelihood_(std::move(likelihood)), judgements_(std::move(judgements)) {}

  /// A `guess` at the correction only saves time.
  Score operator()(const Parameters& parameters, const Calibration& guess = {}) const {
    const Eigen::VectorXd log_odds = likelihood_->log_odds(parameters);
    const auto score = [&](const auto& kind) {
      return score_of(recalibrate(cells_of(log_odds), kind, guess), kind);
    };
    return std::visit(score, judgements_);
  }

 private:
  std::unique_ptr<Likelihood> likelihood_;
  Judgements judgements_;
};

}  // namespace sca::detail
