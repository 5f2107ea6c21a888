#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

#include "relational_protocols.hpp"
#include "sca/io/relational_file.hpp"

// What a service waits for: a model to load, and a new user's first recommendations.
namespace protocols {

inline double seconds_of(const std::invocable auto& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Saves a model of random numbers in the temporary folder, and loads it three times.
inline void print_load(Index entities, int rank) {
  Data data;
  data.add_relation("link", {"entity", "entity"}, links);
  for (Index k = 0; k < entities; ++k) data.add_entity("entity", "entity " + std::to_string(k));
  const ModelOptions chosen{.rank = rank, .method = Method::softmax, .core = Core::complex};
  detail::Factors factors(data.schema(), chosen, detail::Factors::Biases::embedded);
  factors.blocks[0].setRandom();
  const Path file = std::filesystem::temp_directory_path() / "sca-benchmark.npz";
  sca::io::save_relational_model(file, {data.schema(), chosen, std::move(factors)});
  std::vector<double> times(3);
  for (double& time : times) {
    Model model;
    time = seconds_of([&] { model = sca::io::load_relational_model(file); });
  }
  std::ranges::sort(times);
  std::printf("| %td | %d | %.0f MB | %.2f s |\n", entities, rank,
              static_cast<double>(file_size(file)) / 1e6, times[1]);
  remove(file);
}

/// The median times to add one user to a model, and to rank for one whom a model lacks.
inline void print_fold_in(const Path& file) {
  constexpr int newcomers = 101;
  Data all;
  sca::io::read_relation(file, all, "y", {"user", "item"});
  std::vector<Data> parts(newcomers + 1);
  for (Data& part : parts) part.add_relation("y", {"user", "item"}, all.schema().relations()[0]);
  const Cells& cells = all.cells()[0];
  for (Index e = 0; e < cells.size(); ++e) {
    parts[std::min(cells[e][0], newcomers)].add("y", detail::ids_of(all, 0, e), cells.values[e]);
  }
  Model model;
  model.fit(parts.back(), {.threads = 1});
  const Ranker ranker(Model(model), all);
  std::vector<double> added(newcomers), ranked(newcomers);
  for (int k = 0; k < newcomers; ++k) {
    ranked[k] = seconds_of([&] { ranker.top("y", {all.schema().ids(0)[k], open_id}, 10); });
    added[k] = seconds_of([&] { model.fold_in(parts[k], 1); });
  }
  std::ranges::sort(added);
  std::ranges::sort(ranked);
  std::printf("| fold_in %.2f ms | fold in and rank %.2f ms |\n", 1e3 * added[newcomers / 2],
              1e3 * ranked[newcomers / 2]);
}

}  // namespace protocols
