#pragma once

#include <sys/resource.h>

#include <cstdio>
#include <string>

#include "relational_protocols.hpp"

// Time and memory.
namespace protocols {

/// Three iterations at rank 16 on a square matrix with ones at random.
inline void print_large(Index side, Index ones, Loss loss, Method method) {
  Data data;
  data.add_relation("link", {"row", "column"}, {loss, Unlisted::zero});
  sca::Random random(0);
  for (Index k = 0; k < ones; ++k) {
    data.add("link", {std::to_string(k % side), std::to_string(random.below(side))});
  }
  constexpr int iterations = 3;
  const FitReport report =
      Model({.rank = 16, .method = method})
          .fit(data, {.threads = 1, .holdout = false, .max_iterations = iterations});
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("| %td | %td | %s | %s | %.1f | %.2f |\n", side, ones,
              std::string(loss_names[static_cast<int>(loss)]).c_str(),
              std::string(method_names[static_cast<int>(method)]).c_str(), report.seconds,
              static_cast<double>(usage.ru_maxrss) * 1024 / 1e9);
}

}  // namespace protocols
