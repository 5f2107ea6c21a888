#include "sca/table/table.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <vector>

#include "catch.hpp"
#include "sca/tasks/measures.hpp"

namespace table_test {

using namespace sca;
using Texts = std::vector<std::string>;

FieldKind kind_of(Texts cells) {
  Table table;
  table.add("x", std::move(cells));
  return table.kind(0);
}

TEST_CASE("A column's kind follows from its cells") {
  CHECK(kind_of({"1.5", " 2 ", "NA", "$1,200.50", "-3e2"}) == FieldKind::number);
  CHECK(kind_of({"Yes", "no", "", "TRUE"}) == FieldKind::flag);
  CHECK(kind_of({"2020-01-31", "1999/2/3", "2001-02-03T10:00:00Z", "?"}) == FieldKind::date);
  CHECK(kind_of({"red", "blue", "red", "blue", "red"}) == FieldKind::category);
  CHECK(kind_of({"a|b", "b", "c|a"}) == FieldKind::tags);
  CHECK(kind_of({"Main St 4", "Elm Road", "High St"}) == FieldKind::text);
  CHECK(kind_of({"01234", "98765", "04567"}) == FieldKind::text);

  Texts ages(30, "4.5");
  ages[7] = "four";
  CHECK_ERROR(kind_of(ages), "row 7 of the column \"x\" is \"four\"");
  Table latin;
  latin.add("x", Texts{"caf\xE9"});
  CHECK_ERROR(latin.folded(0, 0), "UTF-8");

  Table dates;
  dates.add("day first", Texts{"02/01/1970", "31/01/1970"});
  dates.add("month first", Texts{"02/01/1970", "01/31/1970"});
  CHECK(dates.number(0, 0) == 1);
  CHECK(dates.number(0, 1) == 31);
  CHECK_ERROR(dates.add("short", Texts{"a"}), "has 1 rows");
  CHECK_ERROR(dates.add("day first", Texts{"a", "b"}), "two columns");
}

TEST_CASE("Case and accents do not count, in any script") {
  CHECK(detail::fold("  Crème BRÛLÉE, Straße 7.50 KX-200!") == "creme brulee strasse 7.50 kx-200");
  CHECK(detail::fold("ΟΔΌΣ Москва") == "οδοσ москва");
  CHECK(detail::fold("東京tower") == "東 京 tower");
  CHECK(detail::fold("किताब") == "किताब");
}

int slow_edit_distance(const std::string& a, const std::string& b) {
  std::vector cost(a.size() + 1, std::vector<int>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      cost[i][j] = static_cast<int>(i + j);
      if (i == 0 || j == 0) continue;
      cost[i][j] = std::min(
          {cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

TEST_CASE("The edit distance is that of the whole table of costs") {
  Random random(3);
  const auto text = [&] {
    std::string letters(random.below(random.below(2) == 0 ? 7 : 65), ' ');
    for (char& c : letters) c = static_cast<char>('a' + random.below(3));
    return letters;
  };
  for (int draw = 0; draw < 500; ++draw) {
    const std::string a = text();
    const std::string b = text();
    CAPTURE(a, b);
    REQUIRE(detail::edit_distance(a, b) == slow_edit_distance(a, b));
  }
}

TEST_CASE("Bags of tokens are sorted and compared as sets are") {
  Random random(4);
  for (int draw = 0; draw < 200; ++draw) {
    std::vector<detail::Token> bags[2];
    std::set<detail::Token> sets[2];
    for (const int k : {0, 1}) {
      bags[k].resize(random.below(150));
      for (detail::Token& token : bags[k])
        token = 0x1010101U * static_cast<detail::Token>(1 + random.below(255));
      sets[k].insert_range(bags[k]);
      bags[k].resize(detail::sort_distinct(bags[k]));
      REQUIRE(std::ranges::equal(bags[k], sets[k]));
    }
    double mass = 0;
    for (const detail::Token token : sets[0])
      mass += sets[1].contains(token) ? std::pow(detail::rarity_of(token), 2) : 0;
    REQUIRE(std::abs(detail::shared_mass(bags[0], bags[1]) - mass) < 1e-3);
  }
}

TEST_CASE("A view of words weighs each by its rarity") {
  Table table;
  table.add("name", Texts{"Red car", "red bus now", "blue car", "red van", "tram", ""},
            FieldKind::text);
  const ItemView rows = table;
  const Encoder encoder(table.describe(rows));
  const ItemView encoded = encoder(rows, std::vector(encoder.views(), true));
  const auto view = [&](FieldView::Kind kind, Edge pair) {
    std::vector<float> values(encoder.views());
    encoded.records().compare(encoded.records(), pair, values.data());
    const auto& views = encoder.schema()->views;
    return values.at(std::ranges::find(views, kind, &FieldView::kind) - views.begin());
  };
  const auto mass = [](double with_word) { return std::pow(std::log(7 / with_word), 2); };
  using enum FieldView::Kind;
  CHECK(std::abs(view(words_within, {0, 1}) - (1 - mass(3) / (mass(3) + mass(2)))) < 0.01);
  CHECK(view(words_within, {0, 4}) == 1);
  CHECK(view(words_within, {0, 5}) == 0);
  CHECK(view(empty, {0, 5}) == 1);
  CHECK(view(empty, {5, 5}) == 1);
  CHECK(view(empty, {0, 1}) == 0);
}

/// Rows 2k and 2k + 1 are one product, whose name is spelled in two ways.
struct Products {
  Table table;
  Pairs pairs;
  std::vector<int> entities;

  explicit Products(Index count) {
    Random random(count);
    Texts names;
    Texts makers;
    for (Index row = 0; row < 2 * count; row += 2) {
      std::string name = "lamp ";
      while (name.size() < 14) name += static_cast<char>('a' + random.below(26));
      names.insert(names.end(), {name, name.substr(0, 8) + name.substr(9) + " new"});
      makers.insert(makers.end(), 2, "maker " + std::to_string(random.below(4)));
      entities.insert(entities.end(), 2, static_cast<int>(row));
      pairs.add(row, row + 1, true);
      for (const Index back : {1, 2, 3}) {
        if (row >= back) pairs.add(row, row - back, false);
      }
    }
    table.add("name", names);
    table.add("maker", makers);
  }
};

TEST_CASE("A model of a table takes new words, gaps, and columns in another order") {
  const Products known(70);
  SCAModel model;
  const bool from_pairs = GENERATE(true, false);
  from_pairs ? model.fit(known.table, known.pairs) : model.fit(known.table, Labels(known.entities));

  Table queries;
  queries.add("note", Texts{"a", "b", "c", "d", "e", "f"});
  queries.add("MAKER", Texts{"other", "other", "other", "", "", "other"});
  queries.add("name",
              Texts{"lamp Żyrandolik", "LAMP zyrandolk new", "lamp светильник", "", "", ""});
  const std::vector<Edge> edges{{0, 1}, {0, 2}, {3, 4}, {0, 3}, {0, 5}};
  CHECK(model.predict(queries, edges) == std::vector{true, false, false, false, false});

  Table lacking;
  lacking.add("name", Texts{"a", "b"});
  const std::vector<Edge> one{{0, 1}};
  CHECK_ERROR(model.log_odds(lacking, one), "no column \"maker\"");
  CHECK_ERROR(model.log_odds(Eigen::MatrixXd::Zero(2, 2), one), "fitted on a table");

  const auto before = model.log_odds(known.table, known.pairs, 1);
  CHECK(model.log_odds(known.table, known.pairs, 2) == before);
  const auto all = model.log_odds_matrix(known.table, known.table);
  CHECK(std::abs(all(0, 1) - before[0]) < 1e-3);
  model.fit(known.table, known.pairs, {.warm_start = true});
  CHECK(Evaluation(model.log_odds(known.table, known.pairs), known.pairs).auc() > 0.99);
}

TEST_CASE("A table of numbers alone is fitted as its matrix is") {
  const Eigen::MatrixXd values = Random(0).normal(40, 2);
  Table table;
  table.add("a", std::vector(values.col(0).begin(), values.col(0).end()));
  table.add("b", std::vector(values.col(1).begin(), values.col(1).end()));
  Pairs pairs;
  for (Index row = 1; row < 40; ++row)
    pairs.add(row - 1, row, values(row, 0) * values(row - 1, 0) > 0);
  SCAModel of_table;
  SCAModel of_matrix;
  of_table.fit(table, pairs);
  of_matrix.fit(values, pairs);
  CHECK(of_table.log_odds(table, pairs) == of_matrix.log_odds(values, pairs));
}

}  // namespace table_test
