#include "sca/support/lbfgs.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "catch.hpp"

namespace {

double rosenbrock(const Eigen::VectorXd& x, Eigen::VectorXd& gradient) {
  const double valley = x[1] - x[0] * x[0];
  gradient[0] = -400 * x[0] * valley - 2 * (1 - x[0]);
  gradient[1] = 200 * valley;
  return 100 * valley * valley + (1 - x[0]) * (1 - x[0]);
}

Eigen::VectorXd rosenbrock_start() {
  Eigen::VectorXd x(2);
  x[0] = -1.2;
  x[1] = 1;
  return x;
}

/// Records each iteration's value, and stops after `limit` of them.
sca::detail::Observer record_values(std::vector<double>& values, std::size_t limit = 500) {
  return [&values, limit](const Eigen::VectorXd&, double value) {
    values.push_back(value);
    return values.size() < limit;
  };
}

}  // namespace

TEST_CASE("L-BFGS finds the minimum, never rises and stops by itself") {
  for (const double first_step : {1.0, 0.125, 4.0}) {
    CAPTURE(first_step);
    Eigen::VectorXd x = rosenbrock_start();
    std::vector<double> values;
    CHECK(sca::detail::minimize(rosenbrock, x, record_values(values), first_step) < 1e-16);
    CHECK(std::hypot(x[0] - 1, x[1] - 1) < 1e-7);
    CHECK(std::is_sorted(values.rbegin(), values.rend()));
    CHECK(values.size() < 100);
  }
}

TEST_CASE("L-BFGS leaves the best point when it is told to stop") {
  Eigen::VectorXd x = rosenbrock_start();
  Eigen::VectorXd gradient(2);
  std::vector<double> values;
  const double value = sca::detail::minimize(rosenbrock, x, record_values(values, 3));
  REQUIRE(values.size() == 3);
  CHECK(value == values.back());
  CHECK(std::abs(value - rosenbrock(x, gradient)) < 1e-12);
  CHECK(value < rosenbrock(rosenbrock_start(), gradient));
}

TEST_CASE("L-BFGS backs away from NaN") {
  for (const bool in_gradient : {false, true}) {
    int refused = 0;
    const auto walled = [&](const Eigen::VectorXd& x, Eigen::VectorXd& gradient) {
      gradient[0] = 2 * (x[0] - 0.1);
      double value = (x[0] - 0.1) * (x[0] - 0.1);
      if (x[0] > 0.15) {
        ++refused;
        (in_gradient ? gradient[0] : value) = std::nan("");
      }
      return value;
    };
    Eigen::VectorXd x = Eigen::VectorXd::Zero(1);
    std::vector<double> values;
    CHECK(sca::detail::minimize(walled, x, record_values(values)) < 1e-20);
    CHECK(refused > 0);

    x[0] = 1;
    CHECK(std::isinf(sca::detail::minimize(walled, x, record_values(values))));
    CHECK(x[0] == 1);
  }
}

TEST_CASE("L-BFGS gives up when no step helps") {
  const auto uphill = [](const Eigen::VectorXd& x, Eigen::VectorXd& gradient) {
    const double value = rosenbrock(x, gradient);
    gradient *= -1;
    return value;
  };
  // A float kernel's value moves in steps, while its gradient still points on.
  const auto coarse = [](const Eigen::VectorXd& x, Eigen::VectorXd& gradient) {
    return std::ceil(rosenbrock(x, gradient) * 8) / 8;
  };
  for (const sca::detail::Function& function : std::vector<sca::detail::Function>{uphill, coarse}) {
    Eigen::VectorXd x = rosenbrock_start();
    std::vector<double> values;
    CHECK(sca::detail::minimize(function, x, record_values(values)) < 24.3);
    CHECK(values.size() < 50);
  }
}

TEST_CASE("L-BFGS passes on the caller's exceptions, even of the types that LBFGSpp throws") {
  int calls = 0;
  const auto failing = [&](const Eigen::VectorXd& x, Eigen::VectorXd& gradient) {
    if (++calls == 8) throw std::range_error("function");
    return rosenbrock(x, gradient);
  };
  const auto refusing = [](const Eigen::VectorXd&, double) -> bool {
    throw std::domain_error("observer");
  };
  Eigen::VectorXd x = rosenbrock_start();
  std::vector<double> values;
  CHECK_THROWS_AS(sca::detail::minimize(failing, x, record_values(values)), std::range_error);
  CHECK(calls == 8);
  CHECK_THROWS_AS(sca::detail::minimize(rosenbrock, x, refusing), std::domain_error);
}
