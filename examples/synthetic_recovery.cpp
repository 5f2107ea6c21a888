// The paper's section 3.1 and Figure 2: label pairs by five hidden metrics, and learn them back.
// usage: synthetic_recovery [PICTURE.svg]

#include <fstream>
#include <iostream>
#include <sca/model.hpp>
#include <sca/tasks/synthetic.hpp>

#include "heat_maps.hpp"

int main(int argc, char** argv) {
  std::vector<HeatMaps> picture;
  for (const bool overlapping : {false, true}) {
    const sca::SyntheticData data = sca::make_synthetic({.overlapping = overlapping});
    sca::SCAModel<sca::FullMetric<float>> model({.components = 5});
    const sca::FitReport report = model.fit(data.items, data.training);
    const sca::Evaluation test(model.log_odds(data.items, data.test), data.test);

    const std::string kind = overlapping ? "Overlapping" : "Disjoint";
    HeatMaps truth{kind + " metrics: true", {}};
    HeatMaps found{kind + " metrics: recovered", {}};
    double worst = 1;
    for (const sca::Match& match : sca::match_components(data.truth, model)) {
      truth.matrices.push_back(data.truth.component(std::ssize(truth.matrices)).matrix());
      found.matrices.emplace_back(model.component(match.component).matrix().cast<double>());
      worst = std::min(worst, match.cosine);
    }
    print(std::cout, truth);
    print(std::cout, found);
    std::cout << report << "Test accuracy " << 100 * test.accuracy()
              << "%. The worst cosine between a true metric and its match is " << worst << ".\n\n";
    picture.insert(picture.end(), {truth, found});
  }

  const char* const path = argc > 1 ? argv[1] : "synthetic_recovery.svg";
  std::ofstream file(path);
  write_svg(file, picture);
  file.close();
  std::cout << (file ? "Wrote " : "Could not write ") << path << '\n';
  return file ? 0 : 1;
}
