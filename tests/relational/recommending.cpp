#include <memory>

#include "relational/cinema.hpp"

namespace relational_test {

TEST_CASE("rankings follow what people pick, but not what they pick and hate") {
  const RelationOptions kind = GENERATE(RelationOptions{}, links);
  const Data data = Cinema::data(kind);
  Model model, again;
  const FitReport report = model.fit(data, {.threads = 1});
  CHECK(report.chosen.method == (kind.loss == Loss::gaussian ? Method::gibbs : Method::implicit));
  const Ranker ranker(model, data);
  for (Index user = 0; user < 8; ++user)
    CHECK(Cinema::suits(ranker.top("y", {id(user), open_id}, 5), user % 4));
  for (const Neighbor& film : model.similar("film", "5", 5)) CHECK(std::stoi(film.id) % 4 == 1);

  const std::vector<OpenIds> queries{
      {"1", open_id}, {"nobody", open_id}, {open_id, "6"}, {"2", open_id}};
  const auto tops = ranker.top_of_each("y", queries, 3, 2);
  for (std::size_t k = 0; k < queries.size(); ++k) {
    CHECK(std::ranges::equal(tops[k], ranker.top("y", queries[k], 3), {}, &Completion::id,
                             &Completion::id));
  }
  CHECK((tops[1][0].unseen && tops[1][0].score > tops[1][2].score));

  again.fit(data, {.threads = 2});
  CHECK(model.fitted().ranking(0).blocks == again.fitted().ranking(0).blocks);
}

TEST_CASE("cells that are missing at random are ranked by their values") {
  Random random(0);
  Model model;
  const MatrixXd values = low_rank(40, 40, 1, random);
  CHECK(model.fit(matrix_data(values, {}, random_mask(40, 40, 0.3, random))).chosen.choices ==
        false);
}

TEST_CASE("sweeps over choices end where the gradient of every cell's loss is zero") {
  Random random(0);
  const MatrixXd listed = random_mask(9, 7, 0.4, random),
                 weights = listed + random_mask(9, 7, 0.3, random);
  Data data = matrix_data(MatrixXd::Zero(0, 0), links);
  for (Index k = 0; k < 9; ++k) data.add_entity("row", id(k));
  for (Index k = 0; k < 7; ++k) data.add_entity("column", id(k));
  for (Index k = 0; k < listed.size(); ++k) {
    if (listed(k) > 0) data.add("y", {id(k % 9), id(k / 9)}, 1, weights(k));
  }
  const Model model = fitted(data, {.rank = 3, .method = Method::implicit, .ridge = 1}, 300);
  const MatrixXd rows = model.embeddings("row").cast<double>(),
                 columns = model.embeddings("column").cast<double>();
  const MatrixXd slopes = (1 + 4 * listed.array() * weights.array()) *
                          (times(rows, columns.transpose()) - listed).array();
  REQUIRE(listed.rowwise().sum().minCoeff() > 0);
  for (Index j = 0; j < 7; ++j) {
    const double ridge = std::pow((listed.col(j).sum() / (listed.sum() / 7) + 1) / 2, 0.8);
    CHECK((times(slopes.col(j).transpose(), rows) + ridge * columns.row(j)).norm() < 1e-2);
  }
  CHECK(rows.norm() > 1);
}

TEST_CASE("folding a user in again gives the row that the fit gave") {
  const auto [kind, method] = GENERATE(
      std::pair(RelationOptions{}, Method::als), std::pair(links, Method::implicit),
      std::pair(links, Method::lbfgs), std::pair(RelationOptions{Loss::poisson}, Method::lbfgs));
  const Data data = Cinema::data(kind);
  Model model = fitted(data, {.rank = 4, .method = method, .ridge = 1}, 150);
  Data twin = Cinema::empty(kind);
  const Cells& cells = data.cells()[0];
  for (Index e = 0; cells[e][0] == 0; ++e)
    twin.add("y", {"twin", data.schema().ids(1)[cells[e][1]]}, cells.values[e]);
  const Dense before = model.embeddings("user");
  CHECK(model.fold_in(twin) == 1);
  CHECK(model.fold_in(twin) == 0);
  CHECK(model.embeddings("user").topRows(Cinema::users) == before);
  for (const char* film : {"4", "5", "8"}) {
    CHECK(near(model.predict("y", {"twin", film}).score, model.predict("y", {"0", film}).score,
               0.03));
  }
}

TEST_CASE("a ranker folds in a new user, learns of new links, and can be swapped") {
  const RelationOptions kind = GENERATE(RelationOptions{}, links);
  Data data = Cinema::data(kind);
  auto model = std::make_shared<Model>();
  model->fit(data);
  Random random(5);
  Cinema::rate(data, "new", 2, random);
  Model folded = *model;
  folded.fold_in(data);

  Ranker ranker{Model(folded)};
  ranker = Ranker(std::move(model), data);
  const std::vector<Completion> top = ranker.top("y", {"new", open_id}, 5);
  CHECK(Cinema::suits(top, 2));
  CHECK(std::ranges::equal(top, Ranker(folded, data).top("y", {"new", open_id}, 5), {},
                           &Completion::id, &Completion::id));
  CHECK(near(top[0].value, folded.predict("y", {"new", top[0].id}).value, 1e-4));
  for (const char* user : {"new", "3"}) {
    const std::size_t open = ranker.top("y", {user, open_id}, 999).size();
    CHECK(std::cmp_equal(open + 12, ranker.model().ids("film").size()));
    const std::string first = ranker.top("y", {user, open_id}, 1)[0].id;
    ranker.add("y", {user, first});
    const std::vector<Completion> rest = ranker.top("y", {user, open_id}, 999);
    CHECK((rest.size() == open - 1 && !std::ranges::contains(rest, first, &Completion::id)));
  }
}

TEST_CASE("a film with only a genre is rated and recommended by it") {
  Data data = Cinema::data({});
  data.add_relation("genre", {"film", "genre"}, links);
  const auto describe = [](Data& to, const std::string& film, Index like) {
    to.add("genre", {film, "taste " + id(like % 4)});
    to.add("genre", {film, like / 4 % 2 == 1 ? "odd" : "even"});
  };
  for (Index film = 4; film < Cinema::films; ++film) describe(data, id(film), film);
  describe(data, "early", 5);
  // With a limit on the iterations the default is not Bayesian.
  const auto limit = GENERATE(std::optional<int>(), std::optional(30));
  Model model;
  CHECK(model.fit(data, {.max_iterations = limit}).chosen.method ==
        (limit ? Method::als : Method::gibbs));
  describe(data, "late", 5);
  describe(data, "other", 10);
  CHECK(model.fold_in(data) == 2);
  CHECK(near(model.predict("y", {"1", "early"}).value, 4.5, 0.06));
  CHECK(near(model.predict("y", {"1", "late"}).value, model.predict("y", {"1", "early"}).value,
             1e-4));
  CHECK(near(model.predict("y", {"2", "other"}).value, 3.5, 0.08));
  for (const Completion& user : Ranker(model).top("y", {open_id, "late"}, 10))
    CHECK(std::stoi(user.id) % 4 == 1);
}

TEST_CASE("a warm start keeps what was learned, and takes in new users") {
  const auto [kind, method] = GENERATE(std::pair(RelationOptions{}, std::optional<Method>()),
                                       std::pair(RelationOptions{}, std::optional(Method::als)),
                                       std::pair(links, std::optional<Method>()),
                                       std::pair(links, std::optional(Method::softmax)));
  Data data = Cinema::empty(kind);
  Random random(5);
  Cinema::rate(data, "new", 2, random);  // It comes first, so that all positions change.
  const Data old = Cinema::data(kind);
  for (Index e = 0; e < old.cells()[0].size(); ++e)
    data.add("y", detail::ids_of(old, 0, e), old.cells()[0].values[e]);
  Model model({.rank = 8, .method = method});
  CHECK_ERROR(model.fit(old, {.warm_start = true}), "not fitted");
  const FitReport cold = model.fit(old);
  Model nudged = model;
  nudged.fit(data, {.max_iterations = 1, .warm_start = true});
  const FitReport warm = model.fit(data, {.warm_start = true});
  CHECK((warm.chosen == cold.chosen && warm.candidates.empty()));
  if (method == Method::als || kind.loss == Loss::gaussian) {
    CHECK(near(nudged.predict("y", {"1", "0"}).value, 1, 0.7));
    CHECK(near(model.predict("y", {"new", "6"}).value, 4.5, 0.1));
  }
  if (method != Method::als) {
    CHECK(Cinema::suits(Ranker(nudged, data).top("y", {"1", open_id}, 5), 1));
    CHECK(Cinema::suits(Ranker(model, data).top("y", {"new", open_id}, 5), 2));
  }
  data.add_relation("more", {"user", "film"});
  CHECK_ERROR(model.fit(data, {.warm_start = true}), "the model's own relations");
}

TEST_CASE("predictions keep to the scale, and a few ratings do no worse than their mean") {
  Random random(0);
  double ours = 0, plain = 0;
  for (int trial = 0; trial < 10; ++trial) {
    const MatrixXd stars =
        (3.5 + 0.3 * low_rank(15, 15, 2, random).array() + random.normal(15, 15).array())
            .round()
            .max(1)
            .min(5);
    const MatrixXd seen = random_mask(15, 15, 0.3, random), hidden = 1 - seen.array();
    Model model;
    model.fit(matrix_data(stars, {}, seen));
    const Data test = matrix_data(stars, {}, hidden), known = matrix_data(stars, {}, seen);
    ours += *accuracy(model, known, test).rmse;
    plain += *baseline_accuracy(model, known, test).rmse;
    const std::vector<Prediction> wild =
        fitted(known, {.method = Method::als, .ridge = 1e-3}).predict(test);
    CHECK(std::ranges::all_of(wild,
                              [](const Prediction& p) { return p.value >= 1 && p.value <= 5; }));
  }
  CHECK(ours < 1.02 * plain);
}

TEST_CASE("intervals cover when each cell is measured several times") {
  Random random(0);
  const MatrixXd truth = low_rank(30, 12, 2, random), seen = random_mask(30, 12, 0.6, random);
  Data data = matrix_data(MatrixXd::Zero(0, 0), {});
  for (Index k = 0; k < 4 * truth.size(); ++k) {
    if (seen(k / 4) > 0)
      data.add("y", {id(k / 4 % 30), id(k / 4 / 30)}, truth(k / 4) + random.normal());
  }
  Model model;
  model.fit(data);
  double covered = 0;
  for (Index k = 0; k < 5 * truth.size(); ++k) {
    const Prediction found = model.predict("y", {id(k / 5 % 30), id(k / 5 / 30)});
    covered +=
        std::abs(truth(k / 5) + random.normal() - found.value) < 1.645 * std::sqrt(*found.variance);
  }
  CHECK(near(covered / (5 * truth.size()), 0.9, 0.04));
}

TEST_CASE("the measures of a ranking are those worked out by hand") {
  // After "1", which is known, the order is 3, 2, 4, 0.
  const Model model = with_scores({1, 5, 3, 4, 2});
  const Accuracy found = accuracy(model, liked({"1"}), liked({"2", "0"}), {.top = 2});
  CHECK(found.precision == 0.5);
  CHECK(near(*found.ndcg, 1 / (1 + std::log2(3)), 1e-9));
  CHECK(near(*found.mean_reciprocal_rank, (1 / 2.0 + 1 / 3.0) / 2, 1e-9));
  CHECK(found.hits == 0.5);
  CHECK(near(*found.rmse, std::sqrt(2), 1e-9));

  Data known = liked({"1"});
  known.add("y", {"u", "1"}, 3);
  CHECK(near(*baseline_accuracy(model, known, liked({"2"})).rmse, 1, 1e-9));
}

}  // namespace relational_test
