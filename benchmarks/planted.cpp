// Whether the default finds planted respects, as the mean of five draws.

#include "model/planted.hpp"

#include <format>
#include <iostream>

int main() {
  using problems::Planted;
  constexpr int draws = 5;
  std::cout << "| Respects × columns | Spare columns | Items | Pairs | Flipped | Accuracy, % "
               "| Draws with exactly the respects | Seconds |\n|---|---|---|---|---|---|---|---|\n";
  for (const Planted::Design& design : {Planted::Design{12, 3, 0, 1000, 100000},
                                        {20, 2, 0, 1000, 100000},
                                        {5, 3, 100, 1000, 20000},
                                        {5, 3, 0, 500, 2000},
                                        {5, 3, 15, 500, 20000, 0.1},
                                        {5, 3, 0, 1000, 100000, 0, true}}) {
    double accuracy = 0;
    double seconds = 0;
    int found = 0;
    for (std::uint64_t seed = 2027; seed < 2027 + draws; ++seed) {
      const Planted planted(design, seed);
      sca::SCAModel model;
      seconds += model.fit(planted.training.items, planted.training.pairs, {.threads = 1}).seconds;
      accuracy += planted.accuracy(model);
      found += planted.is_found_by(model);
    }
    std::cout << std::format("| {} × {}{} | {} | {} | {} | {:.0f}% | {:.1f} | {} | {:.1f} |\n",
                             design.respects, design.columns, design.rotated ? ", rotated" : "",
                             design.spare, design.items, design.pairs, 100 * design.flipped,
                             100 * accuracy / draws, design.rotated ? "" : std::to_string(found),
                             seconds / draws)
              << std::flush;
  }
}
