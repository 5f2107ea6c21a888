#pragma once

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "sca/tasks/labels.hpp"

namespace sca {

struct Prediction {
  std::string label;
  double score = 0;
};

/// The paper's equation 10: a query takes the class whose best few matches are the most probable.
/// It keeps what it needs of the model and of the reference items.
template <Metric MetricType, class Local = LogisticSimilarity<typename MetricType::Scalar>>
class Classifier {
 public:
  Classifier(const NoisyOr<MetricType, Local>& model, const ItemView& items, Labels labels,
             int matches = 5, int threads = 0)
      : labels_(std::move(labels)), matches_(matches), scorer_(model, items, threads) {
    labels_.check(items.rows());
    detail::require(!classes().empty(), "none of the reference items has a label");
    detail::require(matches >= 1, "matches is ", matches, ", but must be 1 or more");
  }

  const std::vector<std::string>& classes() const { return labels_.names(); }

  /// scores(query, class): the mean probability of the query's best matches in that class. The
  /// paper sums them, which orders the classes alike unless one is too small to have enough.
  Eigen::MatrixXd scores(const ItemView& queries) const {
    Eigen::MatrixXd result(queries.rows(), classes().size());
    score(queries, [&](Index query, const Eigen::VectorXd& log_odds) {
      for (Index c = 0; c < log_odds.size(); ++c) result(query, c) = detail::sigmoid(log_odds[c]);
    });
    return result;
  }

  std::vector<Prediction> predict(const ItemView& queries) const {
    std::vector<Prediction> result(queries.rows());
    score(queries, [&](Index query, const Eigen::VectorXd& log_odds) {
      Index best = 0;
      const double score = detail::sigmoid(log_odds.maxCoeff(&best));
      result[query] = {classes()[best], score};
    });
    return result;
  }

 private:
  using Scalar = typename MetricType::Scalar;

  /// Calls visit(query, scores), from any thread. Scores are log-odds, which tie at neither end.
  template <class Visit>
  void score(const ItemView& queries, const Visit& visit) const {
    const auto prepared = scorer_.prepare(queries);
    const Index count = std::ssize(classes());
    scorer_.for_each_batch(queries.rows(), [&](std::span<const Index> rows) {
      std::vector<detail::Smallest<Scalar>> best(rows.size() * count, detail::Smallest<Scalar>(matches_));
      const auto offer = [&](const auto& block, Index query, Index begin, Index size) {
        const Lanes<Scalar> log_odds = block.log_odds();
        for (Index i = 0; i < size; ++i) {
          const int label = labels_.classes()[begin + i];
          if (label >= 0) best[query * count + label].offer(-log_odds[i], begin + i);
        }
      };
      scorer_.scan(prepared, rows, 0, scorer_.size(), offer);
      for (Index query = 0; query < std::ssize(rows); ++query) {
        Eigen::VectorXd scores(count);
        for (Index c = 0; c < count; ++c) {
          const auto& matches = best[query * count + c].sorted();
          scores[c] = log_sum(matches, -1) - log_sum(matches, 1);
        }
        visit(rows[query], scores);
      }
    });
  }

  /// The logarithm of the sum of sigmoid(sign * value).
  static double log_sum(const std::vector<std::pair<Scalar, std::int32_t>>& values, double sign) {
    double sum = -std::numeric_limits<double>::infinity();
    for (const auto& value : values) {
      const double term = -detail::softplus(-sign * value.first);
      sum = std::max(sum, term) + detail::softplus(-std::abs(sum - term));
    }
    return sum;
  }

  Labels labels_;
  int matches_;
  detail::Scorer<MetricType, Local> scorer_;
};

}  // namespace sca
