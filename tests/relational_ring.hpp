#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "sca/relational.hpp"

namespace protocols {

using namespace sca::relational;
using sca::Index;

/// RMSE, log-loss or half the deviance, by the loss of the first relation.
inline double mean_loss(const Data& data, const std::vector<Prediction>& found) {
  const Loss loss = data.schema().relations()[0].loss;
  double sum = 0;
  auto next = found.begin();
  for (const Cells& cells : data.cells()) {
    for (const float value : cells.values) {
      const auto score = static_cast<float>(detail::score_for(loss, next++->value));
      sum += detail::loss_of(loss, score, value);
    }
  }
  sum /= static_cast<double>(found.size());
  return loss == Loss::gaussian ? std::sqrt(2 * sum) : sum;
}

/// The share of values that lie in their 90% intervals.
inline double coverage(const Data& data, const std::vector<Prediction>& found) {
  double covered = 0;
  auto next = found.begin();
  for (const Cells& cells : data.cells()) {
    for (const float value : cells.values) {
      covered += std::abs(value - next->value) < 1.645 * std::sqrt(next->variance.value_or(0));
      ++next;
    }
  }
  return covered / static_cast<double>(found.size());
}

/// The talk's ring: five types, and a matrix between each and the next. Five columns are shared by
/// all, and each matrix has two of its own. 40% of the cells are held out.
struct Ring {
  static constexpr int size = 5, shared = 5, own = 2;

  Data train, test;
  double true_loss = 0;  ///< That of the scores which made the data.

  Ring(Loss loss, Index fewest, Index most, std::uint64_t seed) {
    sca::Random random(seed);
    std::vector<Eigen::MatrixXd> rows(size);
    for (Eigen::MatrixXd& type : rows) {
      type = random.normal(fewest + random.below(most - fewest + 1), shared + size * own);
    }
    for (int r = 0; r < size; ++r) {
      const int next = (r + 1) % size;
      const std::string name = std::to_string(r), other = std::to_string(next);
      for (Data* part : {&train, &test}) part->add_relation(name, {name, other}, {loss});
      for (Index i = 0; i < rows[r].rows(); ++i) {
        for (Index j = 0; j < rows[next].rows(); ++j) {
          double score = 0;
          for (Index k = 0; k < shared + own; ++k) {
            const Index column = k < shared ? k : k + Index{r} * own;
            score += rows[r](i, column) * rows[next](j, column);
          }
          const double mean = detail::expectation(loss, static_cast<float>(score));
          const double value = observe(loss, mean, random);
          const bool held = random.uniform() < 0.4;
          (held ? test : train).add(name, {std::to_string(i), std::to_string(j)}, value);
          if (held) truth_.push_back({mean});
        }
      }
    }
    true_loss = mean_loss(test, truth_);
  }

  double loss(const Model& model) const { return mean_loss(test, model.predict(test)); }

  /// How many of the true factors the report has, by which relations use them.
  static int recovered(const FitReport& report) {
    std::map<std::vector<std::string>, int> counts;
    for (const Factor& factor : report.factors) ++counts[factor.relations];
    int sum = 0;
    for (const auto& [relations, count] : counts) {
      sum += std::min(count, relations.size() == 1 ? own : relations.size() == size ? shared : 0);
    }
    return sum;
  }

 private:
  static double observe(Loss loss, double mean, sca::Random& random) {
    if (loss == Loss::gaussian) return mean + random.normal();
    if (loss == Loss::bernoulli) return random.uniform() < mean;
    int count = 0;
    for (double time = 0; (time -= std::log(1 - random.uniform())) < mean;) ++count;
    return count;
  }

  std::vector<Prediction> truth_;
};

}  // namespace protocols
