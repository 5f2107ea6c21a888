#include <vector>

#include "catch.hpp"
#include "sca/data/spreads.hpp"
#include "similarity/models.hpp"

namespace {

using Full = sca::FullMetric<double>;

Eigen::MatrixXd two_by_two(double a, double b, double c, double d) {
  Eigen::MatrixXd matrix(2, 2);
  matrix << a, b, c, d;
  return matrix;
}

/// 1 / (1 + d): a local similarity with no exponential tail.
struct CauchySimilarity {
  CauchySimilarity() = default;
  explicit CauchySimilarity(double /*bias*/) {}

  sca::LocalValue<double> operator()(const sca::Lanes<double>& distance) const {
    const sca::Lanes<double> probability = (distance + 1.0).inverse();
    return {probability, distance * probability, -probability * probability,
            sca::Lanes<double>::Zero()};
  }
};

}  // namespace

TEST_CASE("The projection is L in M = L'L, through every interface") {
  const sca::Component component(Full(two_by_two(1, 2, 0, 3)));
  const sca::NoisyOr<Full> model({component});
  const Eigen::MatrixXd items = two_by_two(3, 5, 2, 4);
  const double log_odds = std::log(2 * (1 - sca::probability_floor)) - 18;
  CHECK(inputs::largest_gap(component.matrix(), two_by_two(1, 2, 2, 13)) == 0);
  CHECK(component.distance(items.row(0), items.row(1)) == 18);
  CHECK(model.explain(items.row(0), items.row(1)).components[0].distance == 18);
  CHECK(inputs::gap(component.similarity(items.row(0), items.row(1)) * (std::exp(18) + 1), 2) <
        1e-12);
  CHECK(inputs::gap(model.log_odds(items, inputs::all_edges(2))[1], log_odds) < 1e-8);
  CHECK(inputs::gap(model.log_odds_matrix(items, items)(0, 1), log_odds) < 1e-8);
}

TEST_CASE("A metric keeps the matrix that it is made from") {
  const Full singular = Full::from_matrix(two_by_two(1, 1, 1, 1));
  CHECK(singular.factor().rows() == 1);
  CHECK(inputs::largest_gap(singular.matrix(), two_by_two(1, 1, 1, 1)) == 0);
  CHECK(inputs::largest_gap(Full::from_matrix(two_by_two(0, 0, 0, 0)).matrix(),
                            two_by_two(0, 0, 0, 0)) == 0);
  for (const Eigen::MatrixXd& matrix :
       {two_by_two(2e-9, 1e-9, 1e-9, 2e-9), two_by_two(2e12, 1, 1, 2e-12)}) {
    const Eigen::MatrixXd kept = Full::from_matrix(matrix).matrix();
    for (sca::Index i = 0; i < 4; ++i) CHECK(inputs::gap(kept(i) / matrix(i), 1) < 1e-15);
  }

  sca::Random random(30);
  for (sca::Index trial = 0; trial < 200; ++trial) {
    const sca::Index rank = 1 + trial % 8;
    const Eigen::MatrixXd matrix = Full(inputs::matrix(random, rank, 8)).matrix();
    const Full metric = Full::from_matrix(matrix);
    CHECK(metric.factor().rows() == rank);
    CHECK(inputs::largest_gap(metric.matrix(), matrix) < 1e-12);
  }

  using Diagonal = sca::DiagonalMetric<double>;
  const auto from_diagonal = [](double first, double second) {
    return Diagonal::from_matrix(Diagonal::Diagonal(two_by_two(first, 0, second, 0).col(0)));
  };
  const Diagonal diagonal = from_diagonal(9, 0);
  CHECK(diagonal.factor()(0, 0) == 3);
  CHECK(diagonal.matrix().diagonal()[0] == 9);
  CHECK_ERROR(from_diagonal(1, -1), "semidefinite");
  CHECK_ERROR(Diagonal(two_by_two(1, 0, 0, 1)), "one row");
}

TEST_CASE("A matrix that is not a metric is refused") {
  for (const Eigen::MatrixXd& matrix :
       {two_by_two(1, 0, 0, -1), two_by_two(1, 2, 2, 1), two_by_two(0, 1, 1, 0),
        two_by_two(2, 1, 0, 2), two_by_two(1e9, 0, 0, -1e-9)}) {
    CHECK_ERROR(Full::from_matrix(matrix), "positive semidefinite");
  }
  CHECK_ERROR(Full::from_matrix(two_by_two(1, 0, 0, std::nan(""))), "finite");
}

TEST_CASE("Components and models refuse parameters out of range") {
  using Part = sca::Component<Full>;
  using Model = sca::NoisyOr<Full>;
  const Full metric(two_by_two(1, 0, 0, 1));
  const Part plain(metric);
  const Part gated(metric, 0, 1, sca::Gate{Eigen::VectorXd::Zero(2)});
  CHECK_ERROR(Part(Full(two_by_two(1, 0, 0, HUGE_VAL))), "finite");
  CHECK_ERROR(Part(metric, 41), "a bias is 41");
  CHECK_ERROR(Part(metric, 0, std::nan("")), "a reliability is");
  CHECK_ERROR(Part(metric, 0, 1, sca::Gate{}), "2 finite weights");
  CHECK_ERROR(Model(std::vector<Part>()), "components, not 0");
  CHECK_ERROR(Model(std::vector<Part>(65, plain)), "components, not 65");
  CHECK_ERROR(Model({plain, Part(Full(Eigen::MatrixXd::Zero(1, 3)))}), "another has 3");
  CHECK_ERROR(Model({plain, gated}), "gates");
  CHECK_ERROR(Model({plain}, {.slope = 0}), "slope above 0");
  CHECK_ERROR(Model({plain}, {}, sca::Encoder(sca::Encoder::Kind::tfidf, Eigen::VectorXd::Zero(3))),
              "3 weights");
}

TEST_CASE("Components of different ranks share a model, and survive a change of units") {
  sca::Random random(31);
  const Eigen::MatrixXd items = inputs::matrix(random, 6, 3, 2);
  std::vector<sca::Component<Full>> components;
  for (const sca::Index rank : {1, 3}) {
    components.emplace_back(Full(inputs::matrix(random, rank, 3)), 0.5, 0.8,
                            sca::Gate{inputs::matrix(random, 3, 1), 0.3});
  }
  const auto coordinates = sca::detail::training_coordinates(items, sca::Scaling::standardize,
                                                             std::numeric_limits<float>::max());
  const sca::NoisyOr<Full> model(components);
  const sca::NoisyOr<Full> returned(
      sca::detail::to_components<Full, sca::LogisticSimilarity<double>>(
          sca::detail::to_parameters(components, {}, coordinates), coordinates));
  const auto matrix = model.log_odds_matrix(items, items);
  CHECK(inputs::gap(matrix(1, 4), model.log_odds(items.row(1), items.row(4))) < 1e-12);
  CHECK(inputs::largest_gap(returned.log_odds_matrix(items, items), matrix) < 1e-12);
}

TEST_CASE("The local similarity can be replaced") {
  const sca::Component<Full, CauchySimilarity> component(Full(two_by_two(1, 2, 0, 3)));
  const sca::NoisyOr<Full, CauchySimilarity> model({component, component});
  const Eigen::MatrixXd items = two_by_two(10, 10, 0, 0);
  const double silent = 1 - (1 - sca::probability_floor) / 1801;
  CHECK(inputs::gap(model.similarity(items.row(0), items.row(1)), 1 - silent * silent) < 1e-14);
}
