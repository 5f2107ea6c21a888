#include <sstream>
#include <stdexcept>

#include "catch.hpp"
#include "model/problems.hpp"

namespace {
namespace fitting_test {

using namespace problems;

const sca::SyntheticData& three_metrics() {
  static const sca::SyntheticData data =
      sca::make_synthetic({.items = 150, .features = 9, .components = 3, .pairs = 8000});
  return data;
}

double worst_cosine(const sca::SyntheticData& data, const Model& model) {
  double worst = 1;
  for (const sca::Match& match : sca::match_components(data.truth, model)) {
    worst = std::min(worst, match.cosine);
  }
  return worst;
}

double mean_probability(const Model& model, const sca::ItemView& items, const sca::Pairs& pairs) {
  return model.similarity(items, pairs).mean();
}

TEST_CASE("The paper's recipe is EM alone, and recovers the metrics") {
  const auto& data = three_metrics();
  Model model(sca::paper_recipe(3));
  const sca::FitReport report = model.fit(data.items, data.training, {.max_iterations = 40});
  CHECK(accuracy(model, data.items, data.test) > 0.93);
  CHECK(worst_cosine(data, model) > 0.95);
  CHECK(!model.gated());
  CHECK(model.calibration().slope == 1);
  CHECK(model.calibration().offset == 0);
  CHECK(report.chosen.rank == 9);
  CHECK(report.chosen.ridge == 0);
  CHECK(!report.validation);
  CHECK(inputs::gap(report.history.back().loss,
                    oracle::loss(inputs::oracle_of(model), data.items, data.training)) < 1e-4);
}

TEST_CASE("With no options, a fit finds the number of components and their metrics") {
  const auto& data = three_metrics();
  Model model;
  const sca::FitReport report = model.fit(data.items, data.training);
  CHECK(model.components().size() == 3);
  CHECK(accuracy(model, data.items, data.test) > 0.97);
  CHECK(worst_cosine(data, model) > 0.99);
  CHECK(model.options() == sca::ModelOptions());
  CHECK(model.chosen() == report.chosen);
  CHECK(report.holdout == sca::Holdout::items);
  CHECK(report.candidates.size() > 1);
  std::ostringstream summary;
  summary << report;
  CHECK(summary.str().starts_with("Components 3, rank "));
}

TEMPLATE_TEST_CASE("Each built-in metric learns what no single metric can", "",
                   sca::FullMetric<float>, sca::FullMetric<double>, sca::DiagonalMetric<float>,
                   sca::DiagonalMetric<double>) {
  const Eigen::MatrixXd items = sca::Random(1).normal(70, 3);
  const sca::Split split = sca::split_by_pair(
      all_pairs(70,
                [&](Index i, Index j) {
                  return (items.row(i) - items.row(j)).head(2).cwiseAbs().minCoeff() < 0.3;
                }),
      0.3);
  sca::SCAModel<TestType> two({.components = 2});
  sca::SCAModel<TestType> one({.components = 1, .gates = false});
  two.fit(items, split.training);
  one.fit(items, split.training);
  CHECK(accuracy(two, items, split.held_out) > 0.96);
  CHECK(accuracy(one, items, split.held_out) < 0.87);
}

TEST_CASE("Every option that the user sets is kept, by every candidate") {
  const auto& data = two_metrics();
  const sca::ModelOptions options{.components = 3,
                                  .rank = 2,
                                  .gates = GENERATE(false, true),
                                  .scaling = sca::Scaling::common,
                                  .ridge = 0.003,
                                  .disjointness = 1e-3,
                                  .sparsity = 1e-4,
                                  .noisy = false};
  Model model(options);
  const sca::FitReport report = model.fit(data.items, data.training);
  CHECK(report.chosen == options);
  for (const sca::Candidate& candidate : report.candidates) CHECK(candidate.options == options);
  CHECK(model.components().size() == 3);
  CHECK(model.gated() == options.gates);
  for (const auto& component : model.components()) {
    CHECK(component.projection().rows() == 2);
    CHECK(component.reliability() == 1);
  }
}

TEST_CASE("The rank is capped at the features, and iterations at their limit") {
  const auto& data = two_metrics();
  Model model({.components = 1, .rank = 50});
  const sca::FitReport report =
      model.fit(data.items, data.training, {.holdout = sca::Holdout::none, .max_iterations = 2});
  CHECK(report.chosen.rank == 6);
  CHECK(report.stop == sca::StopReason::iteration_limit);
}

TEST_CASE("Options that cannot be met are refused") {
  const auto& data = two_metrics();
  const auto fit = [&](const sca::ModelOptions& shape, const sca::FitOptions& options) {
    DiagonalModel(shape).fit(data.items, data.training, options);
  };
  CHECK_ERROR(fit({.rank = -1}, {}), "rank is -1");
  CHECK_ERROR(fit({}, {.holdout = sca::Holdout::classes}), "only labels have classes");
  CHECK_ERROR(fit({.rank = 2}, {}), "a diagonal metric has no rank");
  CHECK_ERROR(fit({.scaling = sca::Scaling::tfidf}, {}), "needs counts of 0 or more");
  CHECK_ERROR(fit({.recipe = sca::Recipe::paper}, {}), "needs the number of components");
  CHECK_ERROR(fit(sca::paper_recipe(2), {.base_rate = 0.1}), "cannot take a base_rate");
  CHECK_ERROR(fit(sca::paper_recipe(2), {.validation = data.test}), "cannot take a validation");
  CHECK_ERROR(fit({}, {.base_rate = 1}), "base_rate is 1");
  CHECK_ERROR(fit({}, {.max_iterations = 0}), "max_iterations is 0");
  CHECK_ERROR(fit({}, {.warm_start = true}), "not fitted");
  CHECK_ERROR(fit({}, {.validation = data.training}), "not in the validation set");
  sca::Pairs validation;
  validation.add(0, 1, true);
  CHECK_ERROR(fit({}, {.validation = validation}), "validation set needs both");
  validation.add(0, 100, false);
  CHECK_ERROR(fit({}, {.validation = validation}), "validation pair 1 names rows 0 and 100");
}

TEST_CASE("No respect is lost to a component that dies, whatever the seed") {
  const sca::SyntheticData data =
      sca::make_synthetic({.items = 150, .features = 8, .components = 4, .pairs = 4000, .seed = 1});
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    Model model({.components = 4, .gates = false});
    model.fit(data.items, data.training, {.seed = seed});
    CHECK(worst_cosine(data, model) > 0.98);
  }
}

TEST_CASE("Gates are chosen where a respect applies to only some of the items") {
  // Items with feature 0 above zero are compared on feature 1, and the others on feature 2.
  Eigen::MatrixXd items = sca::Random(2).normal(90, 3);
  for (Index i = 0; i < items.rows(); ++i) items(i, 0) = 0.2 * items(i, 0) + (i % 2 == 1 ? 1 : -1);
  const sca::Split split = sca::split_by_pair(
      all_pairs(90,
                [&](Index i, Index j) {
                  return i % 2 == j % 2 &&
                         std::abs(items(i, 2 - i % 2) - items(j, 2 - i % 2)) < 0.7;
                }),
      0.3);
  Model chosen({.components = 2});
  Model without({.components = 2, .gates = false});
  chosen.fit(items, split.training);
  without.fit(items, split.training);
  REQUIRE(chosen.gated());
  CHECK(accuracy(chosen, items, split.held_out) > 0.97);
  CHECK(accuracy(without, items, split.held_out) < 0.92);
  for (const auto& component : chosen.explain(items.row(0), items.row(1)).components) {
    CHECK(std::abs(component.first_gate - component.second_gate) > 0.5);
  }
}

TEST_CASE("Each holdout is reported, and the final model is trained on all the pairs") {
  const auto& data = two_metrics();
  const auto holdout = GENERATE(sca::Holdout::items, sca::Holdout::pairs, sca::Holdout::none);
  Model model(fixed);
  const sca::FitReport report = model.fit(data.items, data.training, {.holdout = holdout});
  CHECK(report.holdout == holdout);
  CHECK(report.validation.has_value() == (holdout != sca::Holdout::none));
  CHECK(accuracy(model, data.items, data.test) > 0.96);
  CHECK(accuracy(model, data.items, data.training) > 0.98);
}

TEST_CASE("The user's validation set is reported on, and never trained on") {
  const auto& data = two_metrics();
  Model model(fixed);
  const sca::FitReport report =
      model.fit(data.items, data.training, {.validation = data.validation});
  REQUIRE(report.validation);
  CHECK(inputs::gap(report.validation->log_loss(),
                    oracle::loss(inputs::oracle_of(model), data.items, data.validation)) < 1e-4);

  // Sampling non-links does this to held-out links.
  sca::Pairs leaky = data.training;
  for (const sca::Pair& pair : data.validation) leaky.add(pair.second, pair.first, false);
  Model other(fixed);
  other.fit(data.items, leaky, {.validation = data.validation});
  CHECK(accuracy(other, data.items, data.test) == accuracy(model, data.items, data.test));
}

TEST_CASE("A base rate corrects the probabilities of a model fitted on sampled pairs") {
  const auto& data = three_metrics();
  sca::Pairs sampled;
  for (Index i = 0; i < data.training.size(); ++i) {
    if (data.training[i].similar || i % 5 == 0) sampled.add(data.training[i]);
  }
  // One component cannot be sure of these labels, so the prior matters.
  const auto holdout = GENERATE(sca::Holdout::items, sca::Holdout::none);
  const double rate = data.training.base_rate();
  Model model({.components = 1, .gates = false});
  model.fit(data.items, sampled, {.holdout = holdout});
  CHECK(mean_probability(model, data.items, data.test) > rate + 0.2);
  model.fit(data.items, sampled, {.holdout = holdout, .base_rate = rate});
  CHECK(std::abs(mean_probability(model, data.items, data.test) - rate) < 0.04);
}

TEST_CASE("A warm start begins at the saved loss, and keeps the model's shape") {
  const auto& data = two_metrics();
  Model first(GENERATE(sca::ModelOptions(fixed), sca::ModelOptions{.components = 2, .gates = true},
                       sca::paper_recipe(2)));
  first.fit(data.items, data.training, {.max_iterations = 4});
  const double saved = oracle::loss(inputs::oracle_of(first), data.items, data.training);
  Model model = Model::from_parameters(first, first.chosen());
  const sca::FitReport report =
      model.fit(data.items, data.training, {.max_iterations = 20, .warm_start = true});
  CHECK(inputs::gap(report.history.front().loss, saved) < 1e-5);
  CHECK(oracle::loss(inputs::oracle_of(model), data.items, data.training) < 0.9 * saved);
  CHECK(report.chosen == first.chosen());
  CHECK_ERROR(model.fit(data.items.leftCols(5), data.training, {.warm_start = true}),
              "have 5 features");
}

TEST_CASE("A warm start keeps the weights of features that are constant in the new items") {
  const auto& data = two_metrics();
  Model model({.components = 2, .gates = true, .ridge = 1e-4});
  model.fit(data.items, data.training, {.max_iterations = 10});
  const oracle::Model before = inputs::oracle_of(model);
  Eigen::MatrixXd items = data.items;
  items.col(1).setConstant(2);
  const sca::FitReport report =
      model.fit(items, data.test, {.max_iterations = 5, .warm_start = true});
  const oracle::Model after = inputs::oracle_of(model);
  CHECK(after.parameters.factors.col(1) == before.parameters.factors.col(1));
  CHECK(after.parameters.gate_weights.col(1) == before.parameters.gate_weights.col(1));
  CHECK(inputs::gap(report.history.front().loss, oracle::loss(before, items, data.test)) < 1e-4);
  CHECK(inputs::gap(report.history.back().loss, oracle::loss(after, items, data.test)) < 1e-4);
}

TEST_CASE("Progress only moves forward") {
  const auto& data = two_metrics();
  sca::Progress last;
  bool forward = true;
  const auto watch = [&](const sca::Progress& now) {
    forward = forward && now.fraction >= last.fraction && now.fraction <= 1 &&
              now.evaluations > last.evaluations && std::isfinite(now.loss) && !now.stage.empty();
    last = now;
    return true;
  };
  const sca::FitReport report =
      Model({.components = 2}).fit(data.items, data.training, {.progress = watch});
  CHECK(forward);
  CHECK(last.fraction > 0.5);
  CHECK(last.evaluations == report.evaluations);
}

TEST_CASE("Cancelling at any time gives the best model so far, and throwing keeps the old one") {
  const auto& data = two_metrics();
  Model model({.components = 2});
  int total = 0;
  model.fit(data.items, data.training,
            {.progress = [&](const sca::Progress&) { return ++total > 0; }});
  for (const int stop : {1, 3, total / 2, total - 1}) {
    CAPTURE(stop, total);
    model.fit(data.items, data.test, {.max_iterations = 2});
    const Eigen::VectorXd old = scores(model, data.items, data.test);
    int calls = 0;
    const auto fail = [&](const sca::Progress&) {
      if (++calls == stop) throw std::runtime_error("from the callback");
      return true;
    };
    CHECK_THROWS_AS(model.fit(data.items, data.training, {.progress = fail}), std::runtime_error);
    CHECK(scores(model, data.items, data.test) == old);

    calls = 0;
    const auto cancel = [&](const sca::Progress&) { return ++calls < stop; };
    CHECK(model.fit(data.items, data.training, {.progress = cancel}).stop ==
          sca::StopReason::cancelled);
    CHECK(calls == stop);
    CHECK(accuracy(model, data.items, data.test) > (stop > 3 ? 0.95 : 0.65));
  }
}

TEMPLATE_TEST_CASE("A seed gives the same bits on 1 and 2 threads", "", Model, DiagonalModel) {
  const auto& data = three_metrics();
  const bool gates = GENERATE(false, true);
  const auto fitted = [&](std::uint64_t seed, int threads) {
    TestType model({.components = 3, .gates = gates, .ridge = 1e-4});
    model.fit(data.items, data.training, {.seed = seed, .threads = threads, .max_iterations = 8});
    return scores(model, data.items, data.test);
  };
  const Eigen::VectorXd alone = fitted(1, 1);
  CHECK(fitted(1, 2) == alone);
  CHECK(fitted(2, 1) != alone);
}

TEMPLATE_TEST_CASE("Dense and sparse copies give the same model", "", Model, DiagonalModel) {
  sca::Random random(3);
  const Eigen::MatrixXd dense = inputs::matrix(random, 60, 20, 1, 0.15).cwiseAbs();
  const sca::Pairs pairs =
      all_pairs(60, [&](Index i, Index j) { return dense.row(i).dot(dense.row(j)) > 0; });
  TestType first({.components = 2});
  TestType second = first;
  first.fit(dense, pairs, {.max_iterations = 10});
  second.fit(Eigen::SparseMatrix<double>(dense.sparseView()), pairs, {.max_iterations = 10});
  CHECK(first.chosen().scaling == sca::Scaling::tfidf);
  CHECK(first.chosen() == second.chosen());
  CHECK(scores(first, dense, pairs) == scores(second, dense, pairs));
}

TEST_CASE("Units do not matter, and matrices are reported in the caller's") {
  const auto& data = two_metrics();
  // Powers of two change no rounding, so the two fits take the same path.
  const Eigen::VectorXd units{{0x1p20, 0x1p-20, 1, 8, 0.25, 1}};
  const Eigen::MatrixXd items = data.items * units.asDiagonal();
  Model plain({.components = 2});
  Model scaled = plain;
  plain.fit(data.items, data.training);
  scaled.fit(items, data.training);
  CHECK(inputs::largest_gap(scores(scaled, items, data.test),
                            scores(plain, data.items, data.test)) < 1e-4);
  const Eigen::MatrixXd matrix = scaled.component(0).matrix().cast<double>();
  const Eigen::MatrixXd converted = units.asDiagonal() * matrix * units.asDiagonal();
  CHECK(inputs::largest_gap(converted, plain.component(0).matrix()) < 1e-5);
}

}  // namespace fitting_test
}  // namespace
