// Prints the rows of the tables in docs/results.md, from the data in $SCA_DATA_DIR.

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include "relational/bayesian.hpp"
#include "relational/graphs.hpp"
#include "relational/recommenders.hpp"
#include "relational/serving.hpp"
#include "relational/timing.hpp"

template <class Choice>
Choice named(std::span<const std::string_view> names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  sca::detail::require(found != names.end(), "unknown choice \"", name, '"');
  return static_cast<Choice>(found - names.begin());
}

int main(int count, char** words) try {
  using namespace protocols;
  std::vector<std::string> given(words + 1, words + count);
  given.resize(5);
  const std::string& table = given[0];
  const char* variable = std::getenv("SCA_DATA_DIR");
  const Path data = variable ? variable : ".";
  if (table == "cells") {
    print_folds(data / given[1], "Default", {}, Loss::bernoulli, true);
  } else if (table == "rescal" && given[2] == "logistic") {
    print_folds(data / given[1], "RESCAL, logistic", {.method = Method::lbfgs, .core = Core::full},
                Loss::bernoulli, true);
  } else if (table == "rescal") {
    print_folds(data / given[1], "RESCAL, squared", {.rank = 100}, Loss::gaussian,
                given[2] != "own");
  } else if (table == "ranks") {
    print_ranks(data / given[1]);
  } else if (table == "load") {
    print_load(std::stol(given[1]), std::stoi(given[2]));
  } else if (table == "fold-in") {
    print_fold_in(data / given[1]);
  } else if (table == "zeros") {
    print_zeros(data / "lastfm", named<Loss>(loss_names, given[1]),
                named<Method>(method_names, given[2]));
  } else if (table == "lastfm") {
    print_lastfm(data / "lastfm");
  } else if (table == "ratings") {
    print_ratings(data / "filmtrust");
  } else if (table == "ring") {
    print_ring(named<Loss>(loss_names, given[1]), std::stol(given[2]), std::stol(given[3]));
  } else if (table == "generated") {
    print_generated(std::stoi(given[1]), std::stol(given[2]), std::stol(given[3]));
  } else if (table == "large") {
    print_large(std::stol(given[1]), std::stol(given[2]), named<Loss>(loss_names, given[3]),
                named<Method>(method_names, given[4]));
  } else {
    std::cerr << "usage: relational cells SET | rescal SET [own|logistic] | ranks SET |\n"
                 "  load ENTITIES RANK | fold-in FILE |\n"
                 "  zeros LOSS METHOD | lastfm | ratings | ring LOSS FEWEST MOST |\n"
                 "  generated ARITY SIDE CELLS | large SIDE ONES LOSS METHOD\n";
    return 2;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
