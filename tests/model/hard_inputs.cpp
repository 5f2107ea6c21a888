#include "catch.hpp"
#include "model/problems.hpp"

#ifdef __GLIBC__
#include <malloc.h>

extern "C" [[gnu::weak]] std::size_t __sanitizer_get_current_allocated_bytes();
#endif

namespace {
namespace hard_input_test {

using namespace problems;

/// The bytes in use on the heap, or 0 where the C library cannot tell.
double heap_in_use() {
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)
  if (__sanitizer_get_current_allocated_bytes) {
    return static_cast<double>(__sanitizer_get_current_allocated_bytes());
  }
  const auto heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
#else
  return 0;
#endif
}

/// The most that a fit adds to the heap, as seen after each iteration.
template <class Fitted, class Source>
double peak_of_fit(Fitted& model, const sca::ItemView& items, const Source& source,
                   sca::FitOptions options = {}) {
  const double before = heap_in_use();
  double peak = before;
  options.progress = [&](const sca::Progress&) {
    peak = std::max(peak, heap_in_use());
    return true;
  };
  model.fit(items, source, options);
  return peak - before;
}

double usual_accuracy() { return accuracy_after(two_metrics().items, two_metrics().training); }

/// The items of two_metrics, and one more row that starts as a copy of row 0.
Eigen::MatrixXd with_spare_row() {
  Eigen::MatrixXd items(101, 6);
  items << two_metrics().items, two_metrics().items.row(0);
  return items;
}

TEST_CASE("A dissimilar pair at a distance of zero does not spoil the fit") {
  const auto& data = two_metrics();
  Eigen::MatrixXd items = with_spare_row();
  // The spare row agrees with row 0 on every feature, or on those of the first metric.
  items.row(100).tail(3).array() += GENERATE(0, 2);
  sca::Pairs pairs = data.training;
  pairs.add(0, 100, false);
  sca::ModelOptions plain_or = fixed;
  plain_or.noisy = false;
  for (const sca::ModelOptions& options : {fixed, plain_or, sca::paper_recipe(2)}) {
    CAPTURE(options.noisy, options.recipe);
    Model clean(options);
    Model model(options);
    clean.fit(data.items, data.training, {.max_iterations = 40});
    const sca::FitReport report = model.fit(items, pairs, {.max_iterations = 40});
    CHECK(std::isfinite(report.history.back().loss));
    CHECK(accuracy(model, items, data.test) > accuracy(clean, items, data.test) - 0.02);
  }
}

TEST_CASE("A similar pair that is far apart costs little accuracy") {
  const auto& data = two_metrics();
  const double offset = GENERATE(5.0, 30.0, 1e5);
  Eigen::MatrixXd items = with_spare_row();
  items.row(100).array() += offset;
  sca::Pairs pairs = data.training;
  pairs.add(0, 100, true);
  Model model(fixed);
  CHECK(std::isfinite(model.fit(items, pairs).history.back().loss));
  CHECK(scores(model, items, pairs).allFinite());
  CHECK(accuracy(model, items, data.test) > usual_accuracy() - 0.04);
}

TEST_CASE("One stray cell does not flatten its column") {
  const auto& data = two_metrics();
  Eigen::MatrixXd items = with_spare_row();
  items(100, 0) = 9999;
  CHECK(accuracy_after(items, data.training) > usual_accuracy() - 0.01);
}

TEST_CASE("Accuracy degrades gently with 5% of the labels flipped") {
  const auto& data = two_metrics();
  sca::Pairs pairs;
  for (const sca::Pair& pair : data.training) {
    pairs.add(pair.first, pair.second, pair.similar != (pairs.size() % 20 == 0));
  }
  CHECK(accuracy_after(data.items, pairs) > usual_accuracy() - 0.05);
}

TEST_CASE("A constant column changes nothing, and a repeated one little") {
  const auto& data = two_metrics();
  Eigen::MatrixXd items(100, 7);
  items << Eigen::VectorXd::Constant(100, 0.1), data.items;
  Model plain({.components = 2});
  Model padded = plain;
  plain.fit(data.items, data.training);
  padded.fit(items, data.training);
  CHECK(scores(padded, items, data.test) == scores(plain, data.items, data.test));
  CHECK(padded.component(0).projection().col(0).isZero(0));
  items.col(0) = 2 * items.col(1);
  CHECK(accuracy_after(items, data.training) > usual_accuracy() - 0.02);
}

TEMPLATE_TEST_CASE("Three items with ten features can be fitted", "", Model, DiagonalModel) {
  const Eigen::MatrixXd items = sca::Random(1).normal(3, 10);
  const sca::Pairs pairs = all_pairs(3, [](Index i, Index) { return i == 1; });
  TestType model(GENERATE(sca::ModelOptions(), sca::ModelOptions{.components = 4, .gates = true},
                          sca::paper_recipe(2)));
  CHECK(model.fit(items, pairs).holdout == sca::Holdout::none);
  CHECK(scores(model, items, pairs).allFinite());
  const sca::Evaluation evaluation(scores(model, items, pairs), pairs);
  CHECK(evaluation.log_loss() < evaluation.base_log_loss() + 1e-3);
}

TEST_CASE("Huge, tiny and offset columns cost a float model neither accuracy nor order") {
  const auto& data = two_metrics();
  Eigen::MatrixXd items = data.items;
  items.col(0) *= 1e6;
  items.col(1) *= 1e-6;
  items.col(2).array() += 4e6;
  Model model(fixed);
  model.fit(items, data.training);
  CHECK(std::abs(accuracy(model, items, data.test) - usual_accuracy()) < 0.01);

  const oracle::Model literal = inputs::oracle_of(model);
  const auto hits = sca::SearchIndex(model, items).neighbors({0}, {.top = 99})[0];
  REQUIRE(hits.size() == 99);
  for (std::size_t i = 1; i < hits.size(); ++i) {
    CHECK(oracle::log_odds(literal, items, 0, hits[i - 1].item) >
          oracle::log_odds(literal, items, 0, hits[i].item));
    CHECK(model.component(0).distance(items.row(0), items.row(hits[i].item)) > 0);
  }
}

TEST_CASE("Faulty input is named, and leaves the model unchanged") {
  const auto& data = two_metrics();
  Model model(fixed);
  model.fit(data.items, data.training, {.max_iterations = 3});
  const Model old = model;
  for (const double value : {std::nan(""), HUGE_VAL}) {
    Eigen::MatrixXd items = with_spare_row();
    items(100, 2) = value;
    CHECK_ERROR(model.fit(items, data.training), "row 100, column 2");
  }
  sca::Pairs pairs = data.training;
  for (const double weight : {std::nan(""), HUGE_VAL, -1.0}) {
    CHECK_ERROR(pairs.add(3, 4, true, weight), "pair 1800 (rows 3 and 4)");
  }
  pairs.add(3, 100, true);
  CHECK_ERROR(model.fit(data.items, pairs), "pair 1800 names rows 3 and 100");
  CHECK_ERROR(model.similarity(data.items.leftCols(5), data.test), "5 features");
  CHECK(scores(model, data.items, data.test) == scores(old, data.items, data.test));
  CHECK(model.chosen() == old.chosen());
}

TEST_CASE("A fit says what is missing and what to do") {
  const Eigen::MatrixXd& items = two_metrics().items;
  const sca::Pairs similar = all_pairs(4, [](Index, Index) { return true; });
  sca::Pairs dissimilar = all_pairs(4, [](Index, Index) { return false; });
  dissimilar.add(5, 6, true, 0);
  Model model;
  CHECK_ERROR(model.fit(items, sca::Pairs()), "no pairs: add some");
  CHECK_ERROR(model.fit(items, similar), "no dissimilar pairs: add some");
  CHECK_ERROR(model.fit(items, dissimilar), "no similar pairs: add some");
  CHECK_ERROR(model.fit(Eigen::MatrixXd(100, 0), two_metrics().test), "at least one feature");
  CHECK_ERROR(model.fit(Eigen::MatrixXd::Ones(100, 2), two_metrics().test), "items are equal");
  CHECK_ERROR(Model({.components = 0}), "components is 0, but must be from 1");
  CHECK_ERROR(model.similarity(items.row(0), items.row(1)), "not fitted: call fit");
  CHECK_ERROR(sca::SearchIndex(model, items), "not fitted: call fit");
}

TEST_CASE("Each copy of a pair is an observation, as is each unit of weight") {
  // Rows 0 and 1 are similar three times in four. The other pairs only fix the scale.
  const Eigen::MatrixXd items{{0}, {1}, {5}};
  sca::Pairs listed;
  sca::Pairs weighted;
  listed.add(0, 1, true);
  listed.add(0, 1, true);
  listed.add(1, 0, true);
  weighted.add(0, 1, true, 3);
  for (sca::Pairs* pairs : {&listed, &weighted}) {
    pairs->add(1, 0, false);
    pairs->add(0, 2, false);
    DiagonalModel model({.components = 1, .ridge = 0});
    model.fit(items, *pairs);
    CHECK(std::abs(model.similarity(items.row(0), items.row(1)) - 0.75) < 0.02);
  }
}

TEMPLATE_TEST_CASE("Twelve items in two distant classes are told apart", "", Model, DiagonalModel) {
  Classes known(12, 2, 1);
  Classes queries(20, 2, 2);
  for (Classes* classes : {&known, &queries}) classes->items.col(0) *= 1000;
  TestType model(GENERATE(sca::ModelOptions(), sca::paper_recipe(2)));
  const sca::FitReport report = model.fit(known.items, sca::Labels(known.labels));
  CHECK(!to_string(report.stop).empty());
  CHECK(report.stop != sca::StopReason::validation);
  CHECK(inputs::oracle_of(model).parameters.factors.allFinite());
  CHECK(known.accuracy(model, queries) == 1);
}

TEST_CASE("65,000 items with 1,000 pairs need little memory") {
  const Classes classes(65000, 2, 1);
  sca::Random random(1);
  sca::Pairs pairs;
  for (const sca::Pair& pair : inputs::pairs(random, 65000, 1000)) {
    pairs.add(pair.first, pair.second, pair.first % 2 == pair.second % 2);
  }
  Model model({.components = 2});
  CHECK(peak_of_fit(model, classes.items, pairs) < 2e7);
  CHECK(accuracy(model, classes.items, pairs) > 0.99);
}

TEMPLATE_TEST_CASE("20 items with 10,000 features need no square matrix", "", Model,
                   DiagonalModel) {
  Eigen::MatrixXd items = sca::Random(1).normal(20, 10000);
  for (Index i = 0; i < 20; i += 2) items.row(i).head(2000).array() += 2;
  const sca::Pairs pairs = all_pairs(20, [](Index i, Index j) { return i % 2 == j % 2; });
  TestType model;
  // One such matrix of floats is 4e8 bytes.
  CHECK(peak_of_fit(model, items, pairs, {.max_iterations = 3}) < 3e8);
  CHECK(accuracy(model, items, pairs) > 0.99);
}

TEMPLATE_TEST_CASE("A million sparse columns are never made dense", "", Model, DiagonalModel) {
  // Row 0 is empty. Each other row has a word of its class, and one of its own.
  sca::SparseRows<float> items(200, 1000000);
  for (Index i = 1; i < 200; ++i) {
    items.insert(i, i % 2) = 1;
    items.insert(i, 5000 * i) = 2;
  }
  sca::Pairs pairs;
  for (Index i = 0; i < 200; ++i) {
    for (const Index step : {1, 2, 3, 4}) pairs.add(i, (i + step) % 200, step % 2 == 0);
  }
  TestType model({.components = 1, .gates = false});
  // A dense copy in floats is 8e8 bytes.
  CHECK(peak_of_fit(model, items, pairs, {.max_iterations = 20}) < 1e8);
  CHECK(accuracy(model, items, pairs) > 0.98);
}

TEST_CASE("1,000 iterations need no more memory than 10") {
  const auto& data = two_metrics();
  const auto peak = [&](const sca::ModelOptions& options, int iterations) {
    Model model(options);
    return peak_of_fit(model, data.items, data.test, {.threads = 1, .max_iterations = iterations});
  };
  for (const sca::ModelOptions& options : {fixed, sca::paper_recipe(2)}) {
    // Only the history grows, by 16 bytes an iteration.
    CHECK(peak(options, 1000) <= peak(options, 10) + 32000);
  }
}

}  // namespace hard_input_test
}  // namespace
