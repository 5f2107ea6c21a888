#include <limits>
#include <stdexcept>

#include "relational/problems.hpp"

namespace relational_test {

inline auto every_method() {
  return Catch::Generators::values(
      {Method::als, Method::em, Method::lbfgs, Method::sgd, Method::softmax});
}

TEST_CASE("factors stay finite at a rank past the size, and under a huge ridge") {
  const Method method = GENERATE(every_method());
  const RelationOptions kind{.unlisted = GENERATE(Unlisted::missing, Unlisted::zero)};
  const Model wide = fitted(matrix_data(MatrixXd::Identity(10, 10), kind),
                            {.rank = 15, .method = method, .ridge = 0}, 50);
  CAPTURE(method, kind.unlisted);
  CHECK(wide.embeddings("row").allFinite());
  if (method != Method::softmax)
    CHECK((predicted(wide, 10, 10) - MatrixXd::Identity(10, 10)).norm() < 0.2);
  const Model stiff =
      fitted(matrix_data(MatrixXd::Identity(3, 3), kind), {.method = method, .ridge = 1e6});
  CHECK(predicted(stiff, 3, 3).allFinite());
}

TEST_CASE("one cell, constant values and an empty relation all fit") {
  Data data = liked({"0"});
  data.add_relation("none", {"item", "user"},
                    {Loss::poisson, GENERATE(Unlisted::missing, Unlisted::zero)});
  Model model({.method = GENERATE(every_method())});
  CHECK(!model.fit(data).validation_loss);
  CHECK(std::isfinite(model.predict("none", {"0", "u"}).value));
  Model constant;
  constant.fit(matrix_data(MatrixXd::Constant(15, 15, 7), {}), {.max_iterations = 10});
  CHECK(near(constant.predict("y", {"1", "2"}).value, 7, 1e-3));
}

TEST_CASE("a listed zero is an observation, and a held-out cell is not") {
  const ModelOptions options{.rank = 2, .method = GENERATE(every_method()), .ridge = 0.1};
  const auto with = [&](Unlisted unlisted, const std::vector<std::pair<double, double>>& listings) {
    Data data;
    data.add_relation("y", {"row", "column"}, {.unlisted = unlisted});
    for (int k = 1; k < 9; ++k) data.add("y", {id(k / 3), id(k % 3)}, 3 + k % 2);
    for (const auto& [value, weight] : listings) data.add("y", {"0", "0"}, value, weight);
    return fitted(data, options);
  };
  const Unlisted unlisted = GENERATE(Unlisted::missing, Unlisted::zero);
  CHECK(same_bits(with(unlisted, {{0, 0}}), with(unlisted, {{1e6, 0}})));
  // A cell listed twice counts twice.
  CHECK(same_bits(with(unlisted, {{1, 1}, {4, 2}}), with(unlisted, {{3, 3}})));
  CHECK(!same_bits(with(unlisted, {{3, 1}, {3, 1}}), with(unlisted, {{3, 1}})));
  if (options.method == Method::softmax) return;
  CHECK(with(Unlisted::missing, {{0, 1}}).predict("y", {"0", "0"}).value + 1 <
        with(Unlisted::missing, {}).predict("y", {"0", "0"}).value);
}

TEST_CASE("an unseen id gets the mean and the known bias, and ids are never positions") {
  Data data;
  data.add_relation("y", {"user", "item"});
  data.add("y", {"10", "a"}, 1);
  data.add("y", {"20", "b"}, 5);
  const Model model = fitted(data, {});
  const Prediction found = model.predict("y", {"0", "b"});
  CHECK(found.unseen);
  CHECK(model.factors().bias(0, 1)(1) > 0);
  CHECK(near(found.value, model.factors().mean(0) + model.factors().bias(0, 1)(1), 1e-6));
  CHECK(near(model.predict("y", {"0", "1"}).value, 3, 1e-4));
  CHECK(!model.predict("y", {"10", "b"}).unseen);
  const Completion best = Ranker(model, data).top("y", {"0", open_id}, 1).at(0);
  CHECK((best.id == "b" && best.unseen));
}

TEST_CASE("top leaves out known cells, and ranks are filtered and share ties") {
  const Model model = with_scores({1, 5, 3, 4, 2});
  const std::vector<Completion> best =
      Ranker(model, liked({"1", "new"})).top("y", {"u", open_id}, 2);
  REQUIRE(best.size() == 2);
  CHECK((best[0].id == "3" && best[1].id == "2" && best[1].value == 3));
  CHECK(Ranker(model, liked({"1"})).top("y", {"u", open_id}, 9).size() == 4);

  // The first rank is the user's, who has no rival.
  CHECK(Ranker(model).rank(liked({"3"})).ranks == std::vector<double>{1, 2});
  CHECK(Ranker(model, liked({"1", "3"})).rank(liked({"3"})).ranks[1] == 1);
  const Model flat = with_scores({2, 2, 2, 2, 2});
  CHECK(Ranker(flat).rank(liked({"0"})).ranks[1] == 3);
  const Ranks ranks = Ranker(model).rank(liked({"3", "new"}));
  CHECK(ranks.mean_reciprocal() == 2.5 / 4);
  CHECK(ranks.hits(1) == 0.5);
}

TEST_CASE("a validation set chooses, and is never trained on") {
  Random random(0);
  MatrixXd y = low_rank(12, 12, 1, random);
  FitOptions options{.max_iterations = 1};
  options.validation.add_relation("y", {"row", "column"});
  options.validation.add("y", {"3", "4"}, 1);
  Model first({.rank = 1, .ridge = 1}), second = first;
  const FitReport report = first.fit(matrix_data(y, {}), options);
  y(3, 4) = 1000;
  second.fit(matrix_data(y, {}), options);
  CHECK(same_bits(first, second));
  CHECK(near(*report.validation_loss, std::pow(first.predict("y", {"3", "4"}).value - 1, 2) / 2,
             1e-6));
}

TEST_CASE("cancelling a factorization keeps the best so far, and throwing keeps the old") {
  const Data data = tangle(Loss::bernoulli, Unlisted::zero);
  Model model({.rank = 2, .method = GENERATE(every_method())});
  const auto third = [](const sca::Progress& now) { return now.evaluations < 3; };
  CHECK(model.fit(data, {.progress = third}).stop == sca::StopReason::cancelled);
  const Model before = model;
  const auto thrower = [](const sca::Progress&) -> bool { throw std::logic_error("mine"); };
  CHECK_THROWS_AS(model.fit(data, {.seed = 1, .progress = thrower}), std::logic_error);
  CHECK(same_bits(model, before));
}

TEST_CASE("bad relational input is refused by name") {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  Data data;
  CHECK_ERROR(Model().fit(data), "no cells");
  data.add_relation("y", {"user", "item"}, links);
  CHECK_ERROR(data.add_relation("y", {"a", "b"}), "already a relation \"y\"");
  CHECK_ERROR(data.add_relation("z", {"a"}), "from 2 to 8");
  CHECK_ERROR(data.add_relation("z", {"a", "b"}, {.weight = nan}), "weight nan");
  CHECK_ERROR(data.add("z", {"u", "i"}), "no relation \"z\"");
  CHECK_ERROR(data.add("y", {"u"}), "has 2 ids, not 1");
  CHECK_ERROR(data.add("y", {"u", "i"}, nan), "cell (u, i) of \"y\" has value nan");
  CHECK_ERROR(data.add("y", {"u", "i"}, 2), "from 0 to 1");
  CHECK_ERROR(data.add("y", {"u", "i"}, 1, -1), "weight -1");
  CHECK(data.schema().ids(0).size() == 0);
  data.add("y", {"u", "i"});

  CHECK_ERROR(Model({.rank = 0}), "rank is 0");
  CHECK_ERROR(Model({.ridge = nan}), "ridge is nan");
  CHECK_ERROR(Model({.rank = 3, .core = Core::complex}), "even");
  CHECK_ERROR(Model({.method = Method::als, .core = Core::diagonal}), "use lbfgs or sgd");
  CHECK_ERROR(Model().fit(data, {.max_iterations = 0}), "max_iterations is 0");
  CHECK_ERROR(Model().fit(data, {.validation = liked({"new"})}), "validation set");
  CHECK_ERROR(Model().predict("y", {"u", "i"}), "not fitted");
  const Model model = fitted(data, {});
  CHECK_ERROR(model.embeddings("film"), "no entity type \"film\"");
  CHECK_ERROR(model.predict(matrix_data(MatrixXd::Ones(1, 1), {})), "is \"user\", not \"row\"");
  CHECK_ERROR(Ranker(model).top("y", {"u", "i"}, 1), "exactly one id open");
  data.add_relation("z", {"item", "tag"});
  CHECK_ERROR(Model().fit(data), "no entities of type \"tag\"");
}

}  // namespace relational_test
