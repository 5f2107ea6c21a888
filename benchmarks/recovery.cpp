// How reliably the default recovers the synthetic metrics at K = 5, over 20 seeds.

#include <algorithm>
#include <iostream>

#include "sca/model.hpp"
#include "sca/tasks/synthetic.hpp"

int main() {
  std::cout << "| Metrics | Seeds at 98.5% and cosine 0.99 | Least accuracy | Least cosine "
               "| Median evaluations |\n|---|---|---|---|---|\n";
  for (const bool overlapping : {false, true}) {
    int recovered = 0;
    double least_accuracy = 1;
    double least_cosine = 1;
    std::vector<int> evaluations;
    for (std::uint64_t seed = 2027; seed < 2047; ++seed) {
      const auto data = sca::make_synthetic({.overlapping = overlapping, .seed = seed});
      sca::SCAModel model({.components = 5});
      evaluations.push_back(model.fit(data.items, data.training, {.threads = 1}).evaluations);
      const double accuracy =
          sca::Evaluation(model.log_odds(data.items, data.test), data.test).accuracy();
      double cosine = 1;
      for (const sca::Match& match : sca::match_components(data.truth, model))
        cosine = std::min(cosine, match.cosine);
      recovered += accuracy >= 0.985 && cosine >= 0.99;
      least_accuracy = std::min(least_accuracy, accuracy);
      least_cosine = std::min(least_cosine, cosine);
    }
    std::sort(evaluations.begin(), evaluations.end());
    std::cout << "| " << (overlapping ? "Overlapping" : "Disjoint") << " | " << recovered
              << " of 20 | " << 100 * least_accuracy << " | " << least_cosine << " | "
              << (evaluations[9] + evaluations[10]) / 2.0 << " |\n";
  }
}
