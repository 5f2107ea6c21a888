#pragma once

#include <sys/resource.h>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <iostream>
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

/// Does what peers/ asks, a line at a time, so that it can time and score all tools alike:
///   new | relation NAME TYPE TYPE ZEROS BIASES WEIGHT | entities TYPE COUNT
///   cells NAME FILE (of float32 rows: two ids, value, weight) | fit METHOD RANK RIDGE ITERATIONS
///   FILE
/// A fit prints its seconds, and writes each block of factors as float32: rows, columns, values.
inline void serve() {
  Data data;
  for (std::string command, name, first, second; std::cin >> command;) {
    if (command == "new") {
      data = {};
    } else if (command == "relation") {
      bool zeros = false;
      RelationOptions kind;
      std::cin >> name >> first >> second >> zeros >> kind.biases >> kind.weight;
      if (zeros) kind.unlisted = Unlisted::zero;
      data.add_relation(name, {first, second}, kind);
    } else if (command == "entities") {
      int count = 0;
      std::cin >> name >> count;
      for (int i = 0; i < count; ++i) data.add_entity(name, std::to_string(i));
    } else if (command == "cells") {
      std::cin >> name >> first;
      std::ifstream file(first, std::ios::binary);
      for (float row[4]; file.read(reinterpret_cast<char*>(row), sizeof row);) {
        data.add(name, {std::to_string(std::lround(row[0])), std::to_string(std::lround(row[1]))},
                 row[2], row[3]);
      }
    } else {
      int rank = 0, iterations = 0;
      double ridge = 0;
      std::cin >> first >> rank >> ridge >> iterations >> name;
      const auto method =
          static_cast<Method>(std::ranges::find(method_names, first) - method_names);
      Model model({.rank = rank, .method = method, .ridge = ridge});
      const auto start = std::chrono::steady_clock::now();
      model.fit(data, {.threads = 1, .holdout = false, .max_iterations = iterations});
      const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
      std::ofstream file(name, std::ios::binary);
      for (const detail::Dense& block : model.factors().blocks) {
        const float shape[] = {static_cast<float>(block.rows()), static_cast<float>(block.cols())};
        file.write(reinterpret_cast<const char*>(shape), sizeof shape);
        file.write(reinterpret_cast<const char*>(block.data()), block.size() * sizeof(float));
      }
      file.close();
      std::cout << seconds.count() << '\n' << std::flush;
    }
  }
}

}  // namespace protocols
