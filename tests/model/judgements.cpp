#include <array>

#include "catch.hpp"
#include "model/problems.hpp"

namespace {
namespace judgement_test {

using namespace problems;

/// Items that are alike in their first feature or in their second, and comparisons of them.
struct Judge {
  sca::Random random{1};
  Eigen::MatrixXd items = random.normal(80, 5);

  double distance(Index u, Index v) const {
    return (items.row(u) - items.row(v)).head(2).cwiseAbs().minCoeff();
  }

  template <class Kind>
  Kind draw(Index count) {
    Kind result;
    while (result.size() < count) {
      const std::vector<Index> rows = random.permutation(items.rows());
      const auto [a, b, c, d] = std::array{rows[0], rows[1], rows[2], rows[3]};
      const double near = distance(a, b);
      if constexpr (std::same_as<Kind, sca::Triplets>) {
        if (near < distance(a, c)) result.add(a, b, c);
      } else if constexpr (std::same_as<Kind, sca::OddOneOut>) {
        if (near < std::min(distance(a, c), distance(b, c))) result.add(a, b, c);
      } else {
        if (near < distance(c, d)) result.add(a, b, c, d);
      }
    }
    return result;
  }
};

TEMPLATE_TEST_CASE("Comparisons reveal respects that no single metric holds", "", sca::Triplets,
                   sca::OddOneOut, sca::Quadruplets) {
  Judge judge;
  const auto training = judge.draw<TestType>(2000);
  const auto test = judge.draw<TestType>(500);
  const auto in_order = [&](Model model) {
    CHECK(model.fit(judge.items, training).gain.value().measure == sca::Measure::in_order);
    return sca::share_in_order(model.log_odds(judge.items, test.lists().pairs()), test);
  };
  CHECK(in_order(Model()) > 0.92);
  CHECK(in_order(Model({.components = 1})) < 0.85);
}

TEST_CASE("Items with no features each get a position") {
  sca::Random random(2);
  const Eigen::MatrixXd places = random.normal(30, 2);
  std::array<sca::Triplets, 2> parts;
  while (parts[1].size() < 300) {
    const std::vector<Index> rows = random.permutation(30);
    const auto gap = [&](int at) { return (places.row(rows[0]) - places.row(rows[at])).norm(); };
    if (gap(1) < gap(2)) parts[parts[0].size() >= 1500].add(rows[0], rows[1], rows[2]);
  }
  Model model;
  CHECK(model.fit(sca::featureless(30), parts[0]).holdout == sca::Holdout::pairs);
  CHECK(sca::share_in_order(model.log_odds(sca::featureless(30), parts[1].lists().pairs()),
                            parts[1]) > 0.92);
}

TEST_CASE("A model of ratings predicts their grade, on a scale that runs either way") {
  Judge judge;
  const auto grade = [&](const sca::Pair& pair) {
    return std::exp(-2 * judge.distance(pair.first, pair.second));
  };
  const bool distances = GENERATE(false, true);
  sca::GradedPairs ratings(distances ? 7 : 1, distances ? 1 : 7);
  for (const sca::Pair& pair : inputs::pairs(judge.random, 80, 1000)) {
    ratings.add(pair.first, pair.second, distances ? 7 - 6 * grade(pair) : 1 + 6 * grade(pair));
  }
  Model model;
  CHECK(model.fit(judge.items, ratings).gain.value().model > 0.9);
  CHECK(oracle::mean(inputs::pairs(judge.random, 80, 300), [&](const sca::Pair& pair) {
          return std::abs(
              model.similarity(judge.items.row(pair.first), judge.items.row(pair.second)) -
              grade(pair));
        }) < 0.06);
}

TEST_CASE("Comparisons and ratings say why they cannot be fitted") {
  const Eigen::MatrixXd items{{0}, {1}, {3}};
  Model model;
  sca::Triplets triplets;
  CHECK_ERROR(model.fit(items, triplets), "no comparisons");
  CHECK_ERROR(triplets.add(0, 1, 1), "against themselves");
  triplets.add(0, 1, 2);
  CHECK_ERROR(model.fit(items, triplets, {.base_rate = 0.1}), "no base rate");
  CHECK_ERROR(Model(sca::paper_recipe(1)).fit(items, triplets), "cannot take comparisons");
  triplets.add(0, 1, 3);
  CHECK_ERROR(model.fit(items, triplets), "comparison 1 names row 3");
  sca::GradedPairs ratings(1, 5);
  CHECK_ERROR(ratings.add(0, 1, 6), "outside the scale from 1 to 5");
  ratings.add(0, 1, 3);
  CHECK_ERROR(model.fit(items, ratings), "different ratings");
}

}  // namespace judgement_test
}  // namespace
