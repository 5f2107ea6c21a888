// Our side of benchmarks/speed. It reads a job's files from a folder, and prints the seconds that
// the job takes and a figure that shows what was computed.

#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>

#include "per_pair.hpp"
#include "sca/io/items.hpp"
#include "sca/io/labels.hpp"
#include "sca/io/model_file.hpp"
#include "sca/io/pairs.hpp"
#include "sca/sca.hpp"
#include "stopwatch.hpp"

namespace {

using sca::Index;
using Full = sca::FullMetric<float>;

struct Job {
  std::filesystem::path folder;
  int threads = 1;
  sca::io::ItemTable table = sca::io::read_items(folder / "items.npy");

  const sca::RowMatrix<double>& items() const { return std::get<0>(table.values); }
  sca::RowMatrix<double> matrix(const char* name) const {
    return std::get<0>(sca::io::read_items(folder / name).values);
  }
  sca::Pairs pairs(const char* name) const { return sca::io::read_pairs(folder / name, table); }

  /// With reliabilities of 0.9, and no gates or calibration.
  sca::Parameters parameters() const {
    const Index components = matrix("biases.npy").rows();
    return {matrix("factors.npy"),
            matrix("biases.npy"),
            Eigen::VectorXd::Constant(components, 0.9),
            Eigen::MatrixXd(0, table.cols()),
            {},
            {}};
  }
};

struct Result {
  double seconds;
  double figure;
};

/// The figure is the loss plus the gradient's length, so that both must agree with a peer's.
template <class Metric>
Result evaluate(const Job& job) {
  const Index features = job.table.cols();
  const sca::detail::Coordinates same(Eigen::VectorXd::Zero(features),
                                      Eigen::VectorXd::Ones(features));
  sca::detail::KernelLikelihood<Metric, sca::LogisticSimilarity<float>> likelihood(
      job.items(), same, job.pairs("pairs.csv"), job.threads);
  const sca::Parameters parameters = job.parameters();
  sca::Parameters gradient = parameters;
  double loss = 0;
  const double time = median_seconds([&] { loss = likelihood(parameters, gradient); });
  return {time, loss + gradient.factors.norm()};
}

Result evaluate_per_pair(const Job& job) {
  const sca::Pairs pairs = job.pairs("pairs.csv");
  const sca::Parameters parameters = job.parameters();
  Eigen::setNbThreads(job.threads);
  Eigen::MatrixXd gradient;
  double loss = 0;
  const double time =
      median_seconds([&] { loss = per_pair_loss(parameters, job.items(), pairs, gradient); });
  return {time, loss + gradient.norm()};
}

Result fit_labels(const Job& job, const sca::ModelOptions& options, sca::FitOptions fit,
                  std::optional<sca::Neighbors> neighbors) {
  const auto names = sca::io::read_labels(job.folder / "labels.npy", job.table);
  sca::SCAModel<Full> model(options);
  fit.threads = job.threads;
  const double time = seconds([&] { model.fit(job.items(), sca::Labels(names, neighbors), fit); });
  const auto truth = job.matrix("test_labels.npy");
  const auto predictions =
      sca::Classifier(model, job.items(), sca::Labels(names)).predict(job.matrix("test_items.npy"));
  double wrong = 0;
  for (Index i = 0; i < truth.rows(); ++i) wrong += std::stod(predictions[i].label) != truth(i);
  return {time, 100 * wrong / static_cast<double>(truth.rows())};
}

Result fit_labels_fixed(const Job& job) {
  return fit_labels(job, {.components = 8, .scaling = sca::Scaling::common},
                    {.holdout = sca::Holdout::none, .max_iterations = 12}, sca::Neighbors{5, 10});
}

Result fit_labels_default(const Job& job) { return fit_labels(job, {}, {}, {}); }

Result fit_pairs(const Job& job) {
  const sca::Pairs pairs = job.pairs("pairs.csv");
  const sca::Pairs test = job.pairs("test.csv");
  sca::SCAModel<Full> model({.components = 5});
  const double time = seconds([&] { model.fit(job.items(), pairs, {.threads = job.threads}); });
  return {time, 100 * (1 - sca::Evaluation(model.log_odds(job.items(), test), test).accuracy())};
}

/// Also writes the model and the hits. The time covers building the index too.
Result search(const Job& job) {
  const sca::SyntheticData data =
      sca::make_synthetic({.features = job.table.cols(), .components = 4});
  sca::SCAModel<Full> model({.components = 4, .rank = 16});
  model.fit(data.items, data.training);
  sca::io::save_model(job.folder / "model.json", model);
  const sca::RowMatrix<float> items = job.items().cast<float>();
  const sca::RowMatrix<float> queries = job.matrix("queries.npy").cast<float>();
  std::vector<std::vector<sca::Hit>> hits;
  const double time =
      seconds([&] { hits = sca::SearchIndex(model, items, job.threads).search(queries); });

  std::ofstream file(job.folder / "hits.txt");
  for (const auto& found : hits) {
    for (const sca::Hit& hit : found) file << hit.item << ' ';
    file << '\n';
  }
  return {time, 0};
}

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string, Result (*)(const Job&)> jobs{
      {"full", evaluate<Full>},
      {"diagonal", evaluate<sca::DiagonalMetric<float>>},
      {"per_pair", evaluate_per_pair},
      {"labels_fixed", fit_labels_fixed},
      {"labels_default", fit_labels_default},
      {"pairs", fit_pairs},
      {"search", search}};
  sca::detail::require(argc == 4 && jobs.contains(argv[1]), "usage: timings JOB FOLDER THREADS");
  const Result result = jobs.at(argv[1])({argv[2], std::stoi(argv[3])});
  std::cout << result.seconds << ' ' << result.figure << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
