#include <complex>

#include "relational/problems.hpp"

namespace relational_test {

TEST_CASE("a score is the formula of its core") {
  const Core core = GENERATE(Core::identity, Core::diagonal, Core::complex, Core::full);
  const Data data = tangle(Loss::gaussian, Unlisted::missing);
  const Factors f = random_factors(data, core);
  const Model model(data.schema(), {.rank = 4, .method = Method::lbfgs, .core = core}, f);
  const Dense &a = f.blocks[0], &b = f.blocks[1], &c = f.blocks[2], &w = f.core(3);
  double directed = f.mean(3) + f.bias(3, 0)(1) + f.bias(3, 1)(4);
  double tensor = f.mean(4) + f.bias(4, 0)(2) + f.bias(4, 1)(5) + f.bias(4, 2)(0);
  for (int k = 0; k < 4; ++k) {
    const auto z = [k](const Dense& m, int i) { return std::complex(m(i, k), m(i, k + 1)); };
    tensor += b(2, k) * a(5, k) * c(0, k);
    if (core == Core::identity) directed += a(1, k) * a(4, k);
    if (core == Core::diagonal) directed += a(1, k) * w(0, k) * a(4, k);
    if (core == Core::complex && k % 2 == 0) directed += real(z(a, 1) * z(w, 0) * conj(z(a, 4)));
    for (int l = 0; l < 4 && core == Core::full; ++l) directed += a(1, k) * w(k, l) * a(4, l);
  }
  CHECK(near(model.predict("3", {"1", "4"}).score, directed, 1e-5));
  CHECK(near(model.predict("4", {"2", "5", "0"}).score, tensor, 1e-5));
  for (const Completion& head : Ranker(model).top("3", {open_id, "4"}, 6)) {
    CHECK(near(head.score, model.predict("3", {head.id, "4"}).score, 1e-5));
  }
}

TEST_CASE("the relational gradient passes finite differences") {
  const Loss loss = GENERATE(Loss::gaussian, Loss::bernoulli, Loss::poisson);
  const Data data = tangle(loss, GENERATE(Unlisted::missing, Unlisted::zero));
  const std::vector<Cells> cells = merged_cells(data);
  const detail::RidgeProblem problem{cells, 0.7};
  Factors factors = random_factors(data, GENERATE(Core::diagonal, Core::complex, Core::full));
  Factors gradient = factors;
  gradient.set_zero();
  detail::objective(problem, factors, &gradient);
  for (std::size_t b = 0; b < factors.blocks.size(); ++b) {
    if (factors.blocks[b].size() == 0) continue;
    const Index k = std::min<Index>(1, factors.blocks[b].size() - 1);
    constexpr float step = 1.0F / 128;
    factors.blocks[b](k) += step;
    const double above = detail::objective(problem, factors, nullptr);
    factors.blocks[b](k) -= 2 * step;
    const double below = detail::objective(problem, factors, nullptr);
    factors.blocks[b](k) += step;
    CHECK(near(gradient.blocks[b](k), (above - below) / (2 * step), 5e-3));
  }
}

TEST_CASE("unlisted zeros equal listing every zero") {
  const Loss loss = GENERATE(Loss::gaussian, Loss::bernoulli, Loss::poisson);
  const Data sparse = tangle(loss, Unlisted::zero), dense = tangle(loss, Unlisted::missing, true);
  const auto value = [](const Data& data) {
    return detail::objective({merged_cells(data), 1}, random_factors(data, Core::full), nullptr);
  };
  CHECK(near(value(sparse), value(dense), 1e-5));
  if (loss != Loss::gaussian) return;
  const ModelOptions options{.rank = 2, .method = Method::als, .ridge = 1};
  const MatrixXd gap = predicted(fitted(sparse, options, 200), 6, 6, "3") -
                       predicted(fitted(dense, options, 200), 6, 6, "3");
  CHECK(gap.norm() < 1e-2);
}

TEST_CASE("the block bound is above the loss, falls as blocks split, and is exact on cells") {
  const Data data = tangle(GENERATE(Loss::bernoulli, Loss::poisson), Unlisted::zero);
  const std::vector<Cells> cells = merged_cells(data);
  const detail::RidgeProblem problem{cells, 0};
  const Factors factors = random_factors(data, Core::full);
  Factors exact_gradient = factors, gradient = factors;
  exact_gradient.set_zero();
  const double exact = detail::objective(problem, factors, &exact_gradient);
  double previous = 1e30;
  for (const int count : {1, 3, 6}) {
    detail::Groups groups(factors, count);
    for (int type = 0; type < factors.types(); ++type) {
      detail::Positions cut = detail::all_positions(factors.blocks[type].rows());
      for (std::int32_t& group : cut) group %= count;
      groups.assign(type, cut);
    }
    gradient.set_zero();
    double bound = detail::penalty(problem, factors, &gradient);
    for (int r = 0; r < factors.relations(); ++r) {
      detail::Parabolas parabolas;
      bound += detail::bounded_loss(problem, factors, r, groups, parabolas);
      detail::pull_bounded(problem, factors, r, groups, parabolas, cells[r].arity, gradient);
    }
    CHECK(bound < previous);
    CHECK((count == 6 ? near(bound, exact, 1e-5) : bound > exact));
    previous = bound;
  }
  for (std::size_t b = 0; b < factors.blocks.size(); ++b) {
    CHECK((gradient.blocks[b] - exact_gradient.blocks[b]).norm() < 1e-3);
  }
}

TEST_CASE("each loss lies under its parabola") {
  for (const Loss loss : {Loss::bernoulli, Loss::poisson}) {
    const float y = loss == Loss::poisson ? GENERATE(0, 1, 20) : 1;
    for (const float at : {-100.0F, -3.0F, 0.0F, 0.5F, 8.0F}) {
      for (const float d : {-6.0F, -1.0F, 0.3F, 5.0F}) {
        CHECK(detail::loss_of(loss, at + d, y) <=
              detail::loss_of(loss, at, y) + detail::slope_of(loss, at, y) * d +
                  detail::curvature_of(loss, at, y) * d * d / 2 + 1e-4);
      }
    }
  }
}

}  // namespace relational_test
