#include "catch.hpp"
#include "model/floor.hpp"
#include "model/problems.hpp"

namespace {
namespace scaling_test {

using namespace problems;

TEST_CASE("One-hot categories beside measurements are no text, in any unit") {
  sca::Random random(1);
  Eigen::MatrixXd items = Eigen::MatrixXd::Zero(200, 22);
  std::vector<int> classes(200);
  for (Index i = 0; i < 200; ++i) {
    const Index category = random.below(10);
    items(i, category) = items(i, 10 + random.below(10)) = 1;
    items(i, 20) = 20 + 40 * random.uniform();
    items(i, 21) = std::exp(random.normal());
    classes[i] = (category < 5) != (items(i, 21) > 2);
  }
  Eigen::MatrixXd in_pence = items;
  in_pence.col(21) *= 128;
  Model first;
  Model second;
  first.fit(items, sca::Labels(classes));
  second.fit(in_pence, sca::Labels(classes));
  const sca::Pairs pairs = inputs::pairs(random, 200, 100);
  CHECK(first.chosen().scaling != sca::Scaling::tfidf);
  CHECK(inputs::largest_gap(scores(second, in_pence, pairs), scores(first, items, pairs)) < 1e-3);
}

TEST_CASE("A column that is constant to rounding, or dead, is left out") {
  const auto& data = two_metrics();
  Eigen::MatrixXd items(100, 8);
  items << data.items, 1e-33 * sca::Random(1).normal(100, 2);
  for (Index i = 0; i < 100; ++i) items(i, 7) = i % 2 == 0 ? 0.3 : 0.1 + 0.2;
  Model model(fixed);
  model.fit(items, data.training);
  CHECK(model.component(0).projection().rightCols(2).isZero(0));
}

TEST_CASE("An empty or very short text matches nothing") {
  floors::Examples texts =
      floors::World({.features = 200, .spread = 0.3, .words = 60}, 1).draw(150);
  Model model;
  model.fit(texts.items, sca::Labels(texts.classes));
  REQUIRE(model.encoder());
  texts.items.topRows(2).setZero();
  texts.items(1, 0) = 1;
  const auto probabilities = model.similarity_matrix(texts.items, texts.items);
  CHECK(probabilities.topRows(2).maxCoeff() < model.threshold());
  CHECK(probabilities(2, 5) > model.threshold());
  CHECK(inputs::gap(model.similarity(texts.items.row(1), texts.items.row(4)), probabilities(1, 4)) <
        1e-5);
}

TEST_CASE("A few empty texts do not change the scaling") {
  floors::Examples texts = floors::World({.features = 200, .words = 30}, 2).draw(200);
  texts.items.topRows(10).setZero();
  const sca::Labels labels(texts.classes);
  Model model({.components = 1, .rank = 0, .gates = false});
  model.fit(texts.items, labels);
  CHECK(model.encoder());
  model.fit(texts.items, labels.tags().sample(2000).pairs);
  CHECK(model.encoder());
}

}  // namespace scaling_test
}  // namespace
