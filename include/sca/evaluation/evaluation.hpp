#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "sca/data/pairs.hpp"
#include "sca/support/logistic.hpp"

namespace sca {

/// Pairs whose scores are tied, and the weight of each label among them.
struct ScoreGroup {
  double log_odds = 0;
  double similar = 0;
  double dissimilar = 0;

  double weight() const { return similar + dissimilar; }
  double probability() const { return detail::sigmoid(log_odds); }
};

/// A pair is called similar when its log-odds reach `log_odds`. The rest is measured at that point.
struct Threshold {
  double log_odds = 0;
  double accuracy = 0;
  double precision = 0;
  double recall = 0;

  double probability() const { return detail::sigmoid(log_odds); }
  double f1() const { return recall > 0 ? 2 * precision * recall / (precision + recall) : 0; }
};

/// Log-odds set against the pairs' labels. Every measure uses the weights, and keeps ties together.
class Evaluation {
 public:
  template <class Scores>
  Evaluation(const Eigen::DenseBase<Scores>& log_odds, const Pairs& pairs)
      : similar_(pairs.weight(true)), dissimilar_(pairs.weight(false)) {
    detail::require(log_odds.size() == pairs.size(), "there are ", log_odds.size(), " scores for ",
                    pairs.size(), " pairs");
    detail::require(total() > 0, "there are no pairs to evaluate");
    const Eigen::VectorXd scores = log_odds.derived().template cast<double>();
    std::vector<ScoreGroup> singles;
    for (Index i = 0; i < pairs.size(); ++i) {
      detail::require(std::isfinite(scores[i]), "the score of pair ", i, " is ", scores[i]);
      const double weight = pairs[i].weight;
      if (weight == 0) continue;
      singles.push_back({scores[i], pairs[i].similar ? weight : 0, pairs[i].similar ? 0 : weight});
    }
    std::sort(singles.begin(), singles.end(),
              [](const auto& a, const auto& b) { return a.log_odds > b.log_odds; });
    for (const ScoreGroup& single : singles) {
      if (groups_.empty() || groups_.back().log_odds != single.log_odds) {
        groups_.push_back({single.log_odds});
      }
      groups_.back().similar += single.similar;
      groups_.back().dissimilar += single.dissimilar;
    }
  }

  /// With pairs called similar when their probability is over a half.
  double accuracy() const {
    return mean([](const ScoreGroup& g) { return g.log_odds > 0 ? g.similar : g.dissimilar; });
  }

  double log_loss() const {
    return mean([](const ScoreGroup& g) {
      const double wrong = g.log_odds > 0 ? g.dissimilar : g.similar;
      const double size = std::abs(g.log_odds);
      return g.weight() * detail::softplus(-size) + wrong * size;
    });
  }

  /// The log-loss of always answering with the base rate.
  double base_log_loss() const {
    const auto term = [&](double weight) {
      return weight > 0 ? weight * std::log(weight / total()) : 0;
    };
    return -(term(similar_) + term(dissimilar_)) / total();
  }

  /// The area under the ROC curve.
  double auc() const {
    require_both_labels();
    double above = 0;
    double area = 0;
    for (const ScoreGroup& group : groups_) {
      area += group.dissimilar * (above + group.similar / 2);
      above += group.similar;
    }
    return area / (similar_ * dissimilar_);
  }

  double average_precision() const {
    double sum = 0;
    double recall = 0;
    for (const Threshold& threshold : thresholds()) {
      sum += (threshold.recall - recall) * threshold.precision;
      recall = threshold.recall;
    }
    return sum;
  }

  struct Bin {
    double weight = 0;     ///< Its share of all the weight.
    double predicted = 0;  ///< The mean probability.
    double observed = 0;   ///< The share that is similar.
  };

  /// Bins of about equal weight, from the most probable down.
  std::vector<Bin> calibration_curve(int bins = 10) const {
    detail::require(bins >= 1, "bins is ", bins, ", but must be 1 or more");
    std::vector<Bin> curve(bins);
    double before = 0;
    for (const ScoreGroup& group : groups_) {
      const auto at = static_cast<int>((before + group.weight() / 2) / total() * bins);
      Bin& bin = curve[std::min(at, bins - 1)];
      bin.weight += group.weight();
      bin.predicted += group.weight() * group.probability();
      bin.observed += group.similar;
      before += group.weight();
    }
    std::erase_if(curve, [](const Bin& bin) { return bin.weight == 0; });
    for (Bin& bin : curve) {
      bin = {bin.weight / total(), bin.predicted / bin.weight, bin.observed / bin.weight};
    }
    return curve;
  }

  /// The mean gap between predicted and observed over calibration_curve(bins).
  double calibration_error(int bins = 10) const {
    double error = 0;
    for (const Bin& bin : calibration_curve(bins))
      error += bin.weight * std::abs(bin.predicted - bin.observed);
    return error;
  }

  /// Every distinct threshold, from calling nothing similar to calling everything so. Each lies
  /// midway between two scores.
  std::vector<Threshold> thresholds() const {
    require_both_labels();
    constexpr double infinity = std::numeric_limits<double>::infinity();
    std::vector<Threshold> result{{infinity, dissimilar_ / total(), 1, 0}};
    double hits = 0;
    double alarms = 0;
    for (std::size_t i = 0; i < groups_.size(); ++i) {
      hits += groups_[i].similar;
      alarms += groups_[i].dissimilar;
      const double next = i + 1 < groups_.size() ? groups_[i + 1].log_odds : -infinity;
      const double middle = std::max((groups_[i].log_odds + next) / 2,
                                     next > -infinity ? std::nextafter(next, infinity) : next);
      result.push_back({middle, (hits + dissimilar_ - alarms) / total(), hits / (hits + alarms),
                        hits / similar_});
    }
    return result;
  }

  /// With pairs called similar when their probability is over this one.
  Threshold at_threshold(double probability) const {
    const double cut = detail::logit(probability);
    const auto above = std::ranges::count_if(
        groups_, [&](const ScoreGroup& group) { return group.log_odds > cut; });
    Threshold result = thresholds()[above];
    result.log_odds = cut;
    return result;
  }

  Threshold threshold_for_accuracy() const {
    return best([](const Threshold& t) { return t.accuracy; });
  }

  Threshold threshold_for_f1() const {
    return best([](const Threshold& t) { return t.f1(); });
  }

  /// The threshold with the most recall among those that reach `precision`.
  Threshold threshold_for_precision(double precision) const {
    const Threshold found =
        best([&](const Threshold& t) { return t.precision >= precision ? t.recall : 0; });
    detail::require(found.recall > 0, "no threshold reaches a precision of ", precision);
    return found;
  }

 private:
  double total() const { return similar_ + dissimilar_; }

  void require_both_labels() const {
    detail::require(similar_ > 0 && dissimilar_ > 0, "this measure needs pairs of both labels");
  }

  template <class Term>
  double mean(const Term& term) const {
    double sum = 0;
    for (const ScoreGroup& group : groups_) sum += term(group);
    return sum / total();
  }

  template <class Merit>
  Threshold best(const Merit& merit) const {
    const std::vector<Threshold> all = thresholds();
    return *std::max_element(all.begin(), all.end(),
                             [&](const auto& a, const auto& b) { return merit(a) < merit(b); });
  }

  double similar_;
  double dissimilar_;
  std::vector<ScoreGroup> groups_;
};

}  // namespace sca
