#include <optional>
#include <sstream>
#include <utility>

#include "relational/problems.hpp"
#include "sca/relational/detail/convex/admm.hpp"
#include "sca/relational/detail/convex/lanczos.hpp"
#include "sca/relational/detail/tuning/held_cells.hpp"

namespace relational_test {

struct Solved {
  Model model;
  FitReport report;
  Certificate certificate;

  Solved(const Data& data, ModelOptions options, const FitOptions& how = {.threads = 1}) {
    options.method = Method::convex;
    model = Model(options);
    report = model.fit(data, how);
    certificate = report.certificate.value_or(Certificate{1, 0});
  }

  /// Whether it converged, with `optimum` between its bound and its objective.
  bool brackets(double optimum) const {
    UNSCOPED_INFO(optimum << " and " << certificate);
    return report.stop == sca::StopReason::converged && certificate.closed() &&
           certificate.lower_bound <= optimum * (1 + 1e-6) &&
           certificate.objective >= optimum * (1 - 1e-6);
  }

  /// Whether both converged to one optimum, if the other's values are this many times smaller.
  bool agrees(const Solved& other, double scale = 1) const {
    const Certificate& theirs = other.certificate;
    UNSCOPED_INFO(certificate << theirs);
    return certificate.closed() && theirs.closed() &&
           certificate.lower_bound <= theirs.objective * scale * scale * (1 + 1e-7) &&
           theirs.lower_bound * scale * scale <= certificate.objective * (1 + 1e-7);
  }
};

/// The optimum of one matrix with no biases, and its objective.
inline std::pair<MatrixXd, double> soft_impute(const MatrixXd& y, const MatrixXd& mask,
                                               double ridge) {
  MatrixXd x = 0 * y;
  double norm = 0;
  for (int step = 0; step < 300; ++step) {
    const MatrixXd filled = x + mask.cwiseProduct(y - x);
    const detail::Spectrum square(times(filled.transpose(), filled));
    x.setZero();
    norm = 0;
    for (Index k = 0; k < y.cols() && square.values[k] > ridge * ridge; ++k) {
      const MatrixXd vector = square.vectors.col(k);
      const double value = std::sqrt(square.values[k]);
      x += (1 - ridge / value) * times(times(filled, vector), vector.transpose());
      norm += value - ridge;
    }
  }
  return {x, mask.cwiseProduct(y - x).squaredNorm() / 2 + ridge * norm};
}

/// The cells of a random tensor with this size and rank in each of its three modes, as a column.
inline MatrixXd low_tucker_rank(Index size, Index rank, Random& random) {
  MatrixXd tensor = random.normal(rank, rank * rank);
  for (int mode = 0; mode < 3; ++mode) {
    const MatrixXd turned = times(random.normal(size, rank), tensor).transpose();
    tensor = MatrixXd::Map(turned.data(), mode < 2 ? rank : turned.size(),
                           mode < 2 ? turned.size() / rank : 1);
  }
  return tensor;
}

inline Data cube_data(const MatrixXd& values, Index size, const RelationOptions& kind,
                      const MatrixXd& weights) {
  Data data;
  data.add_relation("y", {"a", "b", "c"}, kind);
  for (Index k = 0; k < values.size(); ++k) {
    data.add("y", {id(k % size), id(k / size % size), id(k / size / size)}, values(k), weights(k));
  }
  return data;
}

/// 216 noisy values with gaps, as a matrix or a tensor.
inline Data convex_sample(bool tensor, double scale = 1, double held_value = 0) {
  Random random(0);
  MatrixXd y = tensor ? low_tucker_rank(6, 2, random) : low_rank(18, 12, 2, random);
  y = scale * (y + 0.3 * random.normal(y.rows(), y.cols()));
  const MatrixXd mask = random_mask(y.rows(), y.cols(), 0.8, random);
  for (Index k = 0; k < y.size(); ++k) y(k) = mask(k) > 0 ? y(k) : held_value;
  return tensor ? cube_data(y, 6, {}, mask) : matrix_data(y, {}, mask);
}

/// The relations of a tangle from `first` to `last`.
inline Data part_of_tangle(Loss loss, Unlisted unlisted, int first, int last, bool list_zeros) {
  const Data all = tangle(loss, unlisted, list_zeros);
  const Schema& schema = all.schema();
  Data data;
  for (int r = first; r <= last; ++r) {
    const Relation& relation = schema.relations()[r];
    Ids types;
    for (const int type : relation.types) types.emplace_back(schema.type_names()[type]);
    data.add_relation(id(r), types, {loss, list_zeros ? Unlisted::missing : unlisted, 0.5 + r % 2});
    for (const int type : relation.types) {
      for (const std::string& name : schema.ids(type)) {
        data.add_entity(schema.type_names()[type], name);
      }
    }
    const Cells& cells = all.cells()[r];
    for (Index e = 0; e < cells.size(); ++e) {
      Ids cell;
      for (const int type : relation.types)
        cell.emplace_back(schema.ids(type)[cells[e][cell.size()]]);
      data.add(id(r), cell, cells.values[e], cells.weights[e]);
    }
  }
  return data;
}

TEST_CASE("nuclear-norm completion is soft-impute from any start, and so is ADMM on a matrix") {
  Random random(0);
  const MatrixXd y = (low_rank(14, 9, 3, random) + 0.2 * random.normal(14, 9));
  const MatrixXd mask = random_mask(14, 9, 0.7, random);
  const Data data = matrix_data(y, {.biases = false}, mask);
  const auto [x, optimum] = soft_impute(y, mask, 1.5);
  const Eigen::VectorXd squares = detail::Spectrum(times(x.transpose(), x)).values;
  for (const int start : {1, 2, 40}) {
    const Solved fit(data, {.rank = start, .ridge = 1.5}, {.seed = std::uint64_t(start)});
    CHECK(fit.brackets(optimum));
    CHECK(fit.report.chosen.rank ==
          std::ranges::count_if(squares, [](double s) { return s > 1e-8; }));
    CHECK((predicted(fit.model, 14, 9) - x).norm() < 2e-3 * x.norm());
  }
  detail::Admm admm(data.schema(), 1);
  admm.use(merged_cells(data));
  int steps = 0;
  const Certificate found =
      admm.solve(1.5, 1e-6, [&](double) { return ++steps < 500; }).certificate;
  CHECK(near(found.objective, optimum, 2e-6));
  CHECK(near(found.lower_bound, optimum, 2e-6));
}

TEST_CASE("the collective norm of a triangle is 1.5 for ones and 3 for minus ones") {
  const auto [value, norm, rank] = GENERATE(table<double, double, int>({{1, 1.5, 1}, {-1, 3, 2}}));
  Data data;
  for (const Ids& types : {Ids{"a", "b"}, Ids{"b", "c"}, Ids{"c", "a"}}) {
    data.add_relation(types[0], types, {.biases = false});
    data.add(types[0], {"0", "0"}, value);
  }
  // All three scores shrink alike, so the objective is a parabola in how much.
  const double ridge = 0.1;
  const Solved fit(data, {.rank = 1, .ridge = ridge});
  CHECK(fit.brackets(ridge * norm - ridge * ridge * norm * norm / 6));
  CHECK(fit.report.chosen.rank == rank);
}

TEST_CASE("each bound lies under the objective of every model, for all losses and zeros") {
  const Loss loss = GENERATE(Loss::gaussian, Loss::bernoulli, Loss::poisson);
  const Unlisted unlisted = GENERATE(Unlisted::missing, Unlisted::zero);
  const bool tensor = GENERATE(false, true);
  INFO(loss_names[int(loss)] << ' ' << unlisted_names[int(unlisted)] << ' ' << tensor);
  const auto part = [&](bool list) {
    return part_of_tangle(loss, unlisted, tensor ? 4 : 0, tensor ? 4 : 3, list);
  };
  const Data data = part(false);
  const ModelOptions options{.core = Core::identity, .ridge = 0.6};
  const Solved fit(data, options);
  REQUIRE(fit.certificate.closed());
  if (unlisted == Unlisted::zero) {
    CHECK(fit.agrees(Solved(part(true), options)));
  }
  const std::vector<Cells> cells = merged_cells(data);
  const auto objective = [&](const Model& model) {
    return detail::objective({cells, 0.6}, model.factors(), nullptr);
  };
  if (!tensor) {
    CHECK(near(fit.certificate.objective, objective(fit.model), 1e-5));
    const Model rival = fitted(data, {12, 0, Method::lbfgs, Core::identity, 0.6}, 200);
    CHECK(fit.certificate.lower_bound <= objective(rival) * (1 + 1e-6));
    CHECK(fit.certificate.objective <= objective(rival) * (1 + 1e-4));
  }
  for (const int iterations : {1, 2, 4, 9}) {
    const Solved early(data, options,
                       {.seed = std::uint64_t(iterations), .max_iterations = iterations});
    CHECK(early.certificate.lower_bound <= fit.certificate.objective);
    CHECK(early.certificate.objective >= fit.certificate.lower_bound);
    CHECK(early.certificate.closed() == (early.report.stop == sca::StopReason::converged));
  }
}

TEST_CASE("Lanczos proves a floor just under a lone least eigenvalue, and none over it") {
  Random random(GENERATE(0, 1, 2));
  Eigen::VectorXd values(400);
  for (double& value : values) value = random.uniform() < 0.1 ? -1 : 2 * random.uniform() - 1;
  values[7] = -1.001;
  detail::Lanczos lanczos(
      [&](const Eigen::VectorXd& x) -> Eigen::VectorXd { return values.cwiseProduct(x); }, 400,
      random);
  for (int step = 0; step < 40; ++step) {
    lanczos.advance(15);
    CHECK(lanczos.judge(-1.0009) != detail::Lanczos::Outcome::proven);
  }
  CHECK(lanczos.judge(-1.0009) == detail::Lanczos::Outcome::refuted);
  CHECK(lanczos.judge(-1.0011) == detail::Lanczos::Outcome::proven);
}

TEST_CASE("the overlapped trace norm recovers a noiseless tensor and its ranks") {
  Random random(0);
  const MatrixXd y = low_tucker_rank(12, 2, random), mask = random_mask(y.size(), 1, 0.6, random);
  const Solved fit(cube_data(y, 12, {.biases = false}, mask), {.ridge = 1e-3});
  CHECK(fit.certificate.closed());
  CHECK(fit.certificate.ranks == std::vector{2, 2, 2});
  CHECK(fit.report.chosen.rank == 4);
  const std::vector<Prediction> found = fit.model.predict(cube_data(y, 12, {}, mask));
  double squares = 0;
  for (Index k = 0; k < y.size(); ++k) squares += std::pow(found[k].value - y(k), 2);
  CHECK(std::sqrt(squares) < 1e-3 * y.norm());
}

TEST_CASE("a convex fit chooses its ridge, with the same bits on any threads") {
  const bool tensor = GENERATE(false, true);
  Random random(0);
  const Data data = tensor ? convex_sample(true)
                           : matrix_data(low_rank(140, 10, 2, random) + random.normal(140, 10), {});
  const Solved one(data, {}), two(data, {}, {.threads = 2});
  CHECK(one.certificate.closed());
  CHECK(same_bits(one.model, two.model));
  CHECK(one.certificate.lower_bound == two.certificate.lower_bound);
  CHECK(*one.report.validation_loss < 0.8 * one.report.candidates[0].validation_loss);
  CHECK(Solved(data, {.ridge = one.report.chosen.ridge}).agrees(one));
}

TEST_CASE("a convex fit that is cut short says that it is not optimal") {
  const Data data = convex_sample(GENERATE(false, true));
  const Solved early(data, {.ridge = 0.5}, {.max_iterations = 2});
  CHECK(early.report.stop == sca::StopReason::iteration_limit);
  std::ostringstream text;
  text << early.report;
  CHECK(text.str().find("not proven optimal") != std::string::npos);

  for (const std::optional<double> ridge : {std::optional(0.5), std::optional<double>()}) {
    int calls = 0;
    const Solved cancelled(data, {.ridge = ridge},
                           {.progress = [&](const sca::Progress&) { return ++calls < 3; }});
    CHECK(calls == 3);
    CHECK(cancelled.report.stop == sca::StopReason::cancelled);
    CHECK(cancelled.report.certificate.has_value() == ridge.has_value());
    CHECK(std::isfinite(cancelled.model.predict(data)[0].value));
  }
}

TEST_CASE("convex fits take a huge ridge, any scale, held-out cells and constant values") {
  const bool tensor = GENERATE(false, true);
  const Data data = convex_sample(tensor);
  for (const double ridge : {1e3, 1e18}) {
    const Solved none(data, {.ridge = ridge});
    CHECK(none.certificate.closed());
    CHECK(none.certificate.ranks == std::vector<int>(tensor ? 3 : 1, 0));
    CHECK(none.model.embeddings(tensor ? "a" : "row").squaredNorm() == 0);
  }
  const Solved plain(data, {.ridge = 1});
  for (const double scale : {1e6, 1e-6}) {
    const Solved scaled(convex_sample(tensor, scale), {.ridge = scale});
    CHECK(scaled.agrees(plain, scale));
    CHECK(scaled.certificate.ranks == plain.certificate.ranks);
  }
  CHECK(same_bits(plain.model, Solved(convex_sample(tensor, 1, 1e6), {.ridge = 1}).model));
  const Solved flat(convex_sample(tensor, 0), {});
  CHECK(flat.brackets(0));
}

TEST_CASE("the convex method refuses by name what it cannot do") {
  const auto schema_of = [](const std::vector<Ids>& relations, int size,
                            RelationOptions kind = {}) {
    Data data;
    for (const Ids& types : relations) {
      const std::string name = "r" + id(std::ssize(data.cells()));
      data.add_relation(name, types, kind);
      for (int i = 0; i < size; ++i) data.add(name, Ids(types.size(), id(i)));
    }
    return data;
  };
  CHECK_ERROR(Solved(convex_sample(false), {.ridge = 0}), "give a small one");
  CHECK_ERROR(Solved(convex_sample(false), {.private_rank = 2}), "private_rank");
  CHECK_ERROR(Solved(schema_of({{"a", "a"}}, 3), {}), "\"r0\" needs a core");
  CHECK_ERROR(Solved(schema_of({{"a", "b"}, {"a", "b", "c"}}, 3), {}), "\"r1\" has other");
  CHECK_ERROR(Solved(schema_of({{"a", "b", "a"}}, 3), {}), "\"a\" twice");
  CHECK_ERROR(Solved(schema_of({{"a", "b", "c"}}, 160), {}), "at most 4000000");
  CHECK_ERROR(Solved(schema_of({{"a", "b"}}, 2001, links), {}), "make its loss gaussian");
}

TEST_CASE("a symmetric relation is held out in whole pairs") {
  Random random(0);
  Data data;
  data.add_relation("y", {"a", "a"}, links);
  for (int k = 0; k < 200; ++k) {
    const std::string i = id(random.below(40)), j = id(random.below(40));
    data.add("y", {i, j});
    data.add("y", {j, i});
  }
  const Factors shape(data.schema(), {.rank = 1, .core = Core::identity});
  const std::vector<Cells> cells = merged_cells(data);
  const detail::HeldCells holdout(
      shape, cells, detail::draw_held(data.schema().relations(), cells, 1e5, random), random);
  const Cells& rest = holdout.training()[0];
  MatrixXd held = MatrixXd::Zero(40, 40);
  for (Index e = 0; e < rest.size(); ++e) held(rest[e][0], rest[e][1]) = rest.weights[e] == 0;
  CHECK(held.sum() > 100);
  CHECK((held - held.transpose()).norm() == 0);
}

}  // namespace relational_test
