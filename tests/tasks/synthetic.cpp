#include "sca/tasks/synthetic.hpp"

#include "catch.hpp"
#include "fitted.hpp"

TEST_CASE("Synthetic pairs are distinct, and labelled by block metrics of one size") {
  const bool overlapping = GENERATE(false, true);
  sca::SyntheticOptions options{50, 12, 3, overlapping, 1000, 1};
  const sca::SyntheticData data = sca::make_synthetic(options);
  CHECK(data.training.size() == 600);
  CHECK(data.validation.size() == 200);
  const oracle::Model truth = inputs::oracle_of(data.truth);
  sca::Pairs all;
  for (const sca::Pairs* part : {&data.training, &data.validation, &data.test}) {
    for (const sca::Pair& pair : *part) {
      CHECK(pair.similar == (oracle::log_odds(truth, data.items, pair.first, pair.second) > 0));
      all.add(pair);
    }
  }
  CHECK(sca::detail::distinct_edges(all).size() == 1000);
  CHECK(std::abs(all.base_rate() - 0.35) < 0.005);

  const Eigen::MatrixXd diagonals = truth.parameters.diagonals();
  for (int k = 0; k < 3; ++k) {
    const int start = overlapping ? 2 * k : 4 * k;
    const int width = overlapping ? 8 : 4;
    for (int j = 0; j < 12; ++j) CHECK((diagonals(k, j) > 0) == (j >= start && j < start + width));
    CHECK(inputs::gap(diagonals.row(k).sum(), diagonals.row(0).sum()) < 1e-12);
  }
  CHECK(sca::make_synthetic(options).test == data.test);
  options.seed = 2;
  CHECK(sca::make_synthetic(options).test != data.test);
}

TEST_CASE("Impossible synthetic data is refused") {
  CHECK_ERROR(sca::make_synthetic({.items = 10}), "set `pairs` from 1 to 45");
  CHECK_ERROR(sca::make_synthetic({.features = 4}), "one feature for each");
}

TEST_CASE("Components are matched by the cosine of their matrices") {
  using Metric = sca::DiagonalMetric<double>;
  const auto model = [](const Eigen::MatrixXd& factors) {
    return sca::NoisyOr<Metric>(
        {sca::Component(Metric(factors.row(0))), sca::Component(Metric(factors.row(1)))});
  };
  const auto truth = model(Eigen::MatrixXd{{1, 0, 0}, {0, 1, 0}});
  const auto matches = sca::match_components(truth, model(Eigen::MatrixXd{{0, 1, 1}, {-5, 0, 0}}));
  CHECK(matches[0].component == 1);
  CHECK(matches[0].cosine == 1);
  CHECK(matches[1].component == 0);
  CHECK(inputs::gap(matches[1].cosine, std::sqrt(0.5)) < 1e-12);
  CHECK_ERROR(sca::match_components(truth, model(Eigen::MatrixXd::Ones(2, 2))), "3 features");
}
