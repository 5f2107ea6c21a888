#include "sca/support/random.hpp"

#include <algorithm>
#include <map>

#include "catch.hpp"

TEST_CASE("Random numbers follow the engine that the standard fixes") {
  sca::Random random(5489);
  for (int i = 1; i < 10000; ++i) random.uniform();
  CHECK(random.below(1'000'000'000'000) == 9'981'545'732'273'789'042U % 1'000'000'000'000);
}

TEST_CASE("Random numbers have their distributions") {
  constexpr int draws = 30000;
  sca::Random random(1);
  double below_quarter = 0;
  double below_one_sigma = 0;
  std::map<std::vector<sca::Index>, double> orders;
  for (int i = 0; i < draws; ++i) {
    below_quarter += random.uniform() < 0.25;
    below_one_sigma += random.normal() < 1;
    ++orders[random.permutation(3)];
  }
  CHECK(std::abs(below_quarter / draws - 0.25) < 0.01);
  CHECK(std::abs(below_one_sigma / draws - 0.8413) < 0.01);
  CHECK(orders.size() == 6);
  for (const auto& order : orders) CHECK(std::abs(order.second / draws - 1.0 / 6) < 0.01);
}
