// The paper's Figure 1, learned. A centaur is like a man above and like a horse below, yet a man
// is not like a horse. Two components find those two respects from labelled pairs alone.

#include <iostream>
#include <sca/sca.hpp>

int main() {
  // Each creature has two features for its upper half, and two for its lower half.
  constexpr int kinds = 4;
  const Eigen::Matrix<double, kinds, 2> shapes{{1, 1}, {-1, 1}, {1, -1}, {-1, -1}};
  const auto creature = [&](int upper, int lower) {
    return Eigen::RowVector4d(shapes(upper, 0), shapes(upper, 1), shapes(lower, 0),
                              shapes(lower, 1));
  };

  // Two creatures are similar if either half is of the same kind.
  sca::Random random(1);
  Eigen::MatrixXd items = 0.1 * random.normal(96, 4);
  sca::Pairs pairs;
  for (int i = 0; i < items.rows(); ++i) {
    items.row(i) += creature(i % kinds, i / kinds % kinds);
    for (int j = 0; j < i; ++j) {
      pairs.add(i, j, i % kinds == j % kinds || i / kinds % kinds == j / kinds % kinds);
    }
  }

  sca::SCAModel<sca::DiagonalMetric<double>> model({.components = 2});
  std::cout << model.fit(items, pairs) << '\n' << std::fixed;
  std::cout.precision(2);
  for (int k = 0; k < 2; ++k) {
    std::cout << "Component " << k << " weighs the features "
              << model.component(k).matrix().diagonal().transpose() << '\n';
  }

  const auto compare = [&](const char* names, const auto& u, const auto& v) {
    const sca::Explanation why = model.explain(u, v);
    std::cout << names << ": " << why.probability << " (component 0 says "
              << why.components[0].probability << ", component 1 says "
              << why.components[1].probability << ")\n";
    return why.probability > 0.5;
  };
  const Eigen::RowVector4d man = creature(0, 0);
  const Eigen::RowVector4d horse = creature(1, 1);
  const Eigen::RowVector4d centaur = creature(0, 1);
  const bool learned = compare("centaur and man  ", centaur, man) &&
                       compare("centaur and horse", centaur, horse) &&
                       !compare("man and horse    ", man, horse);
  return learned ? 0 : 1;
}
