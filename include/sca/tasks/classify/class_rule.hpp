#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "sca/data/spreads.hpp"
#include "sca/support/random.hpp"
#include "sca/tasks/classify/blend.hpp"
#include "sca/tasks/classify/local_regression.hpp"
#include "sca/tasks/classify/repeated_values.hpp"
#include "sca/tasks/classify/softmax_regression.hpp"
#include "sca/training/mining.hpp"
#include "sca/training/voting.hpp"

namespace sca::detail {

/// Turns a query's log-odds with the reference items into class probabilities. It blends votes of
/// several sizes, a local regression and a linear one, by how well each classifies the references.
class ClassRule {
 public:
  /// Scores queries against the references.
  using Scanner = std::function<Scan(const ItemView& queries)>;

  SCA_ONCE ClassRule(const ItemView& references, Encoder encoder, std::vector<int> classes,
                     const Scanner& scanner, int threads)
      : classes_(std::move(classes)),
        count_(std::ranges::max(classes_) + 1),
        threads_(threads),
        encoder_(std::move(encoder)),
        coordinates_(even_coordinates(encoder_(references), bool(encoder_))) {
    Rows held = labelled_rows(classes_);
    matches_ = plausible_matches(classes_, held);
    const bool has_choice = references.rows() >= items_for_choice;
    if (has_choice && matches_.front() > 1) matches_.insert(matches_.begin(), 1);
    Rows sizes(count_);
    for (const int label : classes_) ++sizes[label];
    std::erase_if(held, [&](Index row) { return sizes[classes_[row]] < 2; });
    Random(0).shuffle(held);
    held.resize(std::min(std::ssize(held), enough_queries));

    std::vector<double> usual(matches_.size(), usual_votes / double(matches_.size()));
    if (has_choice && coordinates_.size() > 0) {
      const Items<float> items(encoder_(references), coordinates_);
      local_.emplace(items);
      usual.push_back(usual_local);
      if (items.rows() >= items_for_linear * count_ && count_ > 1 &&
          padded(count_) * std::max(items.cells(), items.cols() * lane_count) <= linear_budget) {
        repeated_ = RepeatedValues(items);
        linear_.emplace(repeated_(items), classes_, held, threads);
        usual.push_back(usual_linear);
      }
    }

    std::vector<Opinions> opinions(held.size());
    std::vector<int> truth(held.size());
    const auto judge = [&](Index at, std::span<const float> log_odds) {
      truth[at] = classes_[held[at]];
      opinions[at] = opinions_of(log_odds, held[at], local_, held[at]);
      if (linear_) opinions[at].rightCols(1) = softened(linear_->held_logits().col(at));
    };
    for_each_anchor(scanner(references.select(held)), std::ssize(held), references.rows(), threads,
                    judge);
    weights_ = fit_blend(opinions, truth, Eigen::VectorXd::Map(usual.data(), std::ssize(usual)));
  }

  /// probabilities(query, class).
  SCA_ONCE Eigen::MatrixXd probabilities(const ItemView& queries, const Scan& scan) const {
    const Items<float> items(encoder_(queries), coordinates_);
    const auto local = local_ ? std::optional<LocalRegression>(items) : std::nullopt;
    const Eigen::MatrixXf logits = linear_ ? linear_->logits(repeated_(items)) : Eigen::MatrixXf();
    Eigen::MatrixXd result(queries.rows(), count_);
    const auto judge = [&](Index query, std::span<const float> log_odds) {
      Opinions opinions = opinions_of(log_odds, {}, local, query);
      if (linear_) opinions.rightCols(1) = softened(logits.col(query));
      result.row(query) = blend(opinions, weights_);
    };
    for_each_anchor(scan, queries.rows(), std::ssize(classes_), threads_, judge);
    return result;
  }

 private:
  /// Fewer items cannot tell the rules apart, and the steadiest is one vote of a few matches.
  static constexpr Index items_for_choice = 20;
  /// These settle the few weights of the blend.
  static constexpr Index enough_queries = 1000;

  /// The weights before validation. The local regression gives shares, and the others log-odds.
  static constexpr double usual_votes = 2;
  static constexpr double usual_local = 2;
  static constexpr double usual_linear = 0.3;

  /// A linear rule needs so many items a class, and is left out if a pass takes more products.
  static constexpr Index items_for_linear = 10;
  static constexpr Index linear_budget = Index{1} << 29U;

  /// Each column in its own unit, unless they `share` one.
  static Coordinates even_coordinates(const ItemView& items, bool share) {
    Eigen::VectorXd origin = typical_row(items);
    const Eigen::VectorXd units = units_of(spreads(items, origin), share);
    return {std::move(origin), units};
  }

  /// Logits below the best one, with long leads shortened: a far outlier is not surer for it.
  static Eigen::VectorXd softened(const Eigen::VectorXf& logits) {
    constexpr double knee = 4;
    constexpr double longest = 1e30;
    const double top = logits.maxCoeff();
    Eigen::VectorXd result(logits.size());
    for (Index c = 0; c < result.size(); ++c) {
      result[c] = -knee * std::log1p(std::min(top - logits[c], longest) / knee);
    }
    return result;
  }

  /// All but the linear one. A query that is a reference is `left_out` of its own matches.
  Opinions opinions_of(std::span<const float> log_odds, std::optional<Index> left_out,
                       const std::optional<LocalRegression>& queries, Index query) const {
    std::vector best(count_, Smallest<float>(matches_.back()));
    Smallest<float> nearest(LocalRegression::neighbors(std::ssize(log_odds)));
    for (Index row = 0; row < std::ssize(log_odds); ++row) {
      if (row == left_out) continue;
      best[classes_[row]].offer(-log_odds[row], row);
      nearest.offer(-log_odds[row], row);
    }

    const Index votes = std::ssize(matches_);
    Opinions result = Opinions::Zero(count_, votes + local_.has_value() + linear_.has_value());
    Eigen::MatrixXf means(count_, votes);
    for (Index c = 0; c < count_; ++c) {
      const auto& sorted = best[c].sorted();
      for (Index vote = 0; vote < votes; ++vote) {
        const Index taken = std::min<Index>(matches_[vote], std::ssize(sorted));
        means(c, vote) = taken > 0 ? 0 : std::numeric_limits<float>::lowest();
        for (Index i = 0; i < taken; ++i) means(c, vote) -= sorted[i].first / float(taken);
      }
    }
    for (Index vote = 0; vote < votes; ++vote) result.col(vote) = softened(means.col(vote));

    Rows near;
    for (const auto& [key, row] : nearest.sorted()) near.push_back(row);
    if (!local_ || !queries || near.empty()) return result;
    const auto differ = [&](Index a, Index b) { return classes_[a] != classes_[b]; };
    if (std::ranges::adjacent_find(near, differ) == near.end()) {
      result(classes_[near[0]], votes) = 1;
      return result;
    }
    const Eigen::VectorXf weights = local_->weights(*queries, query, near);
    for (Index i = 0; i < weights.size(); ++i) result(classes_[near[i]], votes) += weights[i];
    return result;
  }

  std::vector<int> classes_;
  Index count_;
  int threads_;
  Encoder encoder_;
  Coordinates coordinates_;
  std::vector<int> matches_;
  std::optional<LocalRegression> local_;
  RepeatedValues repeated_;
  std::optional<SoftmaxRegression> linear_;
  Eigen::VectorXd weights_;
};

}  // namespace sca::detail
