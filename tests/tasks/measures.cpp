#include "catch.hpp"
#include "model/problems.hpp"

namespace {
namespace measure_test {

using namespace problems;

TEST_CASE("Retrieval agrees with ranking every item by the oracle") {
  sca::Random random(1);
  const oracle::Model truth = inputs::model(random, {.gated = true, .with_view = true}, false);
  const auto model = inputs::noisy_or<sca::FullMetric<double>>(truth);
  const Eigen::MatrixXd items = random.normal(60, 5);
  std::vector<int> classes(60);
  for (int i = 0; i < 60; ++i) classes[i] = (items(i, 0) > 0) + 2 * (i % 3);
  double map = 0;
  double within_five = 0;
  for (Index query = 0; query < 60; ++query) {
    std::vector<Index> others = random.permutation(60);
    std::erase(others, query);
    std::ranges::sort(others, {},
                      [&](Index row) { return -oracle::log_odds(truth, items, query, row); });
    const auto is_friend = [&](Index row) { return classes[row] == classes[query]; };
    const Index friends = std::ranges::count_if(others, is_friend);
    for (Index rank = 1; rank <= friends; ++rank) {
      const Index hits = std::count_if(others.begin(), others.begin() + rank, is_friend);
      if (is_friend(others[rank - 1])) map += double(hits) / double(rank * friends * 60);
    }
    within_five += std::any_of(others.begin(), others.begin() + 5, is_friend) / 60.0;
  }
  const sca::Retrieval found = sca::measure_retrieval(model, items, sca::Labels(classes));
  CHECK(inputs::gap(found.map_at_r, map) < 1e-9);
  CHECK(inputs::gap(found.recall_at[1], within_five) < 1e-9);
}

TEST_CASE("Rank correlation shares ranks among ties, and a tied comparison counts as a guess") {
  sca::GradedPairs ratings(0, 10);
  for (const double rating : {1, 2, 2, 9}) ratings.add(0, 1, rating);
  // The centred ranks are (-1.5, 0, 0, 1.5) and (-1.5, -0.5, 1.5, 0.5).
  CHECK(inputs::gap(sca::rank_correlation(Eigen::Vector4d(0, 1, 8, 5), ratings),
                    3 / std::sqrt(4.5 * 5)) < 1e-12);
  sca::Triplets triplets;
  triplets.add(0, 1, 2, 3);
  triplets.add(1, 0, 2, 1);
  CHECK(sca::share_in_order(Eigen::Vector4d(2, 1, 4, 4), triplets) == 3.5 / 4);
}

TEST_CASE("The quick scan of one metric orders a pool as the oracle does") {
  sca::Random random(2);
  const double density = GENERATE(1.0, 0.2);
  const oracle::Model truth = inputs::model(random, {1, 3, 20, false, false, density, true}, false);
  const Eigen::MatrixXd items = inputs::matrix(random, 21, 20, 1, density);
  const sca::Parameters& parameters = truth.parameters;
  std::vector<float> weights(20);
  for (Index j = 0; j < 20; ++j)
    weights[j] = float(std::pow(parameters.view_weights(0) * parameters.views(j), 2));
  const sca::detail::Coordinates own(Eigen::VectorXd::Zero(20), Eigen::VectorXd::Ones(20));
  const auto scan = sca::detail::distance_scan<float>(items, items, own,
                                                      parameters.factors.cast<float>(), weights);
  sca::detail::for_each_anchor(scan, 21, 21, 1, [&](Index anchor, std::span<const float> found) {
    for (Index row = 0; row < 21; ++row) {
      CHECK(inputs::gap(found[anchor] - found[row],
                        oracle::distance(truth, 0, items, anchor, row)) < 1e-4);
    }
  });
}

}  // namespace measure_test
}  // namespace
