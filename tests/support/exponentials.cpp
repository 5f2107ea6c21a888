#include "sca/support/exponentials.hpp"

#include <cmath>

#include "catch.hpp"
#include "sca/support/random.hpp"

namespace {

TEST_CASE("The quick exponential and logarithm agree with the standard ones") {
  using Values = sca::Lanes<float>;
  sca::Random random(1);
  double worst = 0;
  for (int draw = 0; draw < 2000; ++draw) {
    Values x;
    for (float& value : x)
      value = static_cast<float>((2 * random.uniform() - 1) * (draw % 2 ? 87 : 1));
    const Values powers = sca::detail::quick_exp<float>(x);
    const Values logs = sca::detail::quick_log<float>(powers);
    for (int i = 0; i < sca::lane_count; ++i) {
      worst = std::max({worst, std::abs(powers[i] / std::exp(double{x[i]}) - 1),
                        std::abs(logs[i] / std::log(double{powers[i]}) - 1)});
    }
  }
  CHECK(worst < 3e-7);
  CHECK((sca::detail::quick_exp<float>(Values::Zero()) == 1).all());
  CHECK((sca::detail::quick_exp<float>(Values::Constant(-1e30F)) == 0).all());
  CHECK((sca::detail::quick_log<float>(Values::Ones()) == 0).all());
}

}  // namespace
