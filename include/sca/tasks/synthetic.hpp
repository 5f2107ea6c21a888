#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "sca/data/sampling.hpp"
#include "sca/similarity/full_metric.hpp"
#include "sca/similarity/noisy_or.hpp"

namespace sca {

/// The defaults are those of the paper's section 3.1.
struct SyntheticOptions {
  Index items = 500;
  Index features = 30;
  int components = 5;
  bool overlapping = false;  ///< Each metric covers twice its share of the features.
  Index pairs = 124750;      ///< Distinct pairs in all, split 60/20/20.
  std::uint64_t seed = 0;
};

struct SyntheticData {
  Eigen::MatrixXd items;
  NoisyOr<FullMetric<double>> truth;
  Pairs training;
  Pairs validation;
  Pairs test;
};

/// Standard normal items, and metrics that are each one random block on the diagonal, joined by a
/// plain OR with biases of 0. A pair is similar if its probability is over a half. The metrics
/// share one scale, chosen so that 35% of the pairs are similar.
template <class = void>  // So that it is compiled only if used.
SyntheticData make_synthetic(const SyntheticOptions& options = {}) {
  const Index count = options.components;
  detail::require(count >= 1 && options.features >= count,
                  "synthetic data needs a component, and at least one feature for each");
  const Index possible = options.items * (options.items - 1) / 2;
  detail::require(options.items >= 2 && options.pairs >= 1 && options.pairs <= possible,
                  options.items, " items cannot make ", options.pairs,
                  " distinct pairs: set `pairs` from 1 to ", possible);
  Random random(options.seed);
  SyntheticData data{random.normal(options.items, options.features), {}, {}, {}, {}};

  const Index width =
      std::min(options.features / count * (options.overlapping ? 2 : 1), options.features);
  std::vector<Eigen::MatrixXd> factors(count, Eigen::MatrixXd::Zero(width, options.features));
  for (Index k = 0; k < count; ++k) {
    const Index start = k * (options.features - width) / std::max<Index>(count - 1, 1);
    factors[k].middleCols(start, width) = random.normal(width, width).normalized();
  }
  const auto scaled = [&](double scale) {
    std::vector<Component<FullMetric<double>>> components;
    components.reserve(count);
    for (const auto& factor : factors) components.emplace_back(FullMetric<double>(factor * scale));
    return NoisyOr<FullMetric<double>>(components);
  };

  const std::vector<Edge> edges = detail::sample_edges(options.items, options.pairs, {}, random);
  const std::vector<Edge> sample(edges.begin(),
                                 edges.begin() + std::min<Index>(options.pairs, 20000));
  double low = 0;
  double high = 64;
  for (int step = 0; step < 18; ++step) {
    const double middle = (low + high) / 2;
    const auto similar = (scaled(middle).log_odds(data.items, sample).array() > 0).count();
    (100 * similar > 35 * std::ssize(sample) ? low : high) = middle;
  }
  data.truth = scaled(high);

  const Eigen::VectorXd log_odds = data.truth.log_odds(data.items, edges);
  for (Index i = 0; i < options.pairs; ++i) {
    const Index fifth = 5 * i / options.pairs;
    Pairs& part = fifth < 3 ? data.training : fifth == 3 ? data.validation : data.test;
    part.add(edges[i].first, edges[i].second, log_odds[i] > 0);
  }
  return data;
}

/// How well one true metric was recovered.
struct Match {
  Index component = 0;  ///< The learned component that is nearest.
  double cosine = 0;    ///< Between the two matrices, as vectors.
};

/// For each component of `truth`, its best match in `model`.
template <class Truth, class Model>
std::vector<Match> match_components(const Truth& truth, const Model& model) {
  detail::require(truth.features() == model.features(), "the true metrics have ", truth.features(),
                  " features, but the model takes ", model.features());
  const auto direction = [](const auto& component) -> Eigen::MatrixXd {
    using Scalar = typename std::decay_t<decltype(component)>::Scalar;
    return Matrix<Scalar>(component.matrix()).template cast<double>().normalized();
  };
  std::vector<Match> matches;
  for (const auto& wanted : truth.components()) {
    Match best;
    for (Index k = 0; k < std::ssize(model.components()); ++k) {
      const double cosine = direction(wanted).cwiseProduct(direction(model.component(k))).sum();
      if (cosine > best.cosine) best = {k, cosine};
    }
    matches.push_back(best);
  }
  return matches;
}

}  // namespace sca
