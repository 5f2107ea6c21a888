// Our side of the evaluations in benchmarks/speed, which the Python package does not offer. It
// reads a job's files from a folder, and prints the seconds that the job takes and a figure that
// shows what was computed.

#include <filesystem>
#include <iostream>
#include <map>

#include "per_pair.hpp"
#include "sca/io/items.hpp"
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

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string, Result (*)(const Job&)> jobs{
      {"full", evaluate<Full>},
      {"diagonal", evaluate<sca::DiagonalMetric<float>>},
      {"per_pair", evaluate_per_pair}};
  sca::detail::require(argc == 4 && jobs.contains(argv[1]), "usage: timings JOB FOLDER THREADS");
  const Result result = jobs.at(argv[1])({argv[2], std::stoi(argv[3])});
  std::cout << result.seconds << ' ' << result.figure << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
