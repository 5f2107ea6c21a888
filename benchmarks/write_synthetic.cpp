// Writes the paper's synthetic problem as CSV files without headers, for benchmarks/reproduce:
// items, training, validation and test pairs, and the true metrics stacked one above the other.

#include <exception>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <string_view>

#include "sca/tasks/synthetic.hpp"

namespace {

std::ofstream create(const std::filesystem::path& path) {
  std::ofstream file(path);
  sca::detail::require(file.is_open(), "cannot create ", path.string());
  file.exceptions(std::ios::failbit | std::ios::badbit);
  return file;
}

void write(const std::filesystem::path& path, const Eigen::MatrixXd& matrix) {
  create(path) << matrix.format({17, Eigen::DontAlignCols, ","}) << '\n' << std::flush;
}

void write(const std::filesystem::path& path, const sca::Pairs& pairs) {
  std::ofstream file = create(path);
  for (const sca::Pair& pair : pairs) {
    file << pair.first << ',' << pair.second << ',' << pair.similar << '\n';
  }
  file.close();
}

Eigen::MatrixXd stacked_metrics(const sca::SyntheticData& data) {
  const sca::Index features = data.items.cols();
  const sca::Index count = std::ssize(data.truth.components());
  Eigen::MatrixXd stack(count * features, features);
  for (sca::Index k = 0; k < count; ++k) {
    stack.middleRows(k * features, features) = data.truth.component(k).matrix();
  }
  return stack;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view layout = argc == 4 ? argv[3] : "";
  if (layout != "disjoint" && layout != "overlapping") {
    std::cerr << "usage: write_synthetic FOLDER SEED disjoint|overlapping\n";
    return 2;
  }
  const std::filesystem::path folder = argv[1];
  const sca::SyntheticData data =
      sca::make_synthetic({.overlapping = layout == "overlapping", .seed = std::stoull(argv[2])});
  write(folder / "items.csv", data.items);
  write(folder / "metrics.csv", stacked_metrics(data));
  write(folder / "training.csv", data.training);
  write(folder / "validation.csv", data.validation);
  write(folder / "test.csv", data.test);
} catch (const std::exception& error) {
  std::cerr << "write_synthetic: " << error.what() << '\n';
  return 1;
}
