#pragma once

#include "fitted.hpp"
#include "sca/sca.hpp"

/// Small problems to fit, and measures of the result that do not use the library's own.
namespace problems {

using sca::Index;
using Model = sca::SCAModel<sca::FullMetric<float>>;
using DiagonalModel = sca::SCAModel<sca::DiagonalMetric<double>>;

/// Two hidden metrics on three features each, with 1,800 pairs to train on.
inline const sca::SyntheticData& two_metrics() {
  static const sca::SyntheticData data =
      sca::make_synthetic({.items = 100, .features = 6, .components = 2, .pairs = 3000});
  return data;
}

/// A shape for two_metrics that leaves nothing to search for.
inline constexpr sca::ModelOptions fixed{.components = 2, .gates = false, .ridge = 1e-4};

template <class Fitted>
Eigen::VectorXd scores(const Fitted& model, const sca::ItemView& items, const sca::Pairs& pairs) {
  return model.log_odds(items, pairs).template cast<double>();
}

template <class Fitted>
double accuracy(const Fitted& model, const sca::ItemView& items, const sca::Pairs& pairs) {
  const Eigen::VectorXd log_odds = scores(model, items, pairs);
  Index i = 0;
  return oracle::mean(pairs,
                      [&](const sca::Pair& pair) { return (log_odds[i++] > 0) == pair.similar; });
}

/// The test accuracy on two_metrics, after fitting on a changed copy of its items or pairs.
inline double accuracy_after(const sca::ItemView& items, const sca::Pairs& pairs) {
  Model model(fixed);
  model.fit(items, pairs);
  return accuracy(model, items, two_metrics().test);
}

/// Every pair of rows, labelled by similar(first, second).
template <class Rule>
sca::Pairs all_pairs(Index items, const Rule& similar) {
  sca::Pairs pairs;
  for (Index i = 0; i < items; ++i) {
    for (Index j = 0; j < i; ++j) pairs.add(i, j, similar(i, j));
  }
  return pairs;
}

/// Row i is of class i % count. Feature 0 tells the classes apart, and the rest are louder noise.
struct Classes {
  Eigen::MatrixXd items;
  std::vector<int> labels;

  Classes(Index rows, int count, std::uint64_t seed)
      : items(20 * sca::Random(seed).normal(rows, 4)), labels(rows) {
    for (int i = 0; i < rows; ++i) {
      labels[i] = i % count;
      items(i, 0) = items(i, 0) / 200 + labels[i];
    }
  }

  template <class Fitted>
  double accuracy(const Fitted& model, const Classes& queries) const {
    const auto found = sca::Classifier(model, items, sca::Labels(labels)).predict(queries.items);
    double right = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
      right += found[i].label == std::to_string(queries.labels[i]);
    }
    return right / static_cast<double>(found.size());
  }
};

}  // namespace problems
