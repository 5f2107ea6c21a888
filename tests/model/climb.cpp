#include <sstream>

#include "catch.hpp"
#include "model/floor.hpp"
#include "model/planted.hpp"
#include "model/problems.hpp"

namespace {
namespace climb_test {

using namespace problems;

TEST_CASE("The default finds each planted respect on its own columns") {
  for (const Planted::Design& design : {Planted::Design{.spare = 40, .pairs = 8000},
                                        {.respects = 6, .items = 400, .pairs = 12000}}) {
    const Planted planted(design, 1);
    Model model;
    CHECK(model.fit(planted.training.items, planted.training.pairs).rung ==
          sca::Rung::sparse_mixture);
    CHECK(planted.accuracy(model) > 0.97);
    CHECK(planted.is_found_by(model));
  }
}

TEST_CASE("The default finds respects that have no leading features") {
  const Planted planted({.columns = 4, .items = 400, .pairs = 12000, .rotated = true}, 1);
  Model model;
  model.fit(planted.training.items, planted.training.pairs);
  CHECK(planted.accuracy(model) > 0.96);
  CHECK(model.components().size() >= 3);
}

TEST_CASE("The default is never clearly behind Euclidean distance or cosine") {
  for (const floors::Design& design : std::vector<floors::Design>{
           {.name = "tiny", .classes = 2, .items = 12},
           {.name = "wide", .items = 60, .features = 300, .spread = 4},
           {.name = "overlapping", .classes = 80, .items = 240, .spread = 0.8},
           {.name = "identities",
            .classes = 60,
            .items = 240,
            .features = 48,
            .spread = 1.3,
            .unseen = true},
           {.name = "heavy tails", .items = 150, .heavy = true},
           {.name = "imbalanced", .classes = 4, .items = 200, .spread = 1.5, .imbalance = 0.8},
           {.name = "units", .items = 150, .spread = 1.5, .noise = 5, .units = true},
           {.name = "lengths", .classes = 8, .items = 160, .features = 16, .lengths = true},
           {.name = "text", .classes = 4, .items = 120, .features = 400, .words = 25},
           {.name = "few pairs", .classes = 20, .features = 40, .spread = 2, .pairs = 200}}) {
    const floors::Outcome outcome = floors::run(design, 200, 1);
    CAPTURE(design.name, outcome.model, outcome.euclidean, outcome.cosine);
    CHECK(!outcome.clearly_behind());
  }
}

TEST_CASE("Labels that are noise leave plain distance, and the summary says so") {
  sca::Random random(1);
  const Eigen::MatrixXd items = random.normal(300, 8);
  Model model;
  const sca::FitReport report = model.fit(items, inputs::pairs(random, 300, 3000));
  CHECK(report.rung == sca::Rung::plain);
  REQUIRE(report.gain);
  CHECK(report.gain->model == report.gain->plain);
  std::ostringstream summary;
  summary << report;
  CHECK(summary.str().contains("Nothing was learned"));

  for (int draw = 0; draw < 3; ++draw) {
    std::vector<Index> classes(150);
    for (Index& label : classes) label = random.below(3);
    CHECK(model.fit(items.topRows(150), sca::Labels(classes)).rung == sca::Rung::plain);
  }
}

TEST_CASE("Copies of rows do not flatter validation") {
  sca::Random random(2);
  const Eigen::MatrixXd items = random.normal(100, 30).replicate(4, 1);
  std::vector<int> classes(400);
  for (int i = 0; i < 400; ++i) classes[i] = i < 100 ? int(random.below(2)) : classes[i - 100];
  const sca::Labels labels(classes);
  Model model;
  CHECK(model.fit(items, labels).gain.value().model < 0.7);
  CHECK(model.fit(items, labels.tags().sample(6000).pairs).validation.value().auc() < 0.6);
}

TEST_CASE("Many small classes are held out whole") {
  const floors::Examples few = floors::World({.classes = 12}, 1).draw(180);
  const floors::Examples many = floors::World({.classes = 60}, 1).draw(180);
  Model model;
  CHECK(model.fit(few.items, sca::Labels(few.classes)).holdout == sca::Holdout::items);
  const sca::FitReport report = model.fit(many.items, sca::Labels(many.classes));
  CHECK(report.holdout == sca::Holdout::classes);
  CHECK(report.gain.value().measure == sca::Measure::precision_at_1);
}

TEST_CASE("The stored threshold finds rare links, where even odds find none") {
  sca::Random random(3);
  const Eigen::MatrixXd items = random.normal(200, 3);
  const sca::Pairs all = all_pairs(200, [&](Index i, Index j) {
    return (items.row(i) - items.row(j)).head(2).norm() < 0.5 && random.uniform() < 0.3;
  });
  std::vector<sca::Edge> links;
  for (const sca::Pair& pair : all) {
    if (pair.similar) links.push_back({pair.first, pair.second});
  }
  Model model;
  model.fit(items, sca::Links(links));
  const sca::Evaluation evaluation(model.log_odds(items, all), all);
  const sca::Threshold stored = evaluation.at_threshold(model.threshold());
  CHECK(evaluation.at_threshold(0.5).recall < 0.2);
  CHECK(stored.f1() > 0.9 * evaluation.threshold_for_f1().f1());
  const auto called = static_cast<double>(std::ranges::count(model.predict(items, links), true));
  CHECK(inputs::gap(called / static_cast<double>(links.size()), stored.recall) < 1e-9);
}

}  // namespace climb_test
}  // namespace
