#include "sca/data/split.hpp"

#include <set>

#include "catch.hpp"
#include "random_inputs.hpp"

namespace {

std::set<int> rows_named(const sca::Pairs& pairs) {
  std::set<int> rows;
  for (const sca::Pair& pair : pairs) rows.insert({pair.first, pair.second});
  return rows;
}

/// Every pair of the even rows below 100: as it is, and then reversed with the other label.
sca::Pairs contradicted_pairs() {
  sca::Pairs pairs;
  for (int i = 0; i < 100; i += 2) {
    for (int j = 0; j < i; j += 2) {
      pairs.add(i, j, true, 2);
      pairs.add(j, i, false);
    }
  }
  return pairs;
}

}  // namespace

TEST_CASE("A split by item holds out its share of the items that the pairs name") {
  const sca::Pairs pairs = contradicted_pairs();
  const sca::Split split = sca::split_by_item(pairs, 0.2, 1);
  const std::set<int> held = rows_named(split.held_out);
  CHECK(held.size() == 10);
  CHECK(split.held_out.size() == 10 * 9);
  CHECK(split.training.size() == 40 * 39);
  CHECK(split.mixed.size() == 2 * 10 * 40);
  for (const int row : rows_named(split.training)) CHECK(!held.contains(row));
  for (const sca::Pair& pair : split.mixed) {
    CHECK(held.contains(pair.first) != held.contains(pair.second));
  }
  CHECK(sca::split_by_item(pairs, 0.2, 1).held_out == split.held_out);
  CHECK(sca::split_by_item(pairs, 0.2, 2).held_out != split.held_out);
}

TEST_CASE("A split by pair keeps the copies of a pair together, with their weights") {
  const sca::Pairs pairs = contradicted_pairs();
  const sca::Split split = sca::split_by_pair(pairs, 0.3, 1);
  CHECK(split.mixed.empty());
  CHECK(split.training.size() + split.held_out.size() == pairs.size());
  CHECK(std::abs(split.held_out.weight(false) / pairs.weight(false) - 0.3) < 0.04);
  CHECK(split.held_out.weight(true) == 2 * split.held_out.weight(false));
  std::set<std::pair<int, int>> held;
  for (const sca::Pair& pair : split.held_out) held.emplace(std::minmax(pair.first, pair.second));
  for (const sca::Pair& pair : split.training) {
    CHECK(!held.contains(std::minmax(pair.first, pair.second)));
  }
  CHECK(sca::split_by_pair(pairs, 0.3, 1).held_out == split.held_out);
  CHECK(sca::split_by_pair(pairs, 0.3, 2).held_out != split.held_out);
}

TEST_CASE("A split needs a share between 0 and 1, but no pairs") {
  CHECK_ERROR(sca::split_by_item(contradicted_pairs(), 0), "share to hold out is 0");
  CHECK_ERROR(sca::split_by_pair(contradicted_pairs(), 30), "share to hold out is 30");
  CHECK_ERROR(sca::split_by_pair(contradicted_pairs(), NAN), "between 0 and 1");
  CHECK(sca::split_by_item({}, 0.5).training.empty());
}

TEST_CASE("Thinning keeps every pair of a rare label, and the base rate") {
  sca::Pairs pairs;
  for (int i = 0; i < 10000; ++i) pairs.add(i, i + 1, i % 100 == 0);
  const sca::Pairs thinned = sca::detail::thin(pairs, 1000);
  CHECK(thinned.size() == 100 + 500);
  CHECK(inputs::gap(thinned.base_rate(), 0.01) < 1e-6);
  CHECK(sca::detail::thin(pairs, 10000) == pairs);
}
