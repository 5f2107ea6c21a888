#include "sca/training/validation.hpp"

#include "catch.hpp"
#include "random_inputs.hpp"
#include "sca/data/comparisons.hpp"

namespace {
namespace recalibration_test {

struct Scores {
  Eigen::VectorXd log_odds;
  Eigen::VectorXd signed_weights;
};

sca::detail::Score recalibrated(const Scores& scores, const sca::Calibration& start = {}) {
  sca::Pairs pairs;
  for (const double weight : scores.signed_weights)
    pairs.add(0, pairs.size(), weight > 0, std::abs(weight));
  return score_of(sca::detail::recalibrate(sca::detail::cells_of(scores.log_odds), pairs, start),
                  pairs);
}

/// Scores whose true log-odds are slope * score + offset.
Scores miscalibrated(const sca::Calibration& truth) {
  sca::Random random(1);
  Scores scores{2 * random.normal(500, 1), Eigen::VectorXd(500)};
  for (sca::Index i = 0; i < 500; ++i) {
    const double chance = 1 / (1 + std::exp(-truth.slope * scores.log_odds[i] - truth.offset));
    scores.signed_weights[i] = (i % 2 == 0 ? 0.5 : 1.5) * (random.uniform() < chance ? 1 : -1);
  }
  return scores;
}

double log_loss(const Scores& scores, const sca::Calibration& map) {
  double sum = 0;
  for (sca::Index i = 0; i < scores.log_odds.size(); ++i) {
    const double weight = scores.signed_weights[i];
    const double z = map.slope * scores.log_odds[i] + map.offset;
    sum += std::abs(weight) * std::log1p(std::exp(weight > 0 ? -z : z));
  }
  return sum / static_cast<double>(scores.log_odds.size());
}

TEST_CASE("Recalibration is as good as the best point of a grid") {
  for (const sca::Calibration& truth : {sca::Calibration{0.3, 1}, {2, -1.5}}) {
    const Scores scores = miscalibrated(truth);
    double least = HUGE_VAL;
    for (int slope = 1; slope <= 60; ++slope) {
      for (int offset = -25; offset <= 25; ++offset) {
        least = std::min(least, log_loss(scores, {0.05 * slope, 0.1 * offset}));
      }
    }
    for (const sca::Calibration& start : {sca::Calibration{}, {20, 10}, {0.01, -5}}) {
      const sca::detail::Score score = recalibrated(scores, start);
      CHECK(inputs::gap(score.loss, log_loss(scores, score.correction)) < 1e-6);
      CHECK(std::abs(score.loss - least) < 5e-4);
    }
  }
}

TEST_CASE("Recalibration stays finite and keeps the order, on separated or reversed scores") {
  const Eigen::Vector4d labels(1, 1, -1, -1);
  const auto separated = recalibrated({labels, labels});
  CHECK(separated.correction.slope > 1);
  CHECK(separated.correction.slope < 10);
  const auto reversed = recalibrated({-100 * labels, labels});
  CHECK(reversed.correction.slope > 0);
  CHECK(reversed.loss < 1);
}

TEST_CASE("Calibrations compose, and matching moments undoes a linear map") {
  const sca::Calibration both = sca::detail::compose({2, 1}, {3, -4});
  CHECK(both.slope * 5 + both.offset == 2 * (3 * 5 - 4) + 1);
  const Eigen::VectorXd scores = miscalibrated({}).log_odds;
  const Eigen::VectorXd mapped = scores.array() * 3 - 2;
  const sca::Calibration map =
      sca::detail::match_moments(sca::detail::cells_of(scores), sca::detail::cells_of(mapped));
  CHECK(inputs::gap(map.slope, 3) < 1e-6);
  CHECK(inputs::gap(map.offset, -2) < 1e-6);
}

TEST_CASE("The slope of lists is as good as the best point of a grid") {
  sca::Random random(2);
  sca::Triplets triplets;
  std::vector<double> log_odds;
  for (int i = 0; i < 400; ++i) {
    const double lead = 3 * random.normal();
    const bool right = random.uniform() < 1 / (1 + std::exp(-0.3 * lead));
    triplets.add(0, 1, 2);
    log_odds.insert(log_odds.end(), {right ? lead : -lead, 0});
  }
  double least = HUGE_VAL;
  for (int slope = 1; slope <= 100; ++slope) {
    double sum = 0;
    for (int i = 0; i < 400; ++i) sum += std::log1p(std::exp(-0.01 * slope * log_odds[2 * i]));
    least = std::min(least, sum / 400);
  }
  const auto found = sca::detail::recalibrate(log_odds, triplets.lists(), {});
  CHECK(std::abs(score_of(found, triplets.lists()).loss - least) < 2e-3);
}

}  // namespace recalibration_test
}  // namespace
