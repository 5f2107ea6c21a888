// Loads a table once and prints the seconds taken and the sum of its values, for load_csv.py.

#include <chrono>
#include <iomanip>
#include <iostream>
#include <variant>

#include "sca/io/items.hpp"

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: load_csv FILE\n";
    return 2;
  }
  const auto start = std::chrono::steady_clock::now();
  const sca::io::ItemTable items = sca::io::read_items(argv[1]);
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  const double sum = std::get<sca::RowMatrix<double>>(items.values).sum();
  std::cout << std::setprecision(17) << seconds.count() << ' ' << sum << '\n';
}
