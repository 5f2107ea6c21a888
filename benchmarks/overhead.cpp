// The C++ side of overhead.py. It prints the least seconds of each job on the files in a folder.

#include <algorithm>
#include <filesystem>
#include <functional>
#include <iostream>
#include <limits>

#include "sca/io/items.hpp"
#include "sca/io/pairs.hpp"
#include "sca/sca.hpp"
#include "stopwatch.hpp"

int main(int count, char** words) try {
  sca::detail::require(count == 4, "usage: overhead FOLDER QUERIES SECONDS_A_JOB");
  const std::filesystem::path folder = words[1];
  const sca::io::ItemTable table = sca::io::read_items(folder / "items.npy");
  const auto& items = std::get<sca::RowMatrix<double>>(table.values);
  const sca::Pairs pairs = sca::io::read_pairs(folder / "pairs.csv", table);
  const auto queries = items.topRows(std::stoi(words[2]));
  const auto print = [budget = std::stod(words[3])](const std::function<void()>& job) {
    double least = std::numeric_limits<double>::infinity();
    for (double spent = 0; spent < budget;) {
      const double time = seconds(job);
      least = std::min(least, time);
      spent += time;
    }
    std::cout << least << '\n';
  };

  sca::SCAModel model;
  print([&] { model.fit(items, pairs, {.threads = 1}); });
  print([&] { model.log_odds(items, pairs, 1); });
  print([&] { sca::SearchIndex(model, items, 1).search(queries); });
  const sca::SearchIndex index(model, items, 1);
  print([&] { index.search(items.topRows(1)); });
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
