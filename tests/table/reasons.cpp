#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <vector>

#include "catch.hpp"
#include "sca/explain/sentences.hpp"
#include "sca/explain/side_by_side.hpp"
#include "sca/table/table.hpp"

namespace reasons_test {

using namespace sca;
using Names = std::set<std::string>;

/// Similar people have the same city and about the same age, or the same job and the same club.
struct People {
  static constexpr Index count = 300;
  std::vector<std::vector<std::string>> columns{6};
  std::vector<std::string> names{"city", "job", "club", "pet", "age", "height"};
  Pairs pairs;

  explicit People(double flipped) {
    Random random(5);
    for (Index row = 0; row < count; ++row) {
      for (const int at : {0, 1, 2, 3})
        columns[at].push_back(names[at] + char('a' + random.below(3)));
      for (const int at : {4, 5}) columns[at].push_back(std::to_string(20 + random.below(50)));
    }
    while (pairs.size() < 3000) {
      const Edge pair = detail::edge_of(random.below(count), random.below(count));
      const bool similar = by_place(pair) || by_work(pair);
      if (pair.first != pair.second)
        pairs.add(pair.first, pair.second, similar != (random.uniform() < flipped));
    }
  }

  bool same(int at, Edge pair) const { return columns[at][pair.first] == columns[at][pair.second]; }
  bool by_work(Edge pair) const { return same(1, pair) && same(2, pair); }
  bool by_place(Edge pair) const {
    return same(0, pair) &&
           std::abs(std::stoi(columns[4][pair.first]) - std::stoi(columns[4][pair.second])) <= 5;
  }

  Table table() const {
    Table result;
    for (std::size_t at = 0; at < names.size(); ++at) result.add(names[at], columns[at]);
    return result;
  }
};

TEST_CASE("Planted rules come back as sentences, and their reasons are faithful") {
  People people(0.05);
  const Table table = people.table();
  SCAModel model;
  model.fit(table, people.pairs);
  REQUIRE(model.components().size() == 2);
  CHECK(model.calibration().floor.has_value());

  const Explainer explainer(model, table);
  const Sentences told = sentences(explainer, table, people.pairs);
  INFO(to_string(told));
  CHECK(!told.averaged);
  CHECK(told.components[0].component == 0);
  const auto named = [&](Index at) {
    Names names;
    for (const FieldShare& field : told.components[at].fields) names.insert(field.name);
    return names;
  };
  CHECK(named(0) == Names{"job", "club"});
  CHECK(named(1) == Names{"city", "age"});
  CHECK(told.components[1].text.contains("same city"));
  CHECK(told.components[1].text.contains("age within about 5"));

  const Pair& found = *std::ranges::find_if(people.pairs, [&](const Pair& pair) {
    const Edge edge{pair.first, pair.second};
    return people.by_work(edge) && !people.same(0, edge) && people.same(3, edge);
  });
  const std::vector<Edge> pair{{found.first, found.second}};
  const auto [why, lines] = side_by_side(explainer, table, pair[0]);
  CHECK(lines[1].verdict == FieldLine::Verdict::agrees);
  CHECK(lines[3].verdict == FieldLine::Verdict::minor);
  const auto after_changing = [&](const std::string& name) {
    People changed = people;
    std::string& cell =
        changed.columns[std::ranges::find(people.names, name) - people.names.begin()][found.first];
    cell.back() = cell.back() == 'a' ? 'b' : 'a';
    return model.log_odds(changed.table(), pair)[0];
  };
  CHECK(after_changing(why.leading_fields()[0]) < why.log_odds - 3);
  CHECK(std::abs(after_changing("pet") - why.log_odds) < 1e-3);
}

TEST_CASE("The steps of a reason add up to what the model gives") {
  Random random(2);
  const Eigen::MatrixXd items = random.normal(30, 20);
  std::vector<Component<FullMetric<double>>> components;
  for (const double bias : {0.5, 2.0, -1.0}) {
    components.emplace_back(
        FullMetric<double>(0.2 * random.normal(3, 20), 0.1 * random.normal(20, 1)), bias, 0.8,
        Gate{0.3 * random.normal(20, 1), bias});
  }
  const NoisyOr model(components, {1.5, 0.3, -4});
  const Explainer explainer(model, items);
  const std::vector<Edge> pairs{{0, 1}, {2, 2}, {29, 3}};
  const Index most = GENERATE(4, 20);
  const std::vector<Reasons> all = explainer.reasons(items, pairs, most);
  const auto close = [](double a, double b) { return std::abs(a - b) < 1e-9; };
  for (std::size_t at = 0; at < pairs.size(); ++at) {
    const Reasons& why = all[at];
    const Eigen::VectorXd u = items.row(pairs[at].first);
    const Eigen::VectorXd v = items.row(pairs[at].second);
    CHECK(close(why.log_odds, model.log_odds(u, v)));
    CHECK(close(why.log_odds,
                why.from_distances + why.from_gates + why.from_calibration + why.from_absence));
    double silent = 1;
    for (const ComponentReasons& part : why.components) {
      const Eigen::VectorXd pulled = components[part.component].matrix() * (u - v);
      double distance = 0;
      for (const FieldReason& field : part.fields) {
        distance += field.distance;
        if (field.field != FieldReason::others)
          CHECK(close(field.distance, (u - v)[field.field] * pulled[field.field]));
      }
      CHECK(close(distance, pulled.dot(u - v)));
      silent *= 1 - part.fires;
    }
    CHECK(close(why.from_distances + why.from_gates, std::log(1 / silent - 1)));
  }
  CHECK_ERROR(Explainer(model, items.topRows(2)), "5 items or more");
}

TEST_CASE("Components that repeat each other are not presented as respects") {
  const Eigen::MatrixXd items = Random(0).normal(20, 2);
  const Component copy(FullMetric<double>(Eigen::MatrixXd::Identity(2, 2)));
  Pairs pairs;
  pairs.add(0, 1, true);
  const Sentences told =
      sentences(Explainer(NoisyOr<FullMetric<double>>({copy, copy, copy}), items), items, pairs);
  CHECK(told.averaged);
  CHECK(told.components.size() == 1);
}

}  // namespace reasons_test
