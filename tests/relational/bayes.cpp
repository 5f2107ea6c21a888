#include "relational/problems.hpp"
#include "relational_ring.hpp"

namespace relational_test {

using protocols::Ring;

inline auto bayesian_methods() { return Catch::Generators::values({Method::vb, Method::gibbs}); }

TEST_CASE("the variational bound never rises") {
  const Loss loss = GENERATE(Loss::gaussian, Loss::bernoulli, Loss::poisson);
  const auto check = [&](const Data& data, const ModelOptions& options, std::uint64_t seed) {
    const std::vector<double> history =
        Model(options).fit(data, {.seed = seed, .max_iterations = 60}).history;
    REQUIRE(history.size() > 40);
    for (std::size_t k = 1; k < history.size(); ++k) {
      CAPTURE(loss, seed, k);
      REQUIRE(history[k] <= history[k - 1] + 1e-6 * std::abs(history[k - 1]));
    }
  };
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const ModelOptions options{.rank = 1 + 6 * static_cast<int>(seed), .method = Method::vb};
    check(even_tangle(loss, seed % 2 == 0 ? Unlisted::missing : Unlisted::zero), options, seed);
    check(Ring(loss, 8, 20, seed).train, options, seed);
  }
}

TEST_CASE("on the binary ring, group sparsity beats plain CMF and finds the private factors") {
  const Ring ring(Loss::bernoulli, 100, 150, 0);
  Model sparse({.method = Method::vb}), plain({.rank = 15, .method = Method::lbfgs, .ridge = 3});
  const FitReport report = sparse.fit(ring.train, {.threads = 1});
  plain.fit(ring.train, {.threads = 1, .holdout = false, .max_iterations = 40});
  CHECK(ring.loss(sparse) < ring.loss(plain) - 0.02);
  // Of the 15 true factors, a draw may make one too weak to find. None may be misplaced.
  CHECK(Ring::recovered(report) >= 14);
  CHECK(Ring::recovered(report) == std::ssize(report.factors));
}

TEST_CASE("the rank is found, and grows past its start if it must") {
  Random random(0);
  const Index rank = GENERATE(3, 36), size = rank < 10 ? 40 : 110;
  const MatrixXd y = low_rank(size, size, rank, random) + 0.3 * random.normal(size, size);
  const FitReport report =
      Model({.method = Method::vb}).fit(matrix_data(y, {}, random_mask(size, size, 0.9, random)));
  CHECK(report.chosen.rank == rank);
}

TEST_CASE("intervals cover new cells of a tensor coupled to a matrix, in any units") {
  const Method method = GENERATE(bayesian_methods());
  const double unit = GENERATE(1e-4, 1e6), noises[] = {0.5 * unit, 0.2};
  Random random(0);
  const MatrixXd rows = random.normal(100, 2);
  Data train, test;
  for (Data* part : {&train, &test}) {
    part->add_relation("tensor", {"a", "b", "c"});
    part->add_relation("matrix", {"a", "d"});
    for (int k = 0; k < 1000; ++k) {
      const Index a = random.below(25), b = random.below(25), c = random.below(25);
      const double score = rows.row(a).cwiseProduct(rows.row(25 + b)).dot(rows.row(50 + c));
      part->add("tensor", {id(a), id(b), id(c)}, unit * (10 + score) + noises[0] * random.normal());
      part->add("matrix", {id(a), id(b)},
                rows.row(a).dot(rows.row(75 + b)) + noises[1] * random.normal());
    }
  }
  Model model({.rank = 8, .method = method});
  model.fit(train);
  const std::vector<Prediction> found = model.predict(test);
  for (int r = 0; r < 2; ++r) {
    double covered = 0, squares = 0;
    for (int k = 0; k < 1000; ++k) {
      const Prediction& cell = found[1000 * r + k];
      const double error = cell.value - test.cells()[r].values[k];
      covered += error * error < 1.645 * 1.645 * cell.variance.value();
      squares += error * error;
    }
    CAPTURE(method, unit, r);
    CHECK(near(covered / 1000, 0.9, 0.035));
    CHECK(std::sqrt(squares / 1000) < 1.2 * noises[r]);
  }
  const Prediction unseen = model.predict("matrix", {"new", "0"});
  CHECK(unseen.variance > 2 * model.predict("matrix", {"0", "0"}).variance.value());
}

TEST_CASE("a score's variance is that of scores drawn from the posterior") {
  Model model({.rank = 3, .method = Method::vb});
  model.fit(even_tangle(Loss::gaussian, Unlisted::missing), {.max_iterations = 5});
  const int r = GENERATE(3, 4);
  const Cells cell{r - 1, r == 3 ? detail::Positions{0, 1} : detail::Positions{1, 2, 3}, {0}, {1}};
  const Prediction found = model.predict(r, cell).at(0);
  Random random(0);
  constexpr int draws = 3000;
  double squares = 0;
  for (int k = 0; k < draws; ++k) {
    Factors drawn = model.factors();
    for (Index b = 0; b < std::ssize(drawn.blocks); ++b) {
      const Dense& variances = model.uncertainty().variances[b];
      for (Index j = 0; j < drawn.blocks[b].size(); ++j) {
        if (variances(j) > 0) drawn.blocks[b](j) += std::sqrt(variances(j)) * random.normal();
      }
    }
    squares += std::pow(detail::scores_of(drawn, r, cell)[0] - found.score, 2) / draws;
  }
  CHECK(near(squares / (found.variance.value() - model.uncertainty().noise[r]), 1, 0.12));
}

TEST_CASE("predictions average their link over the score's Gaussian") {
  for (const Loss loss : {Loss::bernoulli, Loss::poisson}) {
    for (const auto& [score, deviation] : {std::pair(-8.0, 1.0), {0.5, 2.5}, {3.0, 0.0}}) {
      double sum = 0, total = 0;
      for (int k = -800; k <= 800; ++k) {
        total += std::exp(-k * k / 2e4);
        sum += std::exp(-k * k / 2e4) * detail::expectation(loss, score + deviation * k / 100);
      }
      const double mean = detail::predictive(loss, score, deviation * deviation, 0).first;
      CHECK(near(mean / (sum / total), 1, 2e-3));
    }
  }
}

TEST_CASE("rare events keep their rate") {
  Random random(0);
  const MatrixXd y = random_mask(80, 60, 0.01, random);
  Model model({.rank = 8, .method = GENERATE(bayesian_methods())});
  model.fit(matrix_data(y, {Loss::bernoulli}), {.max_iterations = 60});
  CHECK(near(predicted(model, 80, 60).mean() / y.mean(), 1, 0.03));
}

TEST_CASE("a sample of a network's zeros gives the network's own probabilities") {
  constexpr int size = 400;
  Random random(0);
  Data data;
  data.add_relation("y", {"row", "column"}, links);
  const auto truth = [](int i, int j) { return (i + j) % 2 == 0 ? 0.04 : 0.004; };
  for (int k = 0; k < size * size; ++k) {
    if (random.uniform() < truth(k / size, k % size)) data.add("y", {id(k / size), id(k % size)});
  }
  Model model({.rank = 2, .method = GENERATE(bayesian_methods())});
  model.fit(data, {.max_iterations = 40});
  CHECK(near(predicted(model, 100, 100).mean() / 0.022, 1, 0.15));
}

TEST_CASE("Bayesian fits give the same bits on any threads, and stop when cancelled") {
  Data data = even_tangle(Loss::bernoulli, Unlisted::zero);
  for (int k = 0; k < 5000; ++k) data.add("1", {id(k % 600), id(k % 11)}, k % 3 == 0);
  Model one({.rank = 3, .method = GENERATE(bayesian_methods())}), two = one;
  one.fit(data, {.threads = 1, .max_iterations = 4});
  two.fit(data, {.threads = 2, .max_iterations = 4});
  CHECK(same_bits(one, two));
  CHECK(one.uncertainty().variances == two.uncertainty().variances);
  const auto third = [](const sca::Progress& now) { return now.evaluations < 3; };
  CHECK(one.fit(data, {.progress = third}).stop == sca::StopReason::cancelled);
  CHECK(one.predict("1", {"0", "0"}).variance > 0);
  CHECK(one.embeddings("b").cols() == 3);
  CHECK(Ranker(one).top("1", {"0", open_id}, 1).at(0).variance > 0);
}

TEST_CASE("Bayesian fits take one cell, constant values and an empty relation") {
  Model model({.method = GENERATE(bayesian_methods())});
  Data data = matrix_data(MatrixXd::Ones(1, 1), {GENERATE(Loss::gaussian, Loss::bernoulli)});
  data.add_relation("none", {"row", "row"});
  model.fit(data);
  CHECK(model.predict("y", {"0", "0"}).value > 0.6);
  CHECK(std::isfinite(model.predict("none", {"0", "0"}).variance.value()));
  model.fit(matrix_data(MatrixXd::Constant(15, 15, 7), {}));
  CHECK(near(model.predict("y", {"1", "2"}).value, 7, 1e-3));
}

TEST_CASE("the default is Bayesian where cells are missing, unless an option asks otherwise") {
  Random random(0);
  MatrixXd y = random_mask(12, 12, 0.5, random);
  const auto method = [&](const RelationOptions& kind, const ModelOptions& options) {
    return Model(options).fit(matrix_data(y, kind)).chosen.method;
  };
  CHECK(method({}, {.rank = 2}) == Method::gibbs);
  CHECK(method({Loss::bernoulli}, {}) == Method::gibbs);
  CHECK(method({Loss::poisson}, {}) == Method::vb);
  CHECK(method(links, {}) == Method::implicit);
  CHECK(method({}, {.ridge = 1}) == Method::als);
  CHECK(method({.weight = 3}, {}) == Method::als);
  y(0) = 99;
  CHECK(method({}, {}) == Method::als);
  CHECK(method({Loss::poisson}, {}) == Method::lbfgs);
}

TEST_CASE("what the Bayesian methods cannot do is refused by name") {
  CHECK_ERROR(Model({.method = Method::vb, .ridge = 1}), "learn the ridge");
  CHECK_ERROR(Model({.method = Method::gibbs, .core = Core::full}), "different types");
  CHECK_ERROR(Model({.rank = 513, .method = Method::gibbs}), "at most 512");
  const Data counts = even_tangle(Loss::poisson, Unlisted::zero);
  CHECK_ERROR(Model({.method = Method::gibbs}).fit(counts), "use vb");
  CHECK_ERROR(Model({.method = Method::vb}).fit(counts, {.validation = counts}), "validation");
  Model vb({.method = Method::vb});
  CHECK_ERROR(vb.fit(matrix_data(MatrixXd::Ones(2, 2), {.weight = 3})), "leave it at 1");
  CHECK_ERROR(vb.fit(matrix_data(MatrixXd::Constant(2, 2, 99), {Loss::poisson})), "square roots");
  Data wide;
  wide.add_relation("y", {"row", "column"}, {.unlisted = Unlisted::zero});
  for (int k = 0; k < 5000; ++k) wide.add("y", {id(k), id(k)});
  CHECK_ERROR(Model({.method = Method::vb}).fit(wide), "unlisted zeros");
}

}  // namespace relational_test
