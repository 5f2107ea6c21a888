// Fits and scores.

#include <iostream>
#include <sca/sca.hpp>

int main() {
  const Eigen::MatrixXd items = Eigen::MatrixXd::Random(300, 6);
  sca::Pairs pairs;
  for (int i = 1; i < items.rows(); ++i) pairs.add(i - 1, i, items(i - 1, 0) * items(i, 0) > 0);
  sca::SCAModel model;
  model.fit(items, pairs);
  std::cout << model.similarity(items.row(0), items.row(7)) << '\n';
}
