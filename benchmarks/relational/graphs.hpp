#pragma once

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <iostream>

#include "relational_protocols.hpp"

// Accuracy on knowledge graphs.
namespace protocols {

inline void print_folds(const Path& folder, const char* name, const ModelOptions& options,
                        Loss loss, bool masked) {
  const Folds folds(folder);
  std::vector<double> areas;
  double sum = 0, seconds = 0;
  for (int fold = 0; fold < Folds::count; ++fold) {
    Model model(options);
    seconds += model.fit(folds.training(fold, loss, masked), {.threads = 1}).seconds;
    const sca::Evaluation test = folds.test(fold, model, !masked);
    sum += areas.emplace_back(masked ? test.average_precision() : trapezoid_area(test));
  }
  std::printf("| %s | %s | %.4f | %.3f to %.3f | %.1f |\n", folder.filename().c_str(), name,
              sum / Folds::count, std::ranges::min(areas), std::ranges::max(areas),
              seconds / Folds::count);
}

inline void print_ranks(const Path& folder) {
  const StandardSplit split(folder);
  Model model;
  const std::clock_t start = std::clock();
  std::cerr << model.fit(split.train, {.threads = 1});
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  const Ranks ranks = split.rank(model);
  std::printf("| %s | %.3f | %.3f | %.3f | %.3f | %.0f |\n", folder.filename().c_str(),
              ranks.mean_reciprocal(), ranks.hits(1), ranks.hits(10),
              split.among_hardest_rivals(model).calibration_error(), seconds);
}

}  // namespace protocols
