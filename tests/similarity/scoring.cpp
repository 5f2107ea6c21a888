#include <array>
#include <limits>
#include <thread>

#include "catch.hpp"
#include "similarity/models.hpp"

namespace {

using inputs::gap;
using inputs::largest_gap;
using sca::Index;

/// The largest gap between any interface and the oracle, over all pairs of `items`. The oracle is
/// given `transformed`.
template <class Metric>
double scoring_gap(const oracle::Model& truth, const Eigen::MatrixXd& items,
                   const Eigen::MatrixXd& transformed, const sca::Encoder& tfidf) {
  const auto model = inputs::noisy_or<Metric>(truth, tfidf);
  const std::vector<sca::Edge> edges = inputs::all_edges(items.rows());
  const auto list = model.log_odds(items, edges);
  const auto probabilities = model.similarity(items, edges);
  const auto matrix = model.log_odds_matrix(items, items);
  const auto probability_matrix = model.similarity_matrix(items, items);
  const auto last_row =
      model.log_odds_matrix(sca::ItemView(items).select({items.rows() - 1}), items);
  double worst = 0;
  for (Index at = 0; at < std::ssize(edges); ++at) {
    const auto [i, j] = edges[at];
    const oracle::Real score = oracle::log_odds(truth, transformed, i, j);
    const oracle::Real probability = 1 / (1 + std::exp(-score));
    const sca::Explanation explanation = model.explain(items.row(i), items.row(j));
    worst = std::max({worst, gap(list[at], score), gap(matrix(i, j), score),
                      gap(model.log_odds(items.row(i), items.row(j)), score),
                      gap(explanation.log_odds, score), gap(probabilities[at], probability),
                      gap(probability_matrix(i, j), probability),
                      gap(model.similarity(items.row(i), items.row(j)), probability),
                      gap(explanation.probability, probability),
                      i == items.rows() - 1 ? gap(last_row(0, j), score) : 0});
  }
  return worst;
}

void check_scoring(const oracle::Model& truth, const Eigen::MatrixXd& items,
                   const Eigen::MatrixXd& transformed, const sca::Encoder& tfidf = {}) {
  CAPTURE(truth.diagonal);
  const auto in_double = truth.diagonal ? &scoring_gap<sca::DiagonalMetric<double>>
                                        : &scoring_gap<sca::FullMetric<double>>;
  const auto in_float = truth.diagonal ? &scoring_gap<sca::DiagonalMetric<float>>
                                       : &scoring_gap<sca::FullMetric<float>>;
  CHECK(in_double(truth, items, transformed, tfidf) < 1e-9);
  CHECK(in_float(truth, items, transformed, tfidf) < 2e-4);
}

/// The largest gap between explain() and a sum over all states.
template <class Metric>
double explanation_gap(const oracle::Model& truth, const Eigen::MatrixXd& items) {
  const auto model = inputs::noisy_or<Metric>(truth);
  double worst = 0;
  for (const auto [i, j] : inputs::all_edges(items.rows())) {
    const std::vector<oracle::Opinion> opinions = oracle::opinions(truth, items, i, j);
    const oracle::Posterior similar = oracle::enumerate(opinions, true);
    const oracle::Posterior dissimilar = oracle::enumerate(opinions, false);
    const sca::Explanation explanation = model.explain(items.row(i), items.row(j));
    worst = std::max(worst,
                     gap(explanation.log_odds, std::log(similar.evidence / dissimilar.evidence)));
    oracle::Real fires = 0;
    for (const oracle::Opinion& opinion : opinions) fires += opinion.fires();
    for (std::size_t k = 0; k < opinions.size(); ++k) {
      const sca::ComponentExplanation& part = explanation.components.at(k);
      worst = std::max({worst, gap(part.distance, opinions[k].distance),
                        gap(part.probability, opinions[k].probability),
                        gap(part.first_gate, opinions[k].first_gate),
                        gap(part.second_gate, opinions[k].second_gate),
                        gap(part.share, opinions[k].fires() / fires),
                        gap(part.posterior_if_similar, similar.on[k]),
                        gap(part.posterior_if_dissimilar, dissimilar.on[k])});
    }
  }
  return worst;
}

}  // namespace

TEST_CASE("Inference and both posteriors agree with enumeration") {
  sca::Random random(10);
  for (const Index components : {1, 2, 6, 7}) {
    for (const double spread : {0.3, 1.0, 5.0}) {
      for (const bool gated : {false, true}) {
        CAPTURE(components, spread, gated);
        oracle::Model truth = inputs::model(random, {components, 4, 5, gated}, false);
        truth.parameters.reliabilities[0] = 1;
        const Eigen::MatrixXd items = inputs::matrix(random, 5, 5, spread);
        CHECK(explanation_gap<sca::FullMetric<double>>(truth, items) < 1e-9);
        CHECK(explanation_gap<sca::FullMetric<float>>(truth, items) < 2e-4);
      }
    }
  }
}

TEST_CASE("Every interface agrees with the oracle on models of every shape") {
  sca::Random random(11);
  for (const inputs::Shape& shape : {inputs::Shape{1, 1, 1},
                                     {3, 5, 7, true, true},
                                     {2, 17, 19, false, true},
                                     {1, 131, 3},
                                     {17, 3, 6, true},
                                     {sca::max_components, 2, 4},
                                     {3, 3, 40, false, false, 0.15},
                                     {18, 2, 30, true, true, 0.15}}) {
    CAPTURE(shape.components, shape.rank, shape.features);
    const Eigen::MatrixXd items = inputs::matrix(random, 19, shape.features, 1, shape.density);
    for (const bool diagonal : {false, true}) {
      check_scoring(inputs::model(random, shape, diagonal), items, items);
    }
  }
}

TEST_CASE("Scores agree with the oracle from a distance of 0 to 1e4, at any bias") {
  const double farthest = std::numeric_limits<oracle::Real>::max_exponent10 > 4900 ? 1e4 : 600;
  const std::array distances{0.0,  1e-12, 1e-7, 1e-4, 0.02, 0.04, 1.0,     15.0,
                             17.0, 37.0,  60.0, 90.0, 110., 500., farthest};
  sca::Random random(12);
  for (const double bias : {-sca::bias_limit, -3.0, 0.0, 8.0, sca::bias_limit}) {
    for (const double distance : distances) {
      CAPTURE(bias, distance);
      Eigen::MatrixXd items = Eigen::MatrixXd::Zero(2, 1);
      items(1, 0) = std::sqrt(distance);
      oracle::Model truth = inputs::model(random, {7, 1, 1}, false);
      for (Index k = 0; k < 7; ++k) {
        truth.parameters.factors(k, 0) = 1 + 0.001 * static_cast<double>(k);
        truth.parameters.biases[k] = k % 2 == 0 ? bias : bias / 2;
        truth.parameters.reliabilities[k] = 1;
      }
      check_scoring(truth, items, items);
      truth.diagonal = true;
      check_scoring(truth, items, items);
    }
  }
}

TEST_CASE("Scores lose nothing to a column's unit or offset") {
  sca::Random random(13);
  for (const double density : {1.0, 0.2}) {
    for (const bool diagonal : {false, true}) {
      CAPTURE(density);
      oracle::Model truth = inputs::model(random, {3, 3, 12, true, false, density}, diagonal);
      Eigen::MatrixXd items = inputs::matrix(random, 15, 12, 1, density);
      sca::Parameters& parameters = truth.parameters;
      for (const auto& [column, unit] : {std::pair{0, 1e6}, {1, 1e-6}}) {
        items.col(column) *= unit;
        parameters.factors.col(column) *= 1 / unit;
        parameters.gate_weights.col(column) *= 1 / unit;
      }
      for (Index row = 0; row < 15; ++row) items(row, 2) += 4e6;
      for (Index k = 0; k < 3; ++k)
        parameters.gate_offsets[k] -= 4e6 * parameters.gate_weights(k, 2);
      check_scoring(truth, items, items);
    }
  }
}

TEST_CASE("A large value that two sparse rows share does not drown their distance") {
  sca::Random random(14);
  oracle::Model truth = inputs::model(random, {2, 1, 30, false, false, 0.1}, true);
  truth.parameters.factors(0, 4) = truth.parameters.factors(1, 4) = 0.9;
  Eigen::MatrixXd items = inputs::matrix(random, 12, 30, 1, 0.1);
  for (Index row = 0; row < 12; row += 3) items(row, 4) = 2000;
  const std::vector<sca::Edge> edges{{0, 3}, {0, 0}, {0, 6}, {9, 3}, {1, 2}};
  const auto scores = inputs::noisy_or<sca::DiagonalMetric<float>>(truth).log_odds(items, edges);
  for (Index i = 0; i < scores.size(); ++i) {
    CHECK(gap(scores[i], oracle::log_odds(truth, items, edges[i].first, edges[i].second)) < 1e-5);
  }
}

TEST_CASE("A model applies its encoder through every interface") {
  sca::Random random(15);
  Eigen::MatrixXd counts = inputs::matrix(random, 12, 25, 3, 0.2);
  for (Index i = 0; i < counts.size(); ++i) counts(i) = i % 12 == 5 ? 0 : std::abs(counts(i));
  const sca::Encoder tfidf(GENERATE(sca::Encoder::Kind::tfidf, sca::Encoder::Kind::cosine),
                           random.normal(25, 1));
  Eigen::MatrixXd transformed = Eigen::MatrixXd::Zero(12, 25);
  sca::detail::for_each_row(tfidf(counts), [&](Index row, const sca::ItemView::Row& cells) {
    for (const auto& cell : cells) transformed(row, cell.column) = cell.value;
  });
  for (const bool diagonal : {false, true}) {
    const oracle::Model truth = inputs::model(random, {3, 4, 25, true, true, 0.04}, diagonal);
    check_scoring(truth, counts, transformed, tfidf);
  }
}

TEST_CASE("A model whose metrics are zero scores every pair alike") {
  sca::Random random(16);
  const Eigen::MatrixXd items = inputs::matrix(random, 3, 5);
  for (const bool diagonal : {false, true}) {
    oracle::Model truth = inputs::model(random, {}, diagonal);
    truth.parameters.factors.setZero();
    check_scoring(truth, items, items);
  }
}

TEST_CASE("Items may be any kind of Eigen vector or matrix") {
  sca::Random random(17);
  const oracle::Model truth = inputs::model(random, {2, 3, 9, true}, false);
  const auto model = inputs::noisy_or<sca::FullMetric<double>>(truth);
  const Eigen::MatrixXd items = inputs::matrix(random, 4, 9, 1, 0.5);
  const sca::RowMatrix<double> by_rows = items;
  const sca::SparseRows<double> sparse_rows = items.sparseView();
  const Eigen::SparseMatrix<double> sparse_columns = sparse_rows;
  const Eigen::Map<const Eigen::VectorXd> column(&by_rows(1, 0), 9);
  const oracle::Real expected = oracle::log_odds(truth, items, 1, 3);
  CHECK(gap(model.log_odds(column, by_rows.row(3).cast<float>()), expected) < 1e-5);
  CHECK(gap(model.log_odds(sparse_rows.row(1), sparse_rows.row(3)), expected) < 1e-12);
  CHECK(gap(model.log_odds(items.row(1), sparse_columns.row(3)), expected) < 1e-12);

  const auto dense = model.log_odds_matrix(items, items);
  CHECK(largest_gap(model.log_odds_matrix(by_rows, sparse_rows), dense) == 0);
  CHECK(largest_gap(model.log_odds_matrix(sparse_columns, by_rows), dense) == 0);
  const std::vector<std::pair<std::size_t, std::size_t>> listed{{1, 3}};
  CHECK(gap(model.log_odds(sparse_columns, listed)[0], expected) < 1e-12);
}

TEST_CASE("Dense queries meet sparse items, and sparse queries dense items") {
  sca::Random random(18);
  const oracle::Model truth = inputs::model(random, {3, 1, 20}, true);
  const auto model = inputs::noisy_or<sca::DiagonalMetric<double>>(truth);
  Eigen::MatrixXd items = inputs::matrix(random, 8, 20, 1, 0.1);
  for (Index i = 0; i < items.size(); i += 2) items(i) = random.normal();
  const sca::ItemView dense = sca::ItemView(items).select({0, 2, 4, 6});
  const sca::ItemView sparse = sca::ItemView(items).select({1, 3, 5, 7});
  const auto forward = model.log_odds_matrix(dense, sparse);
  const auto backward = model.log_odds_matrix(sparse, dense);
  for (const auto [i, j] : inputs::all_edges(4)) {
    const oracle::Real expected = oracle::log_odds(truth, items, 2 * i, 2 * j + 1);
    CHECK(std::max(gap(forward(i, j), expected), gap(backward(j, i), expected)) < 1e-12);
  }
}

TEST_CASE("Scoring copes with 65,000 items, and with a million sparse columns") {
  sca::Random random(19);
  const oracle::Model truth = inputs::model(random, {2, 2, 2}, false);
  const Eigen::MatrixXd items = inputs::matrix(random, 65'000, 2);
  const sca::Pairs pairs = inputs::pairs(random, 65'000, 5000);
  const auto scores = inputs::noisy_or<sca::FullMetric<double>>(truth).log_odds(items, pairs);
  double worst = 0;
  for (Index i = 0; i < pairs.size(); ++i) {
    const oracle::Real expected = oracle::log_odds(truth, items, pairs[i].first, pairs[i].second);
    worst = std::max(worst, gap(scores[i], expected));
  }
  CHECK(worst < 1e-9);

  using Metric = sca::DiagonalMetric<float>;
  constexpr Index width = 1'000'000;
  const sca::NoisyOr<Metric> wide({sca::Component(Metric(Eigen::MatrixXf::Ones(1, width)))});
  sca::SparseRows<double> sparse(100'000, width);
  sparse.insert(99'999, width - 1) = 2;
  const std::vector<sca::Edge> with_empty_row{{0, 99'999}};
  CHECK(gap(wide.similarity(sparse, with_empty_row)[0], 2 / (std::exp(4.0) + 1)) < 1e-6);
}

TEST_CASE("Scores have the same bits on any number of threads, and under many readers") {
  sca::Random random(20);
  const auto model =
      inputs::noisy_or<sca::FullMetric<float>>(inputs::model(random, {3, 5, 8, true, true}, false));
  const Eigen::MatrixXd items = inputs::matrix(random, 2100, 8);
  const sca::ItemView queries = sca::ItemView(items).select({5, 6, 2099});
  const sca::Pairs pairs = inputs::pairs(random, 2100, 5000);
  const auto list = model.log_odds(items, pairs, 1);
  const auto matrix = model.log_odds_matrix(queries, items, 1);
  const float single = model.log_odds(items.row(6), items.row(2090));
  CHECK(gap(matrix(1, 2090), single) < 1e-5);

  std::array<double, 4> gaps{1, 1, 1, 1};
  std::vector<std::thread> readers;
  readers.reserve(gaps.size());
  for (double& found : gaps) {
    readers.emplace_back([&, result = &found] {
      *result = std::max({largest_gap(model.log_odds(items, pairs, 2), list),
                          largest_gap(model.log_odds_matrix(queries, items, 2), matrix),
                          gap(model.log_odds(items.row(6), items.row(2090)), single)});
    });
  }
  for (std::thread& reader : readers) reader.join();
  for (const double found : gaps) CHECK(found == 0);
}

TEST_CASE("Scoring names what is wrong with its input") {
  sca::Random random(21);
  const auto model = inputs::noisy_or<sca::FullMetric<float>>(inputs::model(random, {}, false));
  const Eigen::MatrixXd narrow = inputs::matrix(random, 3, 4);
  Eigen::MatrixXd values = inputs::matrix(random, 3, 5);
  const Eigen::MatrixXd& items = values;
  using Edges = std::vector<sca::Edge>;
  CHECK(model.log_odds(items, Edges{}).size() == 0);
  CHECK_ERROR(model.log_odds(items, Edges{{0, 1}, {0, 3}}), "pair 1 names rows 0 and 3");
  CHECK_ERROR(model.log_odds(items, Edges{{-1, 2}}), "pair 0 names rows -1 and 2");
  CHECK_ERROR(model.log_odds(narrow, Edges{}), "4 features, but the model takes 5");
  CHECK_ERROR(model.log_odds_matrix(narrow, items), "4 features, but the model takes 5");
  CHECK_ERROR(model.log_odds(items.row(0), narrow.row(0)), "1 x 4");
  CHECK_ERROR(model.component(3), "no component 3");

  values(1, 2) = 1e30;
  CHECK_ERROR(model.log_odds(items.row(0), items.row(1)), "overflows");
  CHECK_ERROR(model.log_odds(items, Edges{{0, 1}}), "row 1, column 2");
  values(1, 2) = std::nan("");
  CHECK_ERROR(model.log_odds(items.row(0), items.row(1)), "row 1, column 2");
  CHECK_ERROR(model.log_odds(items, Edges{{0, 1}}), "row 1, column 2");

  const sca::NoisyOr<sca::FullMetric<float>> unfitted;
  CHECK_ERROR(unfitted.log_odds(items.row(0), items.row(0)), "call fit");
  CHECK_ERROR(unfitted.log_odds(items, Edges{}), "call fit");
}
