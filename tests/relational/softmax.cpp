#include "sca/relational/detail/engines/softmax.hpp"

#include "relational/problems.hpp"

namespace relational_test {

TEST_CASE("softmax moves each number against the slope of its loss") {
  Random random(0);
  Data data;
  for (const char* name : {"p", "q", "r"}) {
    data.add_relation(name, {"e", "e"}, links);
    for (int k = 0; k < 8; ++k)
      data.add(name, {id(random.below(6)), id(random.below(6))}, 1, k % 4);
  }
  const bool embedded = GENERATE(true, false);
  const detail::SoftmaxWeights weights{
      .relations = 0.7F, .logistic = embedded ? 0 : 0.5F, .anchor = 0.3F};
  const Core core = GENERATE(Core::complex, Core::diagonal, Core::full);
  Factors start(data.schema(), {.rank = 2, .core = core},
                embedded ? Factors::Biases::embedded : Factors::Biases::none);
  const auto for_each_number = [&](const auto& visit) {
    for (Index b = 0; b < std::ssize(start.blocks); ++b) {
      for (Index i = 0; i < std::min<Index>(start.blocks[b].rows(), b == 0 ? 6 : 2); ++i) {
        for (Index k = 0; k < std::min<Index>(start.blocks[b].cols(), 2); ++k) visit(b, i, k);
      }
    }
  };
  for_each_number([&](Index b, Index i, Index k) { start.blocks[b](i, k) = random.normal(); });
  const std::vector<Cells> cells = merged_cells(data);
  // The links make one batch, so an epoch is one step from the point that its loss is of.
  const auto step = [&](Factors& factors) {
    Random same(1);
    detail::Adagrad steps(factors, 0.1F);
    return detail::Softmax(cells, weights, factors, steps, 1, same).epoch(0.05);
  };
  Factors moved = start;
  step(moved);
  int steep = 0;
  for_each_number([&](Index b, Index i, Index k) {
    Factors above = start, below = start;
    above.blocks[b](i, k) += 0.01F;
    below.blocks[b](i, k) -= 0.01F;
    const double slope = (step(above) - step(below)) / 0.02;
    if (std::abs(slope) < 0.02) return;
    ++steep;
    CHECK(slope * (moved.blocks[b](i, k) - start.blocks[b](i, k)) < 0);
  });
  CHECK(steep > 15);
}

TEST_CASE(
    "the default for a graph gives probabilities that hold, and literals only in their place") {
  // People know those of their own club, and have its name as a literal. A tenth is hidden.
  constexpr int people = 150, clubs = 15;
  Random random(0);
  Data known, unlisted;
  std::vector<bool> truths;
  for (Data* data : {&known, &unlisted}) data->add_relation("knows", {"e", "e"}, links);
  known.add_relation("club", {"e", "e"}, links);
  for (int k = 0; k < people * people; ++k) {
    const int a = k / people, b = k % people;
    if (a == b) known.add("club", {id(a), '"' + id(a % clubs) + '"'});
    const bool truth = a != b && a % clubs == b % clubs, listed = truth && random.below(10) > 0;
    (listed ? known : unlisted).add("knows", {id(a), id(b)});
    if (!listed) truths.push_back(truth);
  }
  Model model({.rank = 32});
  CHECK(model.fit(known).chosen.method == Method::softmax);
  double found = 0, expected = 0;
  for (std::size_t k = 0; const Prediction& prediction : model.predict(unlisted)) {
    expected += prediction.value;
    found += truths[k++] && prediction.value > 0.5;
  }
  const auto hidden = static_cast<double>(std::ranges::count(truths, true));
  CHECK(found > 0.8 * hidden);
  CHECK((expected > hidden / 2 && expected < 1.5 * hidden));

  const Graph graph(model, known);
  const Ranker ranker(model);
  for (const char* relation : {"knows", "club"}) {
    const bool literals = relation[0] == 'c';
    const std::vector<Answer> rows =
        graph.answer({{"o"}, {{{{"0"}, {relation}, {"o", true}}}}, false, 999}).rows;
    CHECK(std::ssize(rows) == (literals ? clubs : people));
    CHECK(std::ranges::all_of(
        rows, [&](const Answer& row) { return row.terms[0].starts_with('"') == literals; }));
    CHECK(ranker.top(relation, {"0", open_id}, 999).size() == rows.size());
  }

  Data newcomer;
  newcomer.add_relation("knows", {"e", "e"}, links);
  for (const char* other : {"1", "16", "31"}) newcomer.add("knows", {"new", other});
  for (const Completion& other : Ranker(model, newcomer).top("knows", {"new", open_id}, 3))
    CHECK(std::stoi(other.id) % clubs == 1);
}

}  // namespace relational_test
