#include "sca/data/pairs.hpp"

#include <cmath>
#include <map>

#include "catch.hpp"
#include "sca/data/sampling.hpp"

namespace {

template <class Label>
concept PairLabel = requires(sca::Pairs pairs, Label label) { pairs.add(0, 1, label); };

static_assert(PairLabel<bool>);
static_assert(!PairLabel<int>, "-1 for dissimilar would turn into true");
static_assert(!PairLabel<double> && !PairLabel<const char*>);

}  // namespace

TEST_CASE("A pair counts each time, whether repeated, reversed or contradicted") {
  sca::Pairs pairs;
  pairs.add(0, 1, true);
  pairs.add(0, 1, true, 2);
  pairs.add(1, 0, true);
  pairs.add(0, 1, false, 0);
  CHECK_FALSE(pairs.has_both_labels());
  pairs.add(0, 1, false);
  CHECK(pairs.has_both_labels());
  CHECK(pairs.size() == 5);
  CHECK(pairs.weight(true) == 4);
  CHECK(pairs.base_rate() == 0.8);
}

TEST_CASE("A bad pair is named and not added") {
  sca::Pairs pairs;
  pairs.add(0, 1, true);
  for (const double weight : {-1.0, std::nan(""), HUGE_VAL, 1e-40, 1e40}) {
    CHECK_ERROR(pairs.add(2, 3, true, weight), "pair 1 (rows 2 and 3) has weight");
  }
  CHECK_ERROR(pairs.add(-1, 3, true), "pair 1 names rows -1 and 3");
  CHECK_ERROR(pairs.add(0, sca::Index{1} << 32, true), "rows 0 and 4294967296");
  CHECK(pairs.size() == 1);
}

TEST_CASE("Pairs with the extreme weights can be copied to another list") {
  sca::Pairs pairs;
  pairs.add(0, 1, true, 1e-30);
  pairs.add(0, 1, false, 1e30);
  sca::Pairs copy;
  for (const sca::Pair& pair : pairs) copy.add(pair);
  CHECK((copy == pairs));
}

TEST_CASE("Sampled pairs are distinct, allowed and uniform") {
  const std::vector<sca::Edge> excluded =
      sca::detail::distinct_edges(std::vector<sca::Edge>{{3, 1}, {1, 3}, {2, 2}, {0, 7}});
  REQUIRE(excluded.size() == 2);
  constexpr int rounds = 3000;
  constexpr sca::Index allowed = 8 * 7 / 2 - 2;
  sca::Random random(2);
  // Few are drawn by rejection, and many from a list of all.
  for (const sca::Index count : {4, 20, 100}) {
    CAPTURE(count);
    const sca::Index expected = std::min(count, allowed);
    std::map<sca::Edge, double> draws;
    int complete = 0;
    for (int round = 0; round < rounds; ++round) {
      const std::vector<sca::Edge> edges = sca::detail::sample_edges(8, count, excluded, random);
      complete += std::ssize(edges) == expected &&
                  std::ssize(sca::detail::distinct_edges(edges)) == expected;
      for (const sca::Edge& edge : edges) ++draws[edge];
    }
    CHECK(complete == rounds);
    CHECK(std::ssize(draws) == allowed);
    for (const sca::Edge& edge : excluded) CHECK_FALSE(draws.contains(edge));
    for (const auto& draw : draws) {
      CHECK(std::abs(draw.second / rounds - static_cast<double>(expected) / allowed) < 0.03);
    }
  }
}

TEST_CASE("Sampling works from one item to two billion") {
  sca::Random random(3);
  CHECK(sca::detail::sample_edges(1, 5, {}, random).empty());
  for (const sca::Index items : {70'000, 2'000'000'000}) {
    const auto edges =
        sca::detail::distinct_edges(sca::detail::sample_edges(items, 100, {}, random));
    REQUIRE(edges.size() == 100);
    CHECK(edges.back().first > items / 2);
  }
}
