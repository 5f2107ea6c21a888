#include "sca/training/objective/penalties.hpp"

#include "catch.hpp"
#include "random_inputs.hpp"
#include "sca/training/objective/packing.hpp"

namespace {

/// Two components of rank 2, whose matrices have the diagonals (25, 0) and (1, 4).
sca::Parameters penalised_parameters() {
  sca::Random random(1);
  sca::Parameters parameters = inputs::model(random, {2, 2, 2}, false).parameters;
  parameters.factors << 3, 0, -4, 0, 1, 0, 0, 2;
  return parameters;
}

}  // namespace

TEST_CASE("Each penalty has the value of its formula") {
  const auto value = [](const sca::Penalties& penalties) {
    sca::Parameters gradient = penalised_parameters();
    return sca::detail::metric_penalty(penalties, penalised_parameters(), gradient);
  };
  CHECK(value({}) == 0);
  CHECK(value({.ridge = 0.5}) == 0.5 * (25 + 1 + 4));
  CHECK(value({.disjointness = 0.5}) == 0.5 * (25 * 1 + 1 * 25));
  CHECK(std::abs(value({.sparsity = 1}) - (5 + 1 + 2)) < 3 * sca::detail::sparsity_smoothing);
}

TEST_CASE("The penalties add their gradient, which agrees with finite differences") {
  constexpr auto moving = sca::detail::Moving::metrics;
  sca::Random random(2);
  for (const sca::Penalties& penalties :
       {sca::Penalties{.ridge = 0.3}, {.disjointness = 0.2}, {.sparsity = 0.7}, {0.3, 0.2, 0.7}}) {
    sca::Parameters parameters = inputs::model(random, {3, 2, 4}, false).parameters;
    parameters.factors(0, 1) = parameters.factors(1, 1) = 0;
    sca::Parameters gradient = parameters;
    gradient.factors.setOnes();
    sca::detail::metric_penalty(penalties, parameters, gradient);
    const auto value = [&](const Eigen::VectorXd& x) {
      sca::Parameters moved = parameters;
      unpack(x, moving, moved);
      sca::Parameters unused = moved;
      return sca::detail::metric_penalty(penalties, moved, unused);
    };
    const Eigen::VectorXd expected = oracle::finite_differences(value, pack(parameters, moving));
    for (sca::Index i = 0; i < gradient.factors.size(); ++i) {
      CHECK(inputs::gap(gradient.factors(i) - 1, expected[i]) < 1e-7);
    }
  }
}

TEST_CASE("The restraints of joint training agree with finite differences") {
  constexpr auto moving = sca::detail::Moving::everything;
  sca::Random random(3);
  const sca::Parameters at =
      inputs::model(random, {3, 2, 4, true, true, 1, true}, false).parameters;
  const sca::detail::Restraints restraints{{0.3, 0.2, 0.7}, 0.4};
  sca::Parameters gradient = at;
  unflatten(0 * flatten(at, moving), moving, gradient);
  joint_penalty(restraints, at, gradient);
  const auto value = [&](const Eigen::VectorXd& x) {
    sca::Parameters moved = at;
    sca::Parameters unused = at;
    unflatten(x, moving, moved);
    return joint_penalty(restraints, moved, unused);
  };
  CHECK(inputs::largest_gap(flatten(gradient, moving),
                            oracle::finite_differences(value, flatten(at, moving))) < 1e-7);
}

TEST_CASE("Only the sparsity penalty drops a feature, and only a vanishing one") {
  sca::Parameters parameters = penalised_parameters();
  parameters.factors(0, 1) = 1e-4;
  parameters.factors(2, 1) = 1e-4;
  sca::detail::drop_features({.ridge = 1}, parameters);
  CHECK(parameters.factors(0, 1) == 1e-4);
  sca::detail::drop_features({.sparsity = 1}, parameters);
  CHECK(parameters.factors(0, 1) == 0);
  CHECK(parameters.factors(2, 1) == 1e-4);
}

TEST_CASE("A penalty must be finite and not negative") {
  CHECK_ERROR(sca::detail::check(sca::Penalties{.ridge = -1}), "a penalty is -1");
  CHECK_ERROR(sca::detail::check(sca::Penalties{.sparsity = HUGE_VAL}), "a penalty is inf");
}
