// Times the other public features on one thread.

#include <iomanip>
#include <iostream>

#include "sca/sca.hpp"
#include "stopwatch.hpp"

namespace {

using sca::Index;
using Full = sca::FullMetric<float>;

template <class Work>
void row(const std::string& name, const Work& work) {
  std::cout << "| " << name << " | " << std::setprecision(3) << 1000 * median_seconds(work, 0.2)
            << " |" << std::endl;
}

/// Twenty iterations, with nothing to choose.
template <class Metric>
void fit(const std::string& name, const sca::ItemView& items, const sca::Pairs& pairs,
         int components, std::optional<int> rank) {
  sca::SCAModel<Metric> model({.components = components, .rank = rank, .gates = false});
  int evaluations = 0;
  const double time = seconds([&] {
    evaluations =
        model.fit(items, pairs, {.threads = 1, .holdout = sca::Holdout::none, .max_iterations = 20})
            .evaluations;
  });
  std::cout << "| Fit, for each evaluation: " << name << " | " << 1000 * time / evaluations
            << " |\n"
            << std::flush;
}

void time_features(Index count) {
  const auto data = sca::make_synthetic(
      {.items = count, .features = 48, .components = 4, .pairs = 100 * count, .seed = 7});
  const Eigen::MatrixXd& items = data.items;
  const sca::Pairs& pairs = data.training;
  std::cout << "\n| " << count << " items, " << pairs.size() << " pairs | ms |\n|---|---:|\n"
            << std::setprecision(3);
  fit<Full>("K = 8, rank 16", items, pairs, 8, 16);
  fit<sca::FullMetric<double>>("the same in double", items, pairs, 8, 16);
  fit<Full>("K = 8, rank 3", items, pairs, 8, 3);
  fit<Full>("K = 8, rank 17", items, pairs, 8, 17);
  fit<Full>("K = 1, rank 16", items, pairs, 1, 16);
  fit<Full>("K = 32, rank 16", items, pairs, 32, 16);
  fit<sca::DiagonalMetric<float>>("K = 8, diagonal", items, pairs, 8, {});

  sca::Random random(7);
  std::vector<Eigen::Triplet<double>> cells;
  cells.reserve(48 * count);
  for (Index i = 0; i < 48 * count; ++i) cells.emplace_back(i / 48, random.below(5000), 1.0);
  sca::SparseRows<double> words(count, 5000);
  words.setFromTriplets(cells.begin(), cells.end());
  fit<Full>("K = 8, rank 16, 48 of 5,000 columns", words, pairs, 8, 16);
  fit<sca::DiagonalMetric<float>>("K = 8, diagonal, 48 of 5,000 columns", words, pairs, 8, {});

  sca::SCAModel<Full> model;
  std::cout << "| Fit with every default | "
            << std::lround(1000 * model.fit(items, pairs, {.threads = 1}).seconds) << " |\n";
  Eigen::VectorXf scores;
  row("Score the pairs", [&] { scores = model.log_odds(items, pairs, 1); });
  row("Score 1,000 pairs one at a time", [&] {
    for (Index i = 0; i < 1000; ++i)
      scores[i] = model.log_odds(items.row(pairs[i].first), items.row(pairs[i].second));
  });
  row("Evaluate, with AUC", [&] { sca::Evaluation(scores, pairs).auc(); });
  row("Signatures", [&] { sca::signatures(model, items, pairs, 1); });
  row("Split by item", [&] { sca::split_by_item(pairs, 0.2); });

  std::vector<Index> classes(count);
  for (Index& label : classes) label = random.below(10);
  const sca::Labels labels(classes);
  row("Sample as many pairs from labels", [&] { labels.tags().sample(pairs.size()); });
  row("Mine pairs from labels", [&] { labels.mine(items, 1); });
  row("Classify 200 queries",
      [&] { sca::Classifier(model, items, labels, 5, 1).predict(items.topRows(200)); });
  const sca::SearchIndex index(model, items, 1);
  row("Search for one query", [&] { index.search(items.topRows(1)); });
}

}  // namespace

int main() {
  time_features(300);
  time_features(20000);
}
