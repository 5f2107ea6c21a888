#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace sca::cli {

/// A file to read, which is absent if it has no path.
struct Input {
  std::string path;
  std::optional<bool> header;

  explicit operator bool() const { return !path.empty(); }
};

/// Everything that the command line can say. Each command takes its own part.
struct Arguments {
  std::string model;
  Input items, queries, pairs, links, labels;
  std::string id_column, label_column;
  std::vector<std::string> ignored_columns;
  std::string feature_names;
  int threads = 0;
  std::uint64_t seed = 0;

  std::optional<int> components, rank;
  std::string metric = "full";
  std::string scaling;
  std::string recipe = "default";
  std::string holdout;
  bool quiet = false;

  double threshold = 0.5;
  bool log_odds = false;
  int top = 10;
  std::optional<int> component;
  std::string output;
  bool held_out = false;

  Input triples;
  std::vector<std::string> relations, relation_headers, losses, unlisted, weights;
  std::string method, core;
  int private_rank = 0;
  bool variance = false;
  std::optional<double> ridge;
  std::optional<int> max_iterations;

  std::string query, query_file;
  std::optional<double> min_probability;
  std::optional<std::int64_t> max_steps;
};

void fit(const Arguments& arguments);
void predict(const Arguments& arguments);
void classify(const Arguments& arguments);
void neighbors(const Arguments& arguments);
void evaluate(const Arguments& arguments);
void explain(const Arguments& arguments);
void report(const Arguments& arguments);
void factorize(const Arguments& arguments);
void score(const Arguments& arguments);
void query(const Arguments& arguments);

}  // namespace sca::cli
