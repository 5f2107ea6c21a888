#include "sca/relational/detail/bayes/draws.hpp"

#include "relational/problems.hpp"
#include "sca/relational/detail/bayes/row_gaussians.hpp"

namespace relational_test {

template <std::invocable Draw>
double average(const Draw& draw) {
  constexpr int count = 20000;
  double sum = 0;
  for (int k = 0; k < count; ++k) sum += draw();
  return sum / count;
}

TEST_CASE("gamma and Polya-Gamma draws have the right Laplace transforms") {
  Random random(0);
  const double shape = GENERATE(0.3, 1.0, 2.5);
  for (const double t : {0.5, 4.0}) {
    CHECK(near(average([&] { return std::exp(-t * detail::draw_gamma(shape, random)); }),
               std::pow(1 + t, -shape), 0.01));
    for (const double z : {0.0, -2.0, 30.0}) {
      const auto draw = [&] {
        return std::exp(-4 * t * detail::draw_polya_gamma(shape, z, random));
      };
      const double ratio = std::cosh(z / 2) / std::cosh(std::sqrt(z * z / 4 + 2 * t));
      CHECK(near(average(draw), std::pow(ratio, shape), 0.005));
    }
  }
}

TEST_CASE("a row's mean solves its normal equations, and its draws have the right covariance") {
  const Index columns = GENERATE(1, 7, 16, 35), width = sca::detail::padded(columns), cells = 150;
  Random random(columns);
  const MatrixXd features = random.normal(cells, columns), targets = random.normal(cells, 1);
  const Dense prior = Dense::Constant(1, width, 2), present = Dense::Zero(1, width);
  MatrixXd precision = 2 * MatrixXd::Identity(columns, columns), pull = MatrixXd::Zero(columns, 1);
  detail::RowSums sums(columns);
  sums.reset(prior.data());
  for (Index e = 0; e < cells; ++e) {
    const double weight = random.uniform();
    const MatrixXd f = features.row(e).transpose();
    precision += weight * times(f, f.transpose());
    pull += weight * targets(e) * f;
    for (Index k = 0; k < width; ++k) sums.features()[k] = k < columns ? f(k) : 0;
    sums.add(weight, targets(e));
  }
  constexpr Index lane = 5;
  detail::RowGaussians gaussians(columns);
  gaussians.set(lane, sums, present.data());
  gaussians.factor();
  const auto solved = [&](detail::RowGaussians::Columns values) {
    gaussians.solve(values);
    MatrixXd result(columns, 1);
    for (Index k = 0; k < columns; ++k) result(k) = values[k][lane];
    return result;
  };
  detail::RowGaussians::Columns normals(columns, sca::Lanes<float>::Zero());
  const MatrixXd mean = solved(normals);
  CHECK((times(precision, mean) - pull).norm() < 3e-4 * pull.norm());

  constexpr int draws = 1000;
  MatrixXd covariance = MatrixXd::Zero(columns, columns);
  for (int k = 0; k < draws; ++k) {
    detail::draw_normals(normals, random);
    const MatrixXd step = solved(normals) - mean;
    covariance += times(step, step.transpose()) / draws;
  }
  CHECK(
      (times(precision, covariance) - MatrixXd::Identity(columns, columns)).cwiseAbs().maxCoeff() <
      0.16);
}

}  // namespace relational_test
