#include "sca/match.hpp"
#include "sca/match/finders.hpp"
#include "sca/match/matcher.hpp"

#include <algorithm>
#include <atomic>
#include <ranges>
#include <set>
#include <string>
#include <vector>

#include "catch.hpp"
#include "sca/table/table.hpp"

namespace match_test {

using sca::Index;
using Matches = std::vector<sca::MatchedPair>;

inline sca::RuntimeModel any(sca::AnyModel model, int threads = 0) {
  return sca::RuntimeModel(std::move(model), threads);
}

/// Rows 2k and 2k + 1 are one person, typed with errors and gaps. Then come `copies` of the first
/// row, and two blank rows.
inline sca::Table people(Index count, Index copies) {
  sca::Random random(1);
  const auto word = [&](Index choices) {
    std::string text;
    for (auto bits = sca::detail::scramble(choices + random.below(choices)); text.size() < 7;
         bits /= 26) {
      text += static_cast<char>('a' + bits % 26);
    }
    return text;
  };
  sca::Table table;
  for (const Index choices : {100, 400, 1600, 70}) {
    std::vector<std::string> cells;
    for (Index person = 0; person < count; ++person) {
      std::string typed = cells.emplace_back(word(choices));
      if (random.below(5) == 0) typed[random.below(7)] = 'x';
      cells.push_back(random.below(20) == 0 ? "" : typed);
    }
    cells.resize(cells.size() + copies, std::string(cells[0]));
    cells.resize(cells.size() + 2);
    table.add("of " + std::to_string(choices), std::move(cells), sca::FieldKind::text);
  }
  return table;
}

/// From three rounds of the pairs that it asks about.
inline sca::SCAModel<> model_for(const sca::Table& table) {
  sca::SCAModel<> model;
  sca::Pairs labelled;
  std::set<std::pair<Index, Index>> asked;
  for (int round = 0; round < 3; ++round) {
    const Matches questions = pairs_to_label(any(model), table, labelled, {.count = 30});
    REQUIRE(questions.size() == 30);
    for (const sca::MatchedPair& pair : questions) {
      CHECK(asked.emplace(pair.first, pair.second).second);
      labelled.add(pair.first, pair.second, pair.first / 2 == pair.second / 2);
    }
    REQUIRE(std::min(labelled.weight(true), labelled.weight(false)) >= 5);
    model.fit(table, labelled);
  }
  return model;
}

inline Matches by_brute_force(const sca::SCAModel<>& model, const sca::ItemView& items,
                              const sca::ItemView* queries = nullptr) {
  const auto log_odds = model.log_odds_matrix(queries ? *queries : items, items);
  Matches all;
  for (Index i = 0; i < log_odds.rows(); ++i) {
    for (Index j = queries ? 0 : i + 1; j < log_odds.cols(); ++j) {
      if (log_odds(i, j) > sca::detail::logit(model.threshold()))
        all.push_back({i, j, 0, log_odds(i, j)});
    }
  }
  return all;
}

/// Returns how many of `all` were not found.
inline Index lost(const Matches& found, const Matches& all) {
  const auto rows = [](const sca::MatchedPair& pair) { return std::pair(pair.first, pair.second); };
  CHECK(std::ranges::includes(all, found, {}, rows, rows));
  double worst = 0;
  for (const sca::MatchedPair& pair : found) {
    const auto same = std::ranges::lower_bound(all, rows(pair), {}, rows);
    if (same != all.end()) worst = std::max(worst, std::abs(same->log_odds - pair.log_odds));
  }
  CHECK(worst < 1e-3);
  return std::ssize(all) - std::ssize(found);
}

inline sca::ItemView every_other(const sca::ItemView& items, Index first) {
  std::vector<Index> rows;
  for (Index row = first; row < items.rows(); row += 2) rows.push_back(row);
  return items.select(rows);
}

TEST_CASE("match: duplicates in a table, against brute force", "[match]") {
  const sca::SCAModel<> model = model_for(people(300, 0));
  const auto [count, copies, may_lose] = GENERATE(std::tuple(100, 5, 0), std::tuple(900, 450, 9));
  const sca::Table table = people(count, copies);
  const Matches found = match(any(model, 1), table);
  CHECK(lost(found, by_brute_force(model, table)) <= may_lose);
  CHECK(match(any(model, 3), table) == found);
  const auto is_right = [](const sca::MatchedPair& pair) {
    return pair.first / 2 == pair.second / 2;
  };
  CHECK(std::ranges::count_if(found, is_right) > 0.9 * count);

  // Each row takes the lowest number among its partners, until nothing changes.
  std::vector<Index> lowest(table.rows());
  std::iota(lowest.begin(), lowest.end(), 0);
  for (std::vector<Index> before; before != lowest;) {
    before = lowest;
    for (const auto& [i, j, probability, log_odds] : found)
      lowest[i] = lowest[j] = std::min(lowest[i], lowest[j]);
  }
  const std::set<Index> roots(lowest.begin(), lowest.end());
  for (Index& row : lowest) row = std::distance(roots.begin(), roots.find(row));
  CHECK(clusters(any(model), table) == lowest);

  const sca::ItemView items = every_other(table, 0), queries = every_other(table, 1);
  const Matches across = by_brute_force(model, items, &queries);
  CHECK(lost(match(any(model), items, queries), across) <= may_lose);
  std::vector<double> of_item(items.rows(), -1e9), of_query(queries.rows(), -1e9);
  for (const sca::MatchedPair& pair : match(any(model), items, queries, {.one_to_one = true})) {
    CHECK((std::exchange(of_query[pair.first], pair.log_odds) == -1e9 &&
           std::exchange(of_item[pair.second], pair.log_odds) == -1e9));
  }
  const auto would_both_gain = [&](const sca::MatchedPair& pair) {
    return pair.log_odds > std::max(of_query[pair.first], of_item[pair.second]) + 1e-3;
  };
  CHECK(std::ranges::count_if(across, would_both_gain) <= may_lose);
}

TEST_CASE("match: strangers who share one cell are no match, though no label said so", "[match]") {
  const sca::Table table = people(900, 0);
  sca::Pairs labelled;
  // Only rows that agree in their first cell are labelled, so the second seems to be enough.
  for (Index i = 0; i < 1800; ++i) {
    for (Index j = i + 1; j < std::min<Index>(i + 200, 1800); ++j) {
      if (table.cell(i, 0) == table.cell(j, 0)) labelled.add(i, j, i / 2 == j / 2);
    }
  }
  sca::SCAModel<> model;
  model.fit(table, labelled);
  const Matches found = match(any(model), table);
  const auto is_wrong = [](const sca::MatchedPair& pair) {
    return pair.first / 2 != pair.second / 2;
  };
  CHECK(found.size() > 800);
  CHECK(std::ranges::count_if(found, is_wrong) < 30);
}

TEST_CASE("match: a blank record matches nothing, at any threshold", "[match]") {
  const sca::Table table = people(10, 0);
  CHECK(match(any(sca::plain_model(table)), table, {.threshold = 0}).size() == 20 * 19 / 2);
  CHECK_ERROR(match(any(sca::plain_model(table)), table, {.threshold = 2}), "from 0 to 1");
}

TEST_CASE("match: numbers, with groups larger than a first search", "[match]") {
  sca::Random random(2);
  Eigen::MatrixXd items = 0.05 * random.normal(300, 3);
  const Eigen::MatrixXd centres = 5 * random.normal(40, 3);
  const auto group = [](Index row) { return row < 100 ? 0 : row % 40; };
  sca::Pairs pairs;
  for (Index row = 0; row < 300; ++row) {
    items.row(row) += centres.row(group(row));
    for (const Index step : {1, 40})
      pairs.add(row, (row + step) % 300, group(row) == group((row + step) % 300));
  }
  sca::SCAModel<> model({.components = 1});
  model.fit(items, pairs);
  const Matches all = by_brute_force(model, items);
  CHECK(all.size() > 5000);
  CHECK(lost(match(any(model), items), all) == 0);
  const sca::ItemView queries = every_other(items, 1);
  CHECK(lost(match(any(model), items, queries), by_brute_force(model, items, &queries)) == 0);
}

TEST_CASE("match: the work on a mass of copies is not its square", "[match]") {
  using namespace sca::detail::matching;
  constexpr Index rows = 30'000;
  sca::Table table;
  table.add("name", std::vector<std::string>(rows, "the same"), sca::FieldKind::text);
  const sca::ItemView items = table;
  std::atomic<Index> scored = 0;
  const auto accept = [&](std::span<const sca::Edge> edges, std::span<double> log_odds) {
    std::ranges::fill(log_odds, 1);
    scored += std::ssize(edges);
  };
  const Finder finder = table_finder({{"name", sca::FieldKind::text}}, {items}, accept, 0);
  CHECK(Matcher(finder, 0).clusters() == std::vector<Index>(rows));
  CHECK_ERROR(Matcher(finder, 0).pairs(), "ask for clusters");
  CHECK(scored < 100 * rows);
}

TEST_CASE("match: pairs that have next to nothing in common are found too", "[match]") {
  using namespace sca::detail::matching;
  const sca::Table table = people(1000, 0);
  const sca::ItemView items = table;
  const auto by_remainder = [](std::span<const sca::Edge> edges, std::span<double> log_odds) {
    for (std::size_t k = 0; k < edges.size(); ++k)
      log_odds[k] = (edges[k].first - edges[k].second) % 200 == 0 ? 1 : -1;
  };
  const Finder finder = table_finder({{"of 400", sca::FieldKind::text},
                                      {"of 70", sca::FieldKind::text},
                                      {"of 100", sca::FieldKind::text}},
                                     {items}, by_remainder, 0);
  const auto blanks = std::ranges::count_if(std::views::iota(0, 2000), [&](int row) {
    return (table.cell(row, 0) + table.cell(row, 1) + table.cell(row, 3)).empty();
  });
  CHECK(std::ssize(Matcher(finder, 0).pairs()) == 200 * 45 - 9 * blanks);
}

}  // namespace match_test
