// Learns from links alone why people know each other, and proposes the links that are missing.

#include <algorithm>
#include <iostream>
#include <sca/sca.hpp>

int main() {
  // People are linked if they live close (features 0 and 1) or have like tastes (2 and 3).
  // Features 4 to 7 are noise. A fifth of the links are hidden.
  sca::Random random(0);
  const Eigen::MatrixXd people = random.normal(400, 8);
  std::vector<sca::Edge> known;
  std::vector<sca::Edge> hidden;
  for (int i = 0; i < people.rows(); ++i) {
    for (int j = 0; j < i; ++j) {
      const Eigen::RowVectorXd gap = people.row(i) - people.row(j);
      if (std::min(gap.segment(0, 2).norm(), gap.segment(2, 2).norm()) > 0.25) continue;
      (random.uniform() < 0.2 ? hidden : known).push_back({i, j});
    }
  }

  const sca::Links links(known);
  sca::SCAModel model;
  std::cout << model.fit(people, links);

  const sca::LinkPredictor predictor(model, people, links);
  std::size_t found = 0;
  for (const sca::Edge& link : hidden) {
    const std::vector<sca::Hit> hits = predictor.suggest(link.first, 10);
    found += std::any_of(hits.begin(), hits.end(),
                         [&](const sca::Hit& hit) { return hit.item == link.second; });
  }
  std::cout << "Ten suggestions a person find " << found << " of the " << hidden.size()
            << " hidden links.\n";
  return 10 * found > 9 * hidden.size() ? 0 : 1;
}
