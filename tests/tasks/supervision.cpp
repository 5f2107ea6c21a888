#include "catch.hpp"
#include "model/problems.hpp"

namespace {
namespace supervision_test {

using namespace problems;
using Edges = std::vector<sca::Edge>;

/// The pairs with one label, sorted, each with its lower row first. Copies are kept.
Edges edges_labelled(const sca::Pairs& pairs, bool similar) {
  Edges edges;
  for (const sca::Pair& pair : pairs) {
    if (pair.similar == similar) edges.push_back(sca::detail::unordered(pair.first, pair.second));
  }
  std::sort(edges.begin(), edges.end());
  return edges;
}

TEST_CASE("Neighbours are capped by the size of a class, whatever the labels look like") {
  const Eigen::MatrixXd items{{0}, {1}, {3}, {7}};
  for (const sca::Labels& labels : {sca::Labels(std::vector{0, 0, 0, 1}, sca::paper_neighbors),
                                    sca::Labels(Eigen::Vector4i(900, 900, 900, 5)),
                                    sca::Labels(std::vector{"to", "to", "to", "fro"})}) {
    const sca::Pairs pairs = labels.mine(items);
    CHECK(edges_labelled(pairs, true) == Edges{{0, 1}, {0, 1}, {0, 2}, {0, 2}, {1, 2}, {1, 2}});
    CHECK(edges_labelled(pairs, false) == Edges{{0, 3}, {0, 3}, {1, 3}, {1, 3}, {2, 3}, {2, 3}});
    Model model;
    model.fit(items, labels);
    CHECK(accuracy(model, items, pairs) == 1);
  }
  const sca::Pairs pairs = sca::Labels(std::vector{"", "to", "fro", "to"}).mine(items);
  CHECK(edges_labelled(pairs, true) == Edges{{1, 3}, {1, 3}});
  CHECK(edges_labelled(pairs, false) == Edges{{1, 2}, {1, 2}, {2, 3}, {2, 3}});
}

TEST_CASE("Large sets are mined in pools that keep a rare class together") {
  std::vector<int> classes(30000);
  for (int row = 0; row < 30000; ++row) classes[row] = row % 3000 == 1 ? 2 : row % 3 - 1;
  const auto pools = sca::detail::make_pools(sca::detail::labelled_rows(classes), classes);
  CHECK(pools.size() > 1);
  std::vector<int> seen(classes.size(), -1);
  Index total = 0;
  for (const std::vector<Index>& pool : pools) {
    CHECK(std::count_if(pool.begin(), pool.end(), [&](Index row) { return classes[row] == 2; }) %
              10 ==
          0);
    for (const Index row : pool) seen[row] = classes[row];
    total += std::ssize(pool);
  }
  CHECK(total == 20000);
  CHECK(seen == classes);
}

TEST_CASE("A model fitted on labels classifies new items, at the true base rate") {
  const Classes known(90, 3, 1);
  const Classes queries(60, 3, 2);
  const sca::Labels labels(known.labels, sca::Neighbors{5, 10});
  Model model({.components = 2});
  SECTION("from mined pairs") { model.fit(known.items, labels); }
  SECTION("from sampled pairs") { model.fit(known.items, labels.tags()); }
  CHECK(known.accuracy(model, queries) > 0.98);
  const sca::Pairs pairs = all_pairs(60, [](Index i, Index j) { return i % 3 == j % 3; });
  CHECK(std::abs(model.similarity(queries.items, pairs).mean() - pairs.base_rate()) < 0.03);
}

TEST_CASE("Tags are not closed under transitivity, and untagged rows are left out") {
  const std::string copy = "a";
  for (const sca::Tags& tags :
       {sca::Tags(std::vector<std::vector<int>>{{7}, {}, {7, 9, 7}, {9}}),
        sca::Tags(std::vector<std::vector<std::string>>{{"a"}, {}, {"a", "b"}, {"b"}}),
        sca::Tags(std::vector<std::vector<const char*>>{{copy.c_str()}, {}, {"a", "b"}, {"b"}})}) {
    const sca::Tags::Sample sample = tags.sample(100);
    CHECK(edges_labelled(sample.pairs, true) == Edges{{0, 2}, {2, 3}});
    CHECK(edges_labelled(sample.pairs, false) == Edges{{0, 3}});
    CHECK(sample.base_rate == 2.0 / 3);
  }
  CHECK(sca::Tags(std::vector<std::vector<int>>{{1}, {}}).sample(10).base_rate == 0);
}

TEST_CASE("Sampling from tags does not favour pairs that share several") {
  std::vector<std::vector<int>> lists(300);
  for (int i = 0; i < 300; ++i) lists[i] = {i % 2, 2 + i % 3};
  const auto share_one = [](Index i, Index j) { return i % 2 == j % 2 || i % 3 == j % 3; };
  const sca::Tags::Sample sample = sca::Tags(lists).sample(8000, 1);
  CHECK(sample.pairs.size() == 8000);
  CHECK(sample.pairs.base_rate() == 0.5);
  CHECK(std::abs(sample.base_rate - all_pairs(300, share_one).base_rate()) < 0.02);
  CHECK(oracle::mean(sample.pairs, [&](const sca::Pair& pair) {
          return pair.first != pair.second && pair.similar == share_one(pair.first, pair.second);
        }) == 1);
  // A quarter of the similar pairs share both tags.
  const double both = oracle::mean(
      sample.pairs, [](const sca::Pair& pair) { return pair.first % 6 == pair.second % 6; });
  CHECK(std::abs(2 * both - 0.25) < 0.03);
}

TEST_CASE("100 pairs can be sampled from 70,000 labels") {
  std::vector<int> classes(70000);
  classes.back() = 1;
  std::fill_n(classes.begin(), 2999, 1);
  const sca::Tags::Sample sample = sca::Labels(classes).tags().sample(100);
  CHECK(sample.pairs.size() == 100);
  CHECK(inputs::gap(sample.base_rate, 1 - 3000.0 * 67000 / (35000.0 * 69999)) < 1e-12);
  for (const sca::Pair& pair : sample.pairs) {
    CHECK(pair.similar == (classes[pair.first] == classes[pair.second]));
  }
}

TEST_CASE("Links ignore direction, repeats and loops, and non-links are distinct") {
  const sca::Links links({{3, 1}, {1, 3}, {2, 2}, {0, 1}});
  CHECK(links.edges() == Edges{{0, 1}, {1, 3}});
  CHECK(edges_labelled(links.sample(4, 100), false) == Edges{{0, 2}, {0, 3}, {1, 2}, {2, 3}});
  const sca::Pairs pairs = links.sample(100000, 10, 1);
  CHECK(edges_labelled(pairs, true) == links.edges());
  CHECK(sca::detail::distinct_edges(pairs).size() == 22);
  CHECK(links.sample(100000, 10, 2) != pairs);
}

TEST_CASE("A model fitted on links holds out pairs, and gives the network's own density") {
  const Eigen::MatrixXd items = sca::Random(1).normal(150, 3);
  const sca::Pairs all = all_pairs(
      150, [&](Index i, Index j) { return (items.row(i) - items.row(j)).head(2).norm() < 0.25; });
  Model model({.components = 1});
  CHECK(model.fit(items, sca::Links(edges_labelled(all, true))).holdout == sca::Holdout::pairs);
  CHECK(accuracy(model, items, all) > 1 - all.base_rate() / 3);
  CHECK(std::abs(model.similarity(items, all).mean() / all.base_rate() - 1) < 0.25);
}

TEST_CASE("Labels, tags and links say why they cannot be fitted") {
  const Eigen::MatrixXd items{{0}, {1}, {3}};
  const auto tags = [](const std::vector<std::vector<int>>& lists) { return sca::Tags(lists); };
  Model model;
  CHECK_ERROR(model.fit(items, sca::Labels(std::vector{0, 1})), "2 labels for 3 items");
  CHECK_ERROR(model.fit(items, sca::Labels(std::vector{0, 0, 0})), "at least two classes");
  CHECK_ERROR(model.fit(items, sca::Labels(std::vector{0, 1, 2})), "just one item");
  CHECK_ERROR(sca::Labels(std::vector{0, 1}, sca::Neighbors{0, 1}), "at least one similar");
  CHECK_ERROR(model.fit(items, tags({{0}, {0}})), "tags for 2 items");
  CHECK_ERROR(model.fit(items, tags({{0}, {1}, {}})), "no two items share a tag");
  CHECK_ERROR(model.fit(items, tags({{0}, {0}, {0}})), "no pair is dissimilar");
  CHECK_ERROR(model.fit(items, sca::Links(Edges{{1, 1}})), "no links");
  CHECK_ERROR(model.fit(items, sca::Links(Edges{{0, 3}})), "names row 3");
  CHECK_ERROR(model.fit(items, sca::Links(Edges{{0, 1}, {0, 2}, {1, 2}})), "every pair is linked");
  CHECK_ERROR(sca::Links(Edges{{0, -1}}), "names rows 0 and -1");
}

}  // namespace supervision_test
}  // namespace
