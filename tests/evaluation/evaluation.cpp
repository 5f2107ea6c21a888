#include "sca/evaluation/evaluation.hpp"

#include "catch.hpp"
#include "random_inputs.hpp"

namespace {

/// What calling the pairs from `log_odds` up similar achieves, counted pair by pair.
sca::Threshold count_at(double log_odds, const Eigen::VectorXd& scores, const sca::Pairs& pairs) {
  double right = 0;
  double called = 0;
  double hits = 0;
  for (sca::Index i = 0; i < pairs.size(); ++i) {
    const bool call = scores[i] >= log_odds;
    if (call == pairs[i].similar) right += pairs[i].weight;
    if (call) called += pairs[i].weight;
    if (call && pairs[i].similar) hits += pairs[i].weight;
  }
  return {log_odds, right / (pairs.weight(true) + pairs.weight(false)),
          called > 0 ? hits / called : 1, hits / pairs.weight(true)};
}

sca::Evaluation evaluation_of(const std::vector<std::pair<double, bool>>& cases) {
  Eigen::VectorXd scores(cases.size());
  sca::Pairs pairs;
  for (const auto& [score, similar] : cases) {
    scores[pairs.size()] = score;
    pairs.add(0, 1, similar);
  }
  return {scores, pairs};
}

}  // namespace

TEST_CASE("Evaluation agrees with brute force, with ties and weights") {
  using inputs::gap;
  for (int seed = 0; seed < 10; ++seed) {
    CAPTURE(seed);
    sca::Random random(seed);
    sca::Pairs pairs = inputs::pairs(random, 10, 60);
    pairs.add(0, 1, true, 0);
    Eigen::VectorXd scores(pairs.size());
    for (sca::Index i = 0; i < pairs.size(); ++i) {
      scores[i] = std::round(2 * random.normal()) / 2 + (pairs[i].similar ? 1 : -1);
    }
    const sca::Evaluation evaluation(scores, pairs);

    double auc = 0;
    double average_precision = 0;
    double log_loss = 0;
    double best_accuracy = count_at(HUGE_VAL, scores, pairs).accuracy;
    double best_f1 = 0;
    double best_recall = 0;
    for (sca::Index i = 0; i < pairs.size(); ++i) {
      const sca::Threshold here = count_at(scores[i], scores, pairs);
      best_accuracy = std::max(best_accuracy, here.accuracy);
      best_f1 = std::max(best_f1, 2 / (1 / here.precision + 1 / here.recall));
      if (here.precision >= 0.8) best_recall = std::max(best_recall, here.recall);
      const double probability = 1 / (1 + std::exp(-scores[i]));
      log_loss -= pairs[i].weight * std::log(pairs[i].similar ? probability : 1 - probability);
      if (!pairs[i].similar) continue;
      const double share = pairs[i].weight / pairs.weight(true);
      average_precision += share * here.precision;
      for (sca::Index j = 0; j < pairs.size(); ++j) {
        const double win = scores[i] == scores[j] ? 0.5 : scores[i] > scores[j];
        if (!pairs[j].similar) auc += win * share * pairs[j].weight / pairs.weight(false);
      }
    }
    const double rate = pairs.base_rate();
    const double entropy = -rate * std::log(rate) - (1 - rate) * std::log(1 - rate);
    CHECK(gap(evaluation.auc(), auc) < 1e-12);
    CHECK(gap(evaluation.average_precision(), average_precision) < 1e-12);
    CHECK(gap(evaluation.log_loss(), log_loss * rate / pairs.weight(true)) < 1e-12);
    CHECK(gap(evaluation.base_log_loss(), entropy) < 1e-12);
    CHECK(gap(evaluation.accuracy(), count_at(1e-9, scores, pairs).accuracy) < 1e-12);
    CHECK(gap(evaluation.threshold_for_accuracy().accuracy, best_accuracy) < 1e-12);
    CHECK(gap(evaluation.threshold_for_f1().f1(), best_f1) < 1e-12);
    CHECK(gap(evaluation.threshold_for_precision(0.8).recall, best_recall) < 1e-12);
    for (const sca::Threshold& threshold : evaluation.thresholds()) {
      const sca::Threshold counted = count_at(threshold.log_odds, scores, pairs);
      CHECK(std::max({gap(threshold.accuracy, counted.accuracy),
                      gap(threshold.precision, counted.precision),
                      gap(threshold.recall, counted.recall)}) < 1e-12);
    }
  }
}

TEST_CASE("A threshold never splits a tie, and does split adjacent doubles") {
  const sca::Evaluation tied = evaluation_of({{0.2, false}, {0.2, true}, {0.8, true}});
  CHECK(tied.thresholds().size() == 3);
  CHECK(tied.threshold_for_accuracy().accuracy == 2.0 / 3);
  CHECK(tied.auc() == 0.75);
  CHECK(inputs::gap(tied.average_precision(), 5.0 / 6) < 1e-15);

  const double next = std::nextafter(1.0, 2.0);
  CHECK(evaluation_of({{1, false}, {next, true}}).threshold_for_accuracy().log_odds == next);
}

TEST_CASE("The log-loss is exact for a confident mistake") {
  CHECK(evaluation_of({{-1e4, true}, {1e4, true}}).log_loss() == 5e3);
}

TEST_CASE("The calibration curve sets predicted against observed") {
  const double high = std::log(9.0);
  const sca::Evaluation evaluation =
      evaluation_of({{0, false}, {high, true}, {0, false}, {high, true}, {0, true}, {0, false}});
  const auto curve = evaluation.calibration_curve();
  REQUIRE(curve.size() == 2);
  CHECK(inputs::gap(curve[0].predicted, 0.9) < 1e-15);
  CHECK(curve[0].observed == 1);
  CHECK(curve[1].observed == 0.25);
  CHECK(inputs::gap(evaluation.calibration_error(), 0.1 / 3 + 0.25 * 2 / 3) < 1e-15);
  CHECK(inputs::gap(evaluation.calibration_error(1), 3.8 / 6 - 0.5) < 1e-15);
}

TEST_CASE("Evaluation says what it cannot measure") {
  CHECK_ERROR(evaluation_of({}), "no pairs");
  CHECK_ERROR(evaluation_of({{1, true}, {std::nan(""), true}}), "the score of pair 1");
  CHECK_ERROR(evaluation_of({{1, true}}).auc(), "both labels");
  CHECK_ERROR(evaluation_of({{1, true}}).calibration_curve(0), "bins is 0");
  CHECK_ERROR(evaluation_of({{1, false}, {0, true}}).threshold_for_precision(0.9), "no threshold");
  CHECK_ERROR(sca::Evaluation(Eigen::VectorXd(2), sca::Pairs()), "2 scores for 0 pairs");
}
