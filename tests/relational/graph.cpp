#include "sca/relational/graph.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "catch.hpp"
#include "sca/support/random.hpp"

namespace graph_test {

using namespace sca::relational;
using sca::Index;
using Row = std::vector<std::string>;

/// A model whose factors are random, and large enough for some sigmoids to round to 1.
inline Model random_model(const Data& data, sca::Random& random, Method method = Method::sgd) {
  const ModelOptions chosen{.rank = 2, .method = method, .core = Core::complex, .ridge = 1};
  detail::Factors factors(data.schema(), chosen);
  for (detail::Dense& block : factors.blocks) {
    for (Index i = 0; i < block.rows(); ++i) {
      for (Index j = 0; j < std::min<Index>(2, block.cols()); ++j)
        block(i, j) = 2 * random.normal();
    }
  }
  return {data.schema(), chosen, factors};
}

inline Term term(const std::string& word) {
  return word[0] == '?' ? Term{word.substr(1), true} : Term{word};
}

inline TriplePattern pattern(const std::string& s, const std::string& p, const std::string& o) {
  return {term(s), term(p), term(o)};
}

/// Ones, zeros, fractions and held-out cells. "p" is an entity too, and "r" has another type.
struct World {
  const Row entities{"a", "b", "c", "p"}, terms{"a", "b", "c", "p", "q", "r", "k"};
  Data data;
  Model model;
  std::map<Row, double> probabilities;

  explicit World(sca::Random& random) {
    data.add_relation("p", {"e", "e"}, links);
    data.add_relation("q", {"e", "e"}, links);
    data.add_relation("r", {"e", "kind"}, links);
    for (const std::string& id : entities) data.add_entity("e", id);
    data.add_entity("kind", "k");
    model = random_model(data, random);
    for (const std::string& s : entities) {
      add({s, "r", "k"}, random);
      for (const std::string& o : entities) {
        for (const char* p : {"p", "q"}) add({s, p, o}, random);
      }
    }
  }

  void add(const Row& triple, sca::Random& random) {
    const Ids cell{triple[0], triple[2]};
    const Index kind = random.below(8);
    const double values[] = {1, 1, 0, 0.25};
    if (kind <= 4) data.add(triple[1], cell, values[kind % 4], kind < 4);
    probabilities[triple] =
        kind < 4 ? values[kind] : std::min(model.predict(triple[1], cell).value, 1 - 0x1p-24);
  }

  /// Tries every value of the variables ?0, ?1 and ?2 that the query has.
  std::multimap<Row, double> every_answer(const GraphQuery& query) const {
    std::set<std::vector<Row>> seen;
    std::multimap<Row, double> answers;
    const Index n = std::ssize(terms);
    for (Index code = 0; code < n * n * n; ++code) {
      const Row values{terms[code % n], terms[code / n % n], terms[code / n / n]};
      const auto value = [&](const Term& t) {
        return t.variable ? values[t.text[0] - '0'] : t.text;
      };
      std::vector<Row> triples;
      triples.reserve(query.patterns.size());
      for (const auto& [s, p, o] : query.patterns)
        triples.push_back({value(s), value(p), value(o)});
      double product = 1;
      for (const Row& triple : std::set(triples.begin(), triples.end())) {
        product *= probabilities.contains(triple) ? probabilities.at(triple) : 0;
      }
      const auto holds = [&](const Filter& f) {
        return (value(f.left) == value(f.right)) == f.equal;
      };
      if (!std::ranges::all_of(query.filters, holds)) continue;
      if (product == 0 || !seen.insert(triples).second) continue;
      Row row;
      for (const std::string& name : query.select) row.push_back(value({name, true}));
      const auto same = query.distinct ? answers.find(row) : answers.end();
      if (same == answers.end()) {
        answers.emplace(row, product);
      } else {
        same->second = std::max(same->second, product);
      }
    }
    return answers;
  }

  GraphQuery random_query(sca::Random& random) const {
    GraphQuery query{.distinct = random.below(2) == 0};
    if (random.below(4) > 0) query.limit = random.below(12);
    const auto draw = [&](bool variable, const std::string& constant) {
      if (!variable) return Term{constant};
      const std::string name = std::to_string(random.below(3));
      if (random.below(3) == 0) query.select.push_back(name);
      return Term{name, true};
    };
    for (Index k = random.below(4); k >= 0; --k) {
      const Row given{entities[random.below(4)], terms[3 + random.below(3)],
                      terms[random.below(7)]};
      query.patterns.push_back({draw(random.below(4) > 0, given[0]),
                                draw(random.below(5) == 0, given[1]),
                                draw(random.below(4) > 0, given[2])});
    }
    const auto any = [&] {
      return query.patterns[random.below(std::ssize(query.patterns))][random.below(3)];
    };
    if (random.below(3) == 0)
      query.filters.push_back(
          {any(), random.below(4) > 0 ? any() : Term{"nothing"}, random.below(3) == 0});
    if (random.below(4) == 0) query.offset = random.below(4);
    return query;
  }
};

TEST_CASE("values from 0 to 1 are probabilities, whatever loss a reader guessed") {
  Data known;
  known.add_relation("p", {"entity", "entity"});
  known.add("p", {"a", "b"}, 0.75);
  const Answers found = Graph(known).answer({{"o"}, {pattern("?s", "p", "?o")}});
  CHECK((found.rows.at(0).probability == 0.75 && !found.rows[0].known));
}

TEST_CASE("a graph's answers are the most probable of all, by brute force") {
  sca::Random random(0);
  int known = 0, predicted = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    CAPTURE(trial);
    const World world(random);
    const GraphQuery query = world.random_query(random);
    const std::optional<double> floors[] = {{}, {}, 0, 0.1, 1};
    const std::optional<double> floor = floors[random.below(5)];
    std::multimap<Row, double> all = world.every_answer(query);
    const bool only_new = random.below(4) == 0;
    for (const auto& [row, probability] : std::multimap(all)) {
      if (only_new && probability == 1) all.erase(row);
    }
    std::multiset<double, std::greater<>> best;
    for (const auto& [row, probability] : all) {
      if (probability >= floor.value_or(query.limit ? 0 : 0.5)) best.insert(probability);
    }

    best.erase(best.begin(), std::next(best.begin(), std::min(query.offset, best.size())));

    const Answers answers = Graph(world.model, world.data)
                                .answer(query, {.min_probability = floor, .only_new = only_new});
    REQUIRE(answers.rows.size() == std::min(best.size(), query.limit.value_or(best.size())));
    auto expected = best.begin();
    for (const Answer& answer : answers.rows) {
      const auto is_it = [&](const auto& entry) {
        return entry.first == answer.terms &&
               std::abs(entry.second / answer.probability - 1) < 1e-9;
      };
      const auto found = std::find_if(all.begin(), all.end(), is_it);
      REQUIRE(found != all.end());
      REQUIRE(std::abs(*expected++ / answer.probability - 1) < 1e-9);
      REQUIRE(answer.known == (found->second == 1));
      all.erase(found);
      ++(answer.known ? known : predicted);
    }
  }
  CHECK(std::min(known, predicted) > 200);
}

TEST_CASE("a graph passes off no score as a probability") {
  sca::Random random(0);
  Data data;
  data.add_relation("knows", {"user", "user"}, links);
  data.add_relation("rates", {"user", "film"});
  data.add_relation("tags", {"user", "film", "tag"}, links);
  data.add("knows", {"ann", "bob"});
  data.add("rates", {"bob", "Alien"}, 4.5);
  data.add("tags", {"bob", "Alien", "space"});
  const Model model = random_model(data, random);
  const Graph graph(model, data);
  const auto by = [](const char* p) { return GraphQuery{{"o"}, {pattern("?s", p, "?o")}}; };
  CHECK(graph.answer(by("knows")).rows.at(0).terms == Row{"bob"});
  CHECK_ERROR(graph.answer(by("rates")), "\"rates\" was fitted with the gaussian loss");
  CHECK_ERROR(graph.answer(by("?p")), "fit it with the bernoulli loss");
  CHECK_ERROR(graph.answer(by("tags")), "more than two types");
  CHECK(graph.answer(by("?p"), {1}).rows.size() == 2);

  const Model ranks = random_model(data, random, Method::softmax);
  CHECK_ERROR(Graph(ranks, data).answer(by("knows")), "gave no probabilities");
  CHECK(Graph(ranks, data).answer(by("knows"), {1}).rows.size() == 1);
}

TEST_CASE("a graph predicts nothing of new terms or of literal subjects, and has limits") {
  sca::Random random(0);
  Data data;
  data.add_relation("name", {"e", "e"}, links);
  data.add("name", {"ann", "\"Ann\""});
  const Model model = random_model(data, random);
  data.add("name", {"new", "\"New\""});
  const Graph graph(model, data);
  const GraphQuery all{{"s", "o"}, {pattern("?s", "name", "?o")}, false, 100};
  const std::vector<Answer> rows = graph.answer(all).rows;
  REQUIRE(rows.size() == 3);
  CHECK(rows[1].terms == Row{"new", "\"New\""});
  CHECK(rows[2].terms == Row{"ann", "ann"});
  CHECK(Graph(data).answer(all).rows.size() == 2);

  const Answers none = graph.answer({.patterns = {pattern("0", "name", "?o")}, .ask = true});
  CHECK((none.rows.empty() && !none.holds && none.unknown == Row{"0"}));
  CHECK_ERROR(graph.answer(all, {.max_steps = 11}), "the limit of 11 steps");
  CHECK_ERROR(graph.answer(all, {1.5}), "from 0 to 1");
  CHECK_ERROR(graph.answer({{"typo"}, all.patterns}), "?typo is selected, but is in no pattern");
  CHECK_ERROR(graph.answer({{}, std::vector(33, all.patterns[0])}), "the limit is 32");
  const Model unfitted;
  CHECK_ERROR(Graph(unfitted, data), "not fitted");
}

}  // namespace graph_test
