// The paper's section 3.2: classify handwritten digits, from 4,200 labelled images at PCA 25.
// usage: digits FOLDER, where FOLDER holds MNIST's t10k-images and t10k-labels, gzipped or not

#include <filesystem>
#include <iostream>
#include <sca/io/items.hpp>
#include <sca/io/labels.hpp>
#include <sca/sca.hpp>

namespace {

std::filesystem::path find(const std::filesystem::path& folder, const std::string& name) {
  return exists(folder / name) ? folder / name : folder / (name + ".gz");
}

void run(const std::filesystem::path& folder) {
  const auto table = sca::io::read_items(find(folder, "t10k-images-idx3-ubyte"));
  const auto digits = sca::io::read_labels(find(folder, "t10k-labels-idx1-ubyte"), table);
  if (table.rows() < 8000) throw sca::Error("the paper's protocol needs 8,000 images");
  const sca::ItemView images(std::get<sca::RowMatrix<double>>(table.values));

  // The 1,800 in between are the paper's development set. Our fit holds out its own.
  const std::vector<sca::Index> order = sca::Random(0).permutation(table.rows());
  const std::vector<sca::Index> training_rows(order.begin(), order.begin() + 4200);
  const std::vector<sca::Index> test_rows(order.begin() + 6000, order.begin() + 8000);
  const sca::Pca pca(images.select(training_rows), 25);
  const Eigen::MatrixXd training = pca.transform(images.select(training_rows));
  const Eigen::MatrixXd test = pca.transform(images.select(test_rows));
  std::vector<std::string> known(training_rows.size());
  for (std::size_t i = 0; i < known.size(); ++i) known[i] = digits[training_rows[i]];
  const sca::Labels labels(known);

  const auto error = [&](const auto& model) {
    const auto predictions = sca::Classifier(model, training, labels).predict(test);
    double wrong = 0;
    for (std::size_t i = 0; i < test_rows.size(); ++i) {
      wrong += predictions[i].label != digits[test_rows[i]];
    }
    return 100 * wrong / static_cast<double>(test_rows.size());
  };

  const auto show = [](const sca::Progress& progress) {
    std::cerr << '\r' << static_cast<int>(100 * progress.fraction) << "% ";
    return true;
  };
  using Metric = sca::FullMetric<float>;
  sca::SCAModel<Metric> model;
  const sca::FitReport report = model.fit(training, labels, {.progress = show});
  std::cerr << '\r' << report;

  // Euclidean distance under the same rule, at the scale that suits it best on these very digits.
  double euclidean = 100;
  const auto unit = static_cast<float>(std::sqrt(4200.0) / training.norm());
  for (const float scale : {1.F, 2.F, 3.F, 4.F, 6.F}) {
    const Metric plain(Eigen::MatrixXf::Identity(25, 25) * scale * unit);
    euclidean = std::min(euclidean, error(sca::NoisyOr<Metric>({sca::Component(plain)})));
  }
  std::cout << "Test error: SCA " << error(model) << "%, Euclidean " << euclidean << "%\n";
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw sca::Error("usage: digits FOLDER, with MNIST's t10k IDX files in FOLDER");
    run(argv[1]);
  } catch (const sca::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
