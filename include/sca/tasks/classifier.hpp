#pragma once

#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sca/tasks/classify/class_rule.hpp"
#include "sca/tasks/labels.hpp"

namespace sca {

struct Prediction {
  std::string label;
  double score = 0;  ///< The probability of that label.
};

namespace detail {

inline std::vector<Prediction> most_probable(const Eigen::MatrixXd& scores,
                                             const std::vector<std::string>& names) {
  std::vector<Prediction> result(scores.rows());
  for (Index query = 0; query < scores.rows(); ++query) {
    Index best = 0;
    result[query].score = scores.row(query).maxCoeff(&best);
    result[query].label = names[best];
  }
  return result;
}

}  // namespace detail

/// Gives a query a class from its matches among labelled reference items. It keeps what it needs
/// of the model and of the items.
template <Metric MetricType, class Local = LogisticSimilarity<typename MetricType::Scalar>>
class Classifier {
 public:
  /// The rule is chosen by how the references classify each other. With `matches` it is the
  /// paper's equation 10: the class whose best few matches are the most probable.
  Classifier(const NoisyOr<MetricType, Local>& model, const ItemView& items, const Labels& labels,
             std::optional<int> matches = {}, int threads = 0)
      : names_(labels.names()),
        matches_(matches.value_or(0)),
        threads_(threads),
        scorer_(model, labelled(items, labels), threads) {
    detail::require(matches.value_or(1) >= 1, "matches is ", matches_, ", but must be 1 or more");
    classes_ = labels.classes();
    std::erase(classes_, -1);
    if (matches) return;
    rule_.emplace(
        labelled(items, labels), model.encoder(), classes_,
        [&](const ItemView& queries) { return detail::scan_by(scorer_, queries); }, threads);
  }

  const std::vector<std::string>& classes() const { return names_; }

  /// scores(query, class): probabilities, which sum to 1 in each row.
  Eigen::MatrixXd scores(const ItemView& queries) const {
    const detail::Scan scan = detail::scan_by(scorer_, queries);
    if (rule_) return rule_->probabilities(queries, scan);
    Eigen::MatrixXd result(queries.rows(), std::ssize(names_));
    const auto vote = [&](Index query, std::span<const float> log_odds) {
      detail::ClassVote votes(result.cols(), matches_);
      for (Index i = 0; i < scorer_.size(); ++i) votes.offer(classes_[i], log_odds[i], i);
      const std::vector<double> logits = votes.scores(matches_);
      result.row(query) = detail::blend(Eigen::VectorXd::Map(logits.data(), result.cols()),
                                        Eigen::VectorXd::Ones(1));
    };
    detail::for_each_anchor(scan, queries.rows(), scorer_.size(), threads_, vote);
    return result;
  }

  std::vector<Prediction> predict(const ItemView& queries) const {
    return detail::most_probable(scores(queries), names_);
  }

 private:
  static ItemView labelled(const ItemView& items, const Labels& labels) {
    labels.check(items.rows());
    detail::require(!labels.names().empty(), "none of the reference items has a label");
    return items.select(detail::labelled_rows(labels.classes()));
  }

  std::vector<std::string> names_;
  std::vector<int> classes_;
  int matches_;
  int threads_;
  detail::Scorer<MetricType, Local> scorer_;
  std::optional<detail::ClassRule> rule_;
};

}  // namespace sca
