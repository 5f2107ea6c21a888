#include <map>

#include "catch.hpp"
#include "model/problems.hpp"

namespace {
namespace retrieval_test {

using namespace problems;
using Full = sca::FullMetric<double>;

/// A random model, 70 items to search and 5 more to search for.
template <class Metric>
struct Scene {
  sca::Random random{1};
  oracle::Model literal;
  sca::NoisyOr<Metric> model;
  Eigen::MatrixXd all = random.normal(75, 5);
  Eigen::MatrixXd items = all.topRows(70);
  Eigen::MatrixXd queries = all.bottomRows(5);

  explicit Scene(bool gated)
      : literal(inputs::model(random, {.gated = gated, .calibrated = true}, !Metric::has_rank)),
        model(inputs::noisy_or<Metric>(literal)) {}

  double probability(Index u, Index v) const {
    return static_cast<double>(1 / (1 + std::exp(-oracle::log_odds(literal, all, u, v))));
  }

  /// The items other than `query`, best first.
  std::vector<Index> ranking(Index query, std::optional<Index> component = {}) const {
    std::multimap<oracle::Real, Index, std::greater<>> ranked;
    for (Index item = 0; item < items.rows(); ++item) {
      if (item == query) continue;
      ranked.emplace(component ? oracle::opinions(literal, all, query, item)[*component].fires()
                               : oracle::log_odds(literal, all, query, item),
                     item);
    }
    std::vector<Index> rows;
    rows.reserve(ranked.size());
    for (const auto& entry : ranked) rows.push_back(entry.second);
    return rows;
  }
};

std::vector<Index> rows_of(const std::vector<sca::Hit>& hits) {
  std::vector<Index> rows(hits.size());
  for (std::size_t i = 0; i < hits.size(); ++i) rows[i] = hits[i].item;
  return rows;
}

std::vector<Index> first_of(std::vector<Index> rows, Index count) {
  rows.resize(std::min(count, std::ssize(rows)));
  return rows;
}

TEMPLATE_TEST_CASE("Search equals brute force, overall and by component", "",
                   sca::FullMetric<double>, sca::DiagonalMetric<double>) {
  const Scene<TestType> scene(GENERATE(false, true));
  const sca::SearchIndex index(scene.model, scene.items);
  for (const sca::SearchOptions& options :
       {sca::SearchOptions{1}, {7}, {1000}, {7, 0}, {1000, 2}}) {
    CAPTURE(options.top, options.component.value_or(-1));
    const auto found = index.search(scene.queries, options);
    REQUIRE(found.size() == 5);
    for (Index query = 70; query < 75; ++query) {
      const std::vector<sca::Hit>& hits = found[query - 70];
      CHECK(rows_of(hits) == first_of(scene.ranking(query, options.component), options.top));
      for (const sca::Hit& hit : hits) {
        const auto opinions = oracle::opinions(scene.literal, scene.all, query, hit.item);
        Index strongest = 0;
        for (Index k = 1; k < 3; ++k) {
          if (opinions[k].fires() > opinions[strongest].fires()) strongest = k;
        }
        CHECK(hit.component == options.component.value_or(strongest));
        CHECK(inputs::gap(hit.probability, scene.probability(query, hit.item)) < 1e-9);
        CHECK(inputs::gap(hit.log_odds,
                          oracle::log_odds(scene.literal, scene.all, query, hit.item)) < 1e-9);
      }
    }
    CHECK(rows_of(index.neighbors({3, 69}, options)[1]) ==
          first_of(scene.ranking(69, options.component), options.top));
  }
}

TEST_CASE("Search leaves the query out by index, and gives ties to the lower row") {
  Scene<Full> scene(false);
  for (const Index copy : {1, 17, 40, 69}) scene.items.row(copy) = scene.items.row(0);
  const sca::SearchIndex index(scene.model, scene.items);
  CHECK(rows_of(index.neighbors({1}, {.top = 3})[0]) == std::vector<Index>{0, 17, 40});
  CHECK(rows_of(index.neighbors({0}, {.top = 2, .component = 1})[0]) == std::vector<Index>{1, 17});
  CHECK(rows_of(index.search(scene.items.topRows(1), {.top = 2})[0]) == std::vector<Index>{0, 1});
  const auto hits = index.neighbors(
      {0, 1}, {.top = 2}, [](Index query, Index item) { return query == 1 && item == 17; });
  CHECK(rows_of(hits[0]) == std::vector<Index>{1, 17});
  CHECK(rows_of(hits[1]) == std::vector<Index>{0, 40});
}

TEST_CASE("Search keeps the order where probabilities underflow") {
  Scene<Full> scene(true);
  scene.all *= 10;
  const sca::SearchIndex index(scene.model, scene.all.topRows(70));
  for (const sca::SearchOptions& options : {sca::SearchOptions{30}, {30, 1}}) {
    CHECK(rows_of(index.neighbors({5}, options)[0]) ==
          first_of(scene.ranking(5, options.component), 30));
  }
}

TEST_CASE("Search refuses bad requests, and allows empty ones") {
  const Scene<Full> scene(false);
  const sca::SearchIndex index(scene.model, scene.items);
  CHECK_ERROR(index.neighbors({70}), "no row 70");
  CHECK_ERROR(index.neighbors({0}, {.top = 0}), "top is 0");
  CHECK_ERROR(index.neighbors({0}, {.component = 3}), "no component 3");
  CHECK_ERROR(index.search(scene.queries.leftCols(4)), "4 features");
  CHECK(index.search(Eigen::MatrixXd(0, 5)).empty());
  CHECK(sca::SearchIndex(scene.model, Eigen::MatrixXd(0, 5)).search(scene.queries)[0].empty());
  CHECK(sca::SearchIndex(scene.model, scene.items.topRows(1)).neighbors({0})[0].empty());
}

TEST_CASE("The link predictor proposes the best links that are not known") {
  const Scene<Full> scene(true);
  std::vector<Index> expected = scene.ranking(30);
  const std::vector<sca::Edge> known{{30, static_cast<int>(expected[0])},
                                     {static_cast<int>(expected[1]), 30}};
  expected.erase(expected.begin(), expected.begin() + 2);
  const sca::LinkPredictor predictor(scene.model, scene.items, sca::Links(known));
  CHECK(rows_of(predictor.suggest(30, 4)) == first_of(expected, 4));
  CHECK(rows_of(predictor.suggest(30, 100)) == expected);
  CHECK(inputs::gap(predictor.probability(known)[1], scene.probability(30, known[1].first)) < 1e-9);
  CHECK_ERROR(predictor.suggest(70), "no row 70");
  CHECK_ERROR(sca::LinkPredictor(scene.model, scene.queries, sca::Links(known)), "only 5 items");
}

TEST_CASE("With a number of matches, the classifier is the paper's equation 10") {
  const Scene<Full> scene(GENERATE(false, true));
  const int matches = GENERATE(1, 5);
  const std::vector<std::string> names{"cat", "dog", "eel", ""};
  std::vector<std::string> labels(70);
  for (int i = 0; i < 70; ++i) labels[i] = names[i % 4];
  const sca::Classifier classifier(scene.model, scene.items, sca::Labels(labels), matches);
  REQUIRE(classifier.classes() == std::vector<std::string>{"cat", "dog", "eel"});
  const Eigen::MatrixXd found = classifier.scores(scene.queries);
  const std::vector<sca::Prediction> predictions = classifier.predict(scene.queries);
  for (Index query = 0; query < 5; ++query) {
    double sums[4] = {};
    int counts[4] = {};
    for (const Index item : scene.ranking(70 + query)) {
      if (counts[item % 4]++ < matches) sums[item % 4] += scene.probability(70 + query, item);
    }
    Eigen::Array3d odds;
    for (Index c = 0; c < 3; ++c) odds[c] = sums[c] / (matches - sums[c]);
    for (Index c = 0; c < 3; ++c) CHECK(inputs::gap(found(query, c), odds[c] / odds.sum()) < 1e-5);
    const Index best = std::max_element(sums, sums + 3) - sums;
    CHECK(predictions[query].label == names[best]);
    CHECK(predictions[query].score == found(query, best));
  }
}

TEST_CASE("The classifier's scores are near the true probabilities of the classes") {
  // The model sees only the first feature, where the classes alternate. The others add up.
  sca::Random random(3);
  const Eigen::MatrixXd all = random.normal(900, 9);
  const double pull = GENERATE(0.0, 0.7);
  const auto truth = [&](Index row) {
    return sca::detail::sigmoid(pull > 0 ? pull * all.row(row).tail(8).sum()
                                         : 2 * std::sin(3 * all(row, 0)));
  };
  std::vector<int> classes(800);
  for (Index row = 1; row < 800; ++row) classes[row] = random.uniform() < truth(row);
  const sca::NoisyOr<Full> model({sca::Component(Full(Eigen::MatrixXd::Identity(1, 9) * 5))});
  const auto scores = [&](int threads) {
    return sca::Classifier(model, all.topRows(800), sca::Labels(classes), {}, threads)
        .scores(all.bottomRows(100));
  };
  const Eigen::MatrixXd found = scores(1);
  double error = 0;
  for (Index query = 0; query < 100; ++query) {
    CHECK(inputs::gap(found.row(query).sum(), 1) < 1e-12);
    error += std::abs(found(query, 1) - truth(800 + query)) / 100;
  }
  CHECK(error < (pull > 0 ? 0.08 : 0.15));
  if (pull > 0) CHECK(found == scores(2));
}

TEST_CASE("Transformed items are as far apart as their component says") {
  const Eigen::MatrixXd items = sca::Random(1).normal(6, 3);
  const auto check = [&](const auto& metric) {
    const sca::NoisyOr model(std::vector{sca::Component(metric)});
    const sca::RowMatrix<double> vectors = sca::transform(model, items, 0);
    for (Index row = 1; row < 6; ++row) {
      CHECK(inputs::gap((vectors.row(0) - vectors.row(row)).squaredNorm(),
                        model.component(0).distance(items.row(0), items.row(row))) < 1e-12);
    }
    CHECK_ERROR(sca::transform(model, items, 1), "no component 1");
  };
  check(Full(items.topRows(2), Eigen::Vector3d(2, 0, 3)));
  check(sca::DiagonalMetric<double>(items.topRows(1)));
}

TEST_CASE("The classifier finds a class of one item, however far away the query is") {
  const sca::NoisyOr<Full> model({sca::Component(Full(Eigen::MatrixXd::Ones(1, 1)))});
  const Eigen::MatrixXd items{{0}, {0.1}, {0.2}, {1}};
  const Eigen::MatrixXd queries{{0.9}, {1000}, {-1000}};
  const sca::Labels labels(std::vector{5, 5, 5, 900});
  const auto predictions = sca::Classifier(model, items, labels).predict(queries);
  CHECK(predictions[0].label == "900");
  CHECK(predictions[1].label == "900");
  CHECK(predictions[2].label == "5");
  CHECK_ERROR(sca::Classifier(model, queries, labels), "4 labels for 3 items");
  CHECK_ERROR(sca::Classifier(model, items, labels, 0), "matches is 0");
  CHECK_ERROR(sca::Classifier(model, items, sca::Labels(std::vector<std::string>(4))), "none of");
}

TEST_CASE("Mining equals brute force, by plain distance and under a model") {
  Scene<Full> scene(true);
  std::vector<std::optional<int>> classes(70);
  for (int i = 0; i < 70; ++i) {
    if (i % 7 != 0) classes[i] = i % 3;
  }
  const auto nearest = [&] {
    sca::Pairs pairs;
    for (Index row = 0; row < 70; ++row) {
      if (!classes[row]) continue;
      for (const bool similar : {true, false}) {
        int wanted = similar ? 3 : 6;
        for (const Index other : scene.ranking(row)) {
          if (classes[other] && (classes[other] == classes[row]) == similar && wanted-- > 0) {
            pairs.add(row, other, similar);
          }
        }
      }
    }
    return pairs;
  };
  const sca::Labels labels(classes, sca::Neighbors{3, 6});
  const int threads = GENERATE(1, 2);
  CHECK(labels.mine(scene.items, scene.model, threads) == nearest());
  scene.literal = inputs::oracle_of(
      sca::NoisyOr<Full>({sca::Component(Full(Eigen::MatrixXd::Identity(5, 5)))}));
  CHECK(labels.mine(scene.items, threads) == nearest());
  CHECK(labels.mine(scene.items.array() + 4e6, threads) == nearest());
}

TEST_CASE("Signatures and shares agree with the oracle") {
  Scene<Full> scene(GENERATE(false, true));
  const sca::Pairs pairs = inputs::pairs(scene.random, 70, 100);
  const Eigen::MatrixXd signatures = sca::signatures(scene.model, scene.items, pairs);
  Eigen::VectorXd shares = Eigen::VectorXd::Zero(3);
  for (Index i = 0; i < pairs.size(); ++i) {
    const sca::Pair& pair = pairs[i];
    const auto opinions = oracle::opinions(scene.literal, scene.all, pair.first, pair.second);
    const auto why = scene.model.explain(scene.all.row(pair.first), scene.all.row(pair.second));
    for (Index k = 0; k < 3; ++k) {
      CHECK(inputs::gap(signatures(i, k), opinions[k].fires()) < 1e-9);
      if (pair.similar) shares[k] += why.components[k].share * pair.weight / pairs.weight(true);
    }
  }
  CHECK(inputs::largest_gap(sca::component_shares(scene.model, scene.items, pairs), shares) < 1e-9);
  CHECK_ERROR(sca::component_shares(scene.model, scene.items, {}), "at least one similar pair");
}

TEST_CASE("Mean signatures count only the pairs within a group") {
  const sca::Labels groups(std::vector<std::string>{"a", "a", "a", "b", "", ""});
  const std::vector<sca::Edge> pairs{{0, 1}, {2, 1}, {0, 3}, {4, 5}};
  const Eigen::MatrixXd signatures{{1, 0}, {0.5, 0.5}, {9, 9}, {9, 9}};
  CHECK(sca::mean_signatures(signatures, pairs, groups) == Eigen::MatrixXd{{0.75, 0.25}, {0, 0}});
  CHECK_ERROR(sca::mean_signatures(signatures.topRows(3), pairs, groups), "3 signatures for 4");
}

TEST_CASE("A feature's importance is its weight times its variance") {
  // The variances are 1, 10,000, 0 and 1, and M's diagonal is 25, 0.01, 49 and 0.
  const Eigen::MatrixXd items{{1, 100, 5, 1}, {-1, -100, 5, -1}};
  const sca::NoisyOr<Full> model(
      {sca::Component(Full(Eigen::MatrixXd{{3, 0.1, 7, 0}, {4, 0, 0, 0}}))});
  const auto features = sca::top_features(model, items, 4)[0];
  REQUIRE(features.size() == 2);
  CHECK(features[0].feature == 1);
  CHECK(features[1].feature == 0);
  CHECK(inputs::gap(features[0].importance, 0.8) < 1e-12);
  CHECK(inputs::gap(sca::top_features(model, items, 1)[0].back().importance, 0.8) < 1e-12);
  CHECK_ERROR(sca::top_features(model, items, 0), "count is 0");
}

}  // namespace retrieval_test
}  // namespace
