// Loads a model of a known type, scores and searches.

#include <iostream>
#include <sca/io/model_file.hpp>
#include <sca/sca.hpp>

int main() {
  const auto model = sca::io::load_model<sca::SCAModel<>>("model.json").model;
  const Eigen::MatrixXd items = Eigen::MatrixXd::Random(300, model.features());
  std::cout << model.similarity(items.row(0), items.row(7)) << '\n';
  std::cout << sca::SearchIndex(model, items).neighbors({0}, {.top = 5})[0][0].item << '\n';
}
