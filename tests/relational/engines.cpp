#include "relational/problems.hpp"

namespace relational_test {

TEST_CASE("the truncated SVD finds known singular values, dense, sparse or centred") {
  Random random(0);
  MatrixXd left = random.normal(40, 25), right = random.normal(30, 25);
  detail::orthonormalize(left);
  detail::orthonormalize(right);
  for (Index k = 0; k < 25; ++k) left.col(k) *= 25 - k;
  const MatrixXd matrix = times(left, right.transpose());
  const sca::SparseRows<double> sparse = matrix.sparseView();
  for (const Svd& svd : {truncated_svd(matrix, 3), truncated_svd(sparse, 3)}) {
    CHECK(svd.converged);
    for (Index k = 0; k < 3; ++k) {
      CHECK(near(svd.values[k], 25 - k, 1e-9));
      CHECK((times(matrix, svd.right.col(k)) - svd.values[k] * svd.left.col(k)).norm() < 1e-8);
    }
  }
  const MatrixXd shifted = matrix.array() + 5;
  const MatrixXd centred = shifted.rowwise() - shifted.colwise().mean();
  const Svd pca = truncated_svd(shifted, 3, {.centre = true});
  CHECK((pca.values - truncated_svd(centred, 3).values).norm() < 1e-8);

  const Svd deficient = truncated_svd(MatrixXd::Ones(4, 9).eval(), 3);
  CHECK(near(deficient.values[0], 6, 1e-9));
  CHECK(deficient.values[2] == 0);
  CHECK_ERROR(truncated_svd(matrix, 31), "from 1 to 30");
}

TEST_CASE("a full matrix factorizes to its SVD, with the singular values less the ridge") {
  Random random(0);
  const MatrixXd y = low_rank(12, 9, 3, random) + 0.1 * random.normal(12, 9);
  Svd svd = truncated_svd(y, 3);
  for (Index k = 0; k < 3; ++k) svd.left.col(k) *= std::max(svd.values[k] - 1.5, 0.0);
  const Method method = GENERATE(Method::als, Method::em, Method::lbfgs);
  const Model model =
      fitted(matrix_data(y, {.biases = false}), {.rank = 3, .method = method, .ridge = 1.5}, 300);
  CHECK((predicted(model, 12, 9) - times(svd.left, svd.right.transpose())).norm() < 0.02);
}

TEST_CASE("all engines reach the same objective on a weighted matrix with gaps") {
  const Loss loss = GENERATE(Loss::gaussian, Loss::bernoulli, Loss::poisson);
  Random random(0);
  MatrixXd y = low_rank(14, 11, 2, random).array() + (loss == Loss::gaussian ? 10 : 0.5);
  if (loss != Loss::gaussian) y = y.array().round().max(0).min(loss == Loss::poisson ? 9 : 1);
  const MatrixXd weights = random_mask(14, 11, 0.5, random) + random_mask(14, 11, 0.5, random);
  const Data data = matrix_data(y, {loss}, weights);
  const auto reached = [&](Method method) {
    const Model model = fitted(data, {.rank = 4, .method = method, .ridge = 2}, 400);
    return detail::objective({merged_cells(data), 2}, model.factors(), nullptr);
  };
  const double best = reached(Method::lbfgs);
  for (const Method method : {Method::als, Method::em, Method::sgd}) {
    CHECK(near(reached(method), best, 2e-3));
  }
}

TEST_CASE("sweeps never raise the objective, and report it truly") {
  const Loss loss = GENERATE(Loss::gaussian, Loss::bernoulli, Loss::poisson);
  const Unlisted unlisted = GENERATE(Unlisted::missing, Unlisted::zero);
  const Data data = tangle(loss, unlisted);
  Model model({.rank = 3, .method = GENERATE(Method::als, Method::em), .ridge = 0.3});
  const auto history = model.fit(data, {.holdout = false, .max_iterations = 12}).history;
  REQUIRE(history.size() == 12);
  CHECK(std::is_sorted(history.rbegin(), history.rend()));
  const double exact = detail::objective({merged_cells(data), 0.3}, model.factors(), nullptr);
  const bool bounded = loss != Loss::gaussian && unlisted == Unlisted::zero;
  CHECK((bounded ? history.back() >= exact - 1e-3 : near(history.back(), exact, 1e-5)));
}

TEST_CASE("sweeps end where the gradient is zero, on cycles, cores and tensors") {
  const Data data = tangle(Loss::gaussian, GENERATE(Unlisted::missing, Unlisted::zero));
  const Model model = fitted(data, {.rank = 2, .method = Method::als, .ridge = 1}, 500);
  Factors gradient = model.factors();
  gradient.set_zero();
  detail::objective({merged_cells(data), 1}, model.factors(), &gradient);
  for (const Dense& block : gradient.blocks) CHECK(block.norm() < 0.05);
}

TEST_CASE("RESCAL's own updates report the objective truly, and end where its gradient is zero") {
  Random random(0);
  Data data;
  for (const char* name : {"p", "q"}) {
    data.add_relation(name, {"e", "e"}, {.unlisted = Unlisted::zero, .biases = false});
    for (int k = 0; k < 64; ++k) {
      if (random.below(3) == 0) data.add(name, {id(k / 8), id(k % 8)}, 1 + random.uniform());
    }
  }
  Model model({.rank = GENERATE(3, 10), .method = Method::als, .ridge = 0.5});
  const auto history = model.fit(data, {.holdout = false, .max_iterations = 500}).history;
  CHECK(std::is_sorted(history.rbegin(), history.rend()));
  Factors gradient = model.factors();
  gradient.set_zero();
  CHECK(near(detail::objective({merged_cells(data), 0.5}, model.factors(), &gradient),
             history.back(), 1e-4));
  for (const Dense& block : {gradient.blocks[0], gradient.core(0), gradient.core(1)})
    CHECK(block.norm() < 0.05);
  CHECK(model.embeddings("e").norm() > 1);
}

TEST_CASE("the defaults complete a noisy matrix, whatever its scale") {
  Random random(0);
  const double scale = GENERATE(1e-3, 1e4);
  const MatrixXd truth = scale * low_rank(50, 40, 2, random);
  const MatrixXd seen = random_mask(50, 40, 0.5, random);
  Model model({.rank = 8, .method = GENERATE(std::optional<Method>(), std::optional(Method::als))});
  const FitReport report =
      model.fit(matrix_data(truth + 0.5 * scale * random.normal(50, 40), {}, seen));
  CHECK((report.candidates.size() >= 4) == (report.chosen.method == Method::als));
  CHECK((predicted(model, 50, 40) - truth).norm() < 0.3 * truth.norm());
}

TEST_CASE("links are predicted by every treatment of the zeros") {
  // More entities than a batch samples, in three communities.
  constexpr int size = 300;
  Random random(0);
  Data data, queries;
  data.add_relation("y", {"row", "column"}, links);
  queries.add_relation("y", {"row", "column"});
  for (int k = 0; k < 3000; ++k) {
    const Index i = k % size;
    data.add("y", {id(i), id(random.below(size / 3) * 3 + i % 3)});
  }
  for (int k = 0; k < 600; ++k)
    queries.add("y", {id(k / 2), id(random.below(size / 3) * 3 + (k / 2 + k % 2) % 3)});
  const Method method = GENERATE(Method::als, Method::lbfgs, Method::sgd, Method::softmax);
  const ModelOptions options{
      .rank = 2, .method = method, .ridge = method == Method::softmax ? 0.01 : 1};
  const auto found = fitted(data, options, method == Method::lbfgs ? 40 : 15).predict(queries);
  int right = 0;
  double mean = 0;
  for (int k = 0; k < 600; k += 2) {
    right += found[k].score > found[k + 1].score;
    mean += (found[k].value + 2 * found[k + 1].value) / 900;
  }
  CHECK(right > 285);
  if (method == Method::lbfgs || method == Method::sgd) CHECK(near(mean, 1.0 / 30, 0.01));
}

TEST_CASE("views share some columns, keep others, and predict a label") {
  Random random(0);
  const MatrixXd shared = random.normal(60, 1);
  Data data;
  for (const char* view : {"left", "right"}) {
    data.add_relation(view, {"item", view});
    const MatrixXd y = times(shared, random.normal(1, 10)) + low_rank(60, 10, 1, random);
    for (Index k = 0; k < y.size(); ++k) data.add(view, {id(k % 60), id(k / 60)}, y(k));
  }
  data.add_relation("label", {"item", "class"}, {Loss::bernoulli});
  for (Index i = 0; i < 40; ++i) data.add("label", {id(i), "good"}, shared(i) > 0);
  const Method method = GENERATE(Method::als, Method::lbfgs, Method::sgd);
  const Model model =
      fitted(data, {.rank = 1, .private_rank = 1, .method = method, .ridge = 1}, 100);
  const Dense left = model.embeddings("left");
  REQUIRE(left.cols() == 4);
  CHECK(left.col(1).norm() > 0.5);
  CHECK(left.rightCols(2).norm() == 0);
  int right = 0;
  for (Index i = 40; i < 60; ++i) {
    right += (model.predict("label", {id(i), "good"}).value > 0.5) == (shared(i) > 0);
  }
  CHECK(right >= 17);
}

TEST_CASE("a triangular matrix has sign-rank 2, and an identity 3") {
  MatrixXd triangle(8, 8);
  for (Index k = 0; k < triangle.size(); ++k) triangle(k) = k % 8 <= k / 8;
  CHECK(sign_rank_bound(triangle) == 2);
  CHECK(sign_rank_bound(MatrixXd::Identity(8, 8)) == 3);
  CHECK(sign_rank_bound(MatrixXd::Identity(3, 3)) == 2);
  CHECK(sign_rank_bound(MatrixXd::Ones(3, 4)) == 1);
}

TEST_CASE("a factorization has the same bits on one thread and on two") {
  Random random(0);
  Data data;
  data.add_relation("y", {"row", "column"}, links);
  data.add_relation("next", {"column", "column"}, {.unlisted = Unlisted::zero});
  for (int k = 0; k < 600; ++k) {
    data.add("y", {id(random.below(40)), id(k % 300)});
    data.add("next", {id(k % 300), id(random.below(300))}, 2);
  }
  const Method method = GENERATE(Method::als, Method::lbfgs, Method::sgd, Method::softmax);
  Model one({.rank = 2, .method = method, .ridge = 0.1}), two = one, other = one;
  one.fit(data, {.threads = 1, .max_iterations = 2});
  two.fit(data, {.threads = 2, .max_iterations = 2});
  other.fit(data, {.seed = 1, .holdout = false, .max_iterations = 1});
  CHECK(same_bits(one, two));
  CHECK(!same_bits(one, other));
}

}  // namespace relational_test
