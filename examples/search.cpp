// Finds the items most like one item: overall, and then in each respect that the model learned.

#include <iostream>
#include <sca/sca.hpp>

int main() {
  const sca::SyntheticData data = sca::make_synthetic({.features = 12, .components = 3});
  sca::SCAModel model;
  std::cout << model.fit(data.items, data.training);

  const sca::SearchIndex index(model, data.items);
  const auto show = [&](const sca::SearchOptions& options) {
    const auto hits = index.neighbors({0}, options);
    for (const sca::Hit& hit : hits[0]) {
      std::cout << "  item " << hit.item << ", log-odds " << hit.log_odds << ", by component "
                << hit.component << '\n';
    }
  };
  std::cout << "\nMost like item 0:\n";
  show({.top = 5});

  const auto features = sca::top_features(model, data.items, 3);
  for (sca::Index k = 0; k < std::ssize(features); ++k) {
    std::cout << "In respect " << k << ", mostly features";
    for (const sca::FeatureImportance& top : features[k]) std::cout << ' ' << top.feature;
    std::cout << ":\n";
    show({.top = 2, .component = k});
  }
}
