#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sca/tasks/labels.hpp"
#include "sca/training/voting.hpp"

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
  /// Unless `matches` is given, it is chosen by how the reference items classify each other.
  Classifier(const NoisyOr<MetricType, Local>& model, const ItemView& items, Labels labels,
             std::optional<int> matches = {}, int threads = 0)
      : labels_(std::move(labels)), scorer_(model, items, threads) {
    labels_.check(items.rows());
    detail::require(!classes().empty(), "none of the reference items has a label");
    matches_ = matches ? *matches : choose_matches(model, items, threads);
    detail::require(matches_ >= 1, "matches is ", matches_, ", but must be 1 or more");
  }

  int matches() const { return matches_; }
  const std::vector<std::string>& classes() const { return labels_.names(); }

  /// scores(query, class): the mean probability of the query's best matches in that class. The
  /// paper sums them, which orders the classes alike unless one is too small to have enough.
  Eigen::MatrixXd scores(const ItemView& queries) const {
    Eigen::MatrixXd result(queries.rows(), classes().size());
    score(queries, [&](Index query, const std::vector<double>& log_odds) {
      for (Index c = 0; c < result.cols(); ++c) result(query, c) = detail::sigmoid(log_odds[c]);
    });
    return result;
  }

  std::vector<Prediction> predict(const ItemView& queries) const {
    std::vector<Prediction> result(queries.rows());
    score(queries, [&](Index query, const std::vector<double>& log_odds) {
      const auto best = std::ranges::max_element(log_odds);
      result[query] = {classes()[best - log_odds.begin()], detail::sigmoid(*best)};
    });
    return result;
  }

 private:
  using Scalar = typename MetricType::Scalar;

  int choose_matches(const NoisyOr<MetricType, Local>& model, const ItemView& items,
                     int threads) const {
    constexpr Index enough_queries = 500;
    const std::vector<int>& classes = labels_.classes();
    const detail::Rows pool = detail::make_pools(detail::labelled_rows(classes), classes).front();
    const std::vector<int> counts = detail::plausible_matches(classes, pool);
    if (counts.size() == 1) return counts[0];
    detail::Rows queries = pool;
    Random(0).shuffle(queries);
    queries.resize(std::min(std::ssize(pool), enough_queries));
    const detail::Scan scan =
        detail::model_scan(detail::Scorer<MetricType, Local>(model, items.select(pool), threads),
                           items.select(queries));
    return detail::best_voting(scan, queries, pool, classes, counts, threads).matches;
  }

  /// Calls visit(query, scores), from any thread. Scores are log-odds, which tie at neither end.
  template <class Visit>
  void score(const ItemView& queries, const Visit& visit) const {
    const auto prepared = scorer_.prepare(queries);
    const Index count = std::ssize(classes());
    scorer_.for_each_batch(queries.rows(), [&](std::span<const Index> rows) {
      std::vector votes(rows.size(), detail::ClassVote(count, matches_));
      const auto offer = [&](const auto& block, Index query, Index begin, Index size) {
        const Lanes<Scalar> log_odds = block.log_odds();
        for (Index i = 0; i < size; ++i) {
          const int label = labels_.classes()[begin + i];
          if (label >= 0) votes[query].offer(label, log_odds[i], begin + i);
        }
      };
      scorer_.scan(prepared, rows, 0, scorer_.size(), offer);
      for (Index query = 0; query < std::ssize(rows); ++query) {
        visit(rows[query], votes[query].scores(matches_));
      }
    });
  }

  Labels labels_;
  int matches_ = 0;
  detail::Scorer<MetricType, Local> scorer_;
};

}  // namespace sca
