#include <stdexcept>

#include "catch.hpp"
#include "fitted.hpp"
#include "sca/training/em_trainer.hpp"
#include "sca/training/projected_gradient.hpp"

namespace {
namespace em_test {

using sca::Index;
using Full = sca::FullMetric<double>;
using Diagonal = sca::DiagonalMetric<double>;

/// Labels drawn from two components, on features 0 and 1 and on 2 and 3. Feature 4 is noise.
/// The columns have mean 0 and variance 1, so the penalties see the model's own units.
struct Sample {
  oracle::Model truth{{Eigen::MatrixXd{{1.2, 1, 0, 0, 0}, {0, 0, 1, 1.4, 0}},
                       Eigen::Vector2d(2, 1),
                       Eigen::Vector2d(0.9, 0.6),
                       {},
                       {},
                       {}},
                      true};
  Eigen::MatrixXd items;
  sca::Pairs pairs;

  explicit Sample(Index count) {
    sca::Random random(1);
    items = random.normal(200, 5);
    for (Index j = 0; j < items.cols(); ++j) {
      items.col(j).array() -= items.col(j).mean();
      items.col(j) *= std::sqrt(200.0) / items.col(j).norm();
    }
    for (const sca::Pair& pair : inputs::pairs(random, items.rows(), count)) {
      const oracle::Real odds = std::exp(oracle::log_odds(truth, items, pair.first, pair.second));
      pairs.add(pair.first, pair.second, random.uniform() < odds / (1 + odds), pair.weight);
    }
  }
};

/// The penalties, from their definitions.
double penalty_of(const oracle::Model& model, const sca::Penalties& penalties) {
  const Eigen::MatrixXd diagonals = model.parameters.diagonals();
  constexpr double tip = sca::detail::sparsity_smoothing;
  return penalties.ridge * diagonals.sum() +
         penalties.disjointness * 2 * diagonals.row(0).dot(diagonals.row(1)) +
         penalties.sparsity * ((diagonals.array() + tip * tip).sqrt() - tip).sum();
}

template <class Metric, class Maximize>
void check_descent(const sca::Penalties& penalties) {
  const Sample sample(400);
  const auto objective = [&](const sca::NoisyOr<Metric>& model) {
    const oracle::Model literal = inputs::oracle_of(model);
    return oracle::loss(literal, sample.items, sample.pairs, 1e4) + penalty_of(literal, penalties);
  };
  const sca::EMTrainer<Metric, Maximize> trainer(
      {.rounds = 12, .tolerance = 0, .penalties = penalties});
  auto model = trainer.start(sample.items, sample.pairs, 2);
  const double before = objective(model);
  const sca::FitReport report = trainer.fit(model, sample.items, sample.pairs);

  REQUIRE(report.history.size() == 13);
  CHECK(report.stop == sca::StopReason::iteration_limit);
  const auto total = [&](int round) {
    return report.history[round].loss + report.history[round].penalty;
  };
  for (int round = 1; round <= 12; ++round) CHECK(total(round) <= total(round - 1) + 1e-12);
  CHECK(inputs::gap(total(0), before) < 1e-9);
  // Dropping features, after the last round, moves the objective a little.
  CHECK(inputs::gap(total(12), objective(model)) < (penalties.sparsity > 0 ? 1e-3 : 1e-9));
  CHECK(total(12) < 0.98 * before);
}

TEST_CASE("EM never lowers the penalised likelihood") {
  for (const sca::Penalties& penalties :
       {sca::Penalties{}, {.ridge = 0.01}, {.disjointness = 0.02}, {.sparsity = 0.01}}) {
    CAPTURE(penalties.ridge, penalties.disjointness, penalties.sparsity);
    check_descent<Full, sca::LbfgsStep>(penalties);
    check_descent<Diagonal, sca::LbfgsStep>(penalties);
    check_descent<Full, sca::ProjectedGradientStep>(penalties);
  }
}

TEST_CASE("Both M-steps reach the same optimum") {
  const Sample sample(600);
  const sca::EMOptions one_round{.rounds = 1, .penalties = {.ridge = 0.0005}};
  const sca::EMTrainer<Full> by_factor(one_round, {.iterations = 500});
  const sca::EMTrainer<Full, sca::ProjectedGradientStep> by_matrix(one_round, {.iterations = 1500});
  // Near the truth the best biases are finite. The added 0.2 gives each factor full rank.
  std::vector<sca::Component<Full>> components;
  for (Index k = 0; k < 2; ++k) {
    const Eigen::VectorXd diagonal = sample.truth.parameters.factors.row(k).array() + 0.2;
    components.emplace_back(Full(diagonal.asDiagonal()), 2, 0.8);
  }
  sca::NoisyOr<Full> first(components);
  const Eigen::MatrixXd start = first.component(0).matrix();
  auto second = first;
  by_factor.fit(first, sample.items, sample.pairs);
  by_matrix.fit(second, sample.items, sample.pairs);
  CHECK(inputs::largest_gap(first.component(0).matrix(), start) > 0.03);
  for (Index k = 0; k < 2; ++k) {
    CHECK(inputs::largest_gap(first.component(k).matrix(), second.component(k).matrix()) < 1e-3);
    CHECK(inputs::gap(first.component(k).bias(), second.component(k).bias()) < 1e-2);
  }
}

TEST_CASE("The projected-gradient M-step needs full rank, and allows a constant feature") {
  Sample sample(400);
  sample.items.col(4).setConstant(3);
  const sca::EMTrainer<Full, sca::ProjectedGradientStep> trainer({.rounds = 3});
  sca::NoisyOr<Full> low({sca::Component(Full(Eigen::MatrixXd::Ones(2, 5)))});
  CHECK_ERROR(trainer.fit(low, sample.items, sample.pairs), "rank 4, not 2");
  sca::NoisyOr<Full> full({sca::Component(Full(Eigen::MatrixXd::Identity(5, 5)))});
  const double before = oracle::loss(inputs::oracle_of(full), sample.items, sample.pairs);
  trainer.fit(full, sample.items, sample.pairs);
  CHECK(oracle::loss(inputs::oracle_of(full), sample.items, sample.pairs) < 0.9 * before);
}

TEST_CASE("EM recovers biases and failure rates from sampled labels") {
  const Sample sample(10000);
  oracle::Model guess = sample.truth;
  guess.parameters.factors << 1, 1, 0.3, 0.3, 0.3, 0.3, 0.3, 1, 1, 0.3;
  guess.parameters.biases.setZero();
  guess.parameters.reliabilities.setConstant(0.75);
  auto model = inputs::noisy_or<Diagonal>(guess);
  sca::EMTrainer<Diagonal>({.rounds = 100}, {.iterations = 2})
      .fit(model, sample.items, sample.pairs);
  const sca::Parameters& truth = sample.truth.parameters;
  for (Index k = 0; k < 2; ++k) {
    const auto& component = model.component(k);
    CHECK(std::abs(component.bias() - truth.biases[k]) < 0.6);
    CHECK(std::abs(component.reliability() - truth.reliabilities[k]) < 0.06);
    CHECK(inputs::largest_gap(component.projection().cwiseAbs(), truth.factor(k)) < 0.15);
  }
}

TEST_CASE("EM leaves the plain OR plain") {
  Sample sample(400);
  sample.truth.parameters.reliabilities[0] = 1;
  auto mixed = inputs::noisy_or<Diagonal>(sample.truth);
  const sca::EMTrainer<Diagonal> trainer({.rounds = 5});
  CHECK(trainer.fit(mixed, sample.items, sample.pairs).chosen.noisy);
  CHECK(mixed.component(0).reliability() == 1);
  CHECK(mixed.component(1).reliability() != 0.6);

  sample.truth.parameters.reliabilities[1] = 1;
  auto plain = inputs::noisy_or<Diagonal>(sample.truth);
  CHECK(!trainer.fit(plain, sample.items, sample.pairs).chosen.noisy);
  CHECK(plain.component(1).reliability() == 1);
}

TEST_CASE("The group penalty drops the feature that is noise, and keeps those that matter") {
  const Sample sample(3000);
  const auto weights = [&](double sparsity) -> Eigen::VectorXd {
    const sca::EMTrainer<Full> trainer({.rounds = 80, .penalties = {.sparsity = sparsity}});
    auto model = trainer.start(sample.items, sample.pairs, 2);
    trainer.fit(model, sample.items, sample.pairs);
    return (model.component(0).matrix() + model.component(1).matrix()).diagonal();
  };
  CHECK(weights(0)[4] > 0);
  const Eigen::VectorXd sparse = weights(0.025);
  CHECK(sparse[4] == 0);
  CHECK(sparse.head(4).minCoeff() > 0.05);
}

TEST_CASE("EM can be cancelled, and changes nothing if it throws") {
  const Sample sample(400);
  auto model = inputs::noisy_or<Diagonal>(sample.truth);
  const auto fit = [&](const sca::ProgressCallback& progress) {
    return sca::EMTrainer<Diagonal>({.progress = progress}).fit(model, sample.items, sample.pairs);
  };
  CHECK_THROWS_AS(fit([](const sca::Progress&) -> bool { throw std::logic_error("stop"); }),
                  std::logic_error);
  CHECK(inputs::oracle_of(model).parameters.factors == sample.truth.parameters.factors);
  const sca::FitReport report = fit([](const sca::Progress&) { return false; });
  CHECK(report.stop == sca::StopReason::cancelled);
  REQUIRE(report.history.size() == 2);
  CHECK(inputs::gap(report.history[1].loss,
                    oracle::loss(inputs::oracle_of(model), sample.items, sample.pairs)) < 1e-9);
}

TEST_CASE("EM refuses what it cannot train") {
  Sample sample(50);
  const sca::EMTrainer<Diagonal> trainer;
  sca::NoisyOr<Diagonal> model;
  CHECK_ERROR(trainer.fit(model, sample.items, sample.pairs), "not fitted");
  model = inputs::noisy_or<Diagonal>(sample.truth);
  CHECK_ERROR(trainer.fit(model, sample.items.leftCols(4), sample.pairs), "have 4 features");
  sample.truth.parameters.calibration.slope = 2;
  model = inputs::noisy_or<Diagonal>(sample.truth);
  CHECK_ERROR(trainer.fit(model, sample.items, sample.pairs), "cannot train gates or calibration");
  CHECK_ERROR(trainer.start(sample.items, sample.pairs, 0), "components is 0");
  CHECK_ERROR(sca::EMTrainer<Diagonal>({.rounds = -1}), "rounds is -1");
}

}  // namespace em_test
}  // namespace
