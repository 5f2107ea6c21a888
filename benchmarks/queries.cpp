// Prints the figures on queries in docs/results.md.

#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "query_protocol.hpp"
#include "sca/io/rdf.hpp"
#include "sca/io/relational_file.hpp"
#include "stopwatch.hpp"

void print_two_hops(const protocols::Path& folder, bool masked) {
  protocols::TwoHops found;
  for (int fold = 0; fold < 3; ++fold) found.add_fold(folder, fold, masked, 1000, {.threads = 1});
  std::printf("%d queries have %d hidden answers\n", found.model.queries, found.hidden);
  for (const protocols::HiddenPrecision* sums : {&found.model, &found.popular}) {
    std::printf("| %s | %.3f | %.3f |\n", sums == &found.model ? "Model" : "Popularity",
                sums->first / sums->queries, sums->as_many / sums->queries);
  }
  for (const protocols::ProbabilityBin& bin : found.bins) {
    if (bin.count == 0) continue;
    std::printf("| From %g | %d | %.4f | %.4f | %d right\n", bin.from, bin.count,
                bin.sum / bin.count, 1.0 * bin.right / bin.count, bin.right);
  }
}

/// For each line of the input, prints the seconds to parse and answer it, and its rows or error.
void print_times(const protocols::Path& triples, const std::string& model_file) {
  namespace rel = sca::relational;
  rel::Data known;
  (triples.extension() == ".nt" ? sca::io::read_ntriples : sca::io::read_triples)(triples, known,
                                                                                  {});
  std::optional<rel::Model> model;
  if (!model_file.empty()) model = sca::io::load_relational_model(model_file);
  const auto graph = model ? rel::Graph(*model, known) : rel::Graph(known);
  for (std::string line, outcome; std::getline(std::cin, line);) {
    const double time = seconds([&] {
      try {
        outcome = std::to_string(graph.answer(sca::io::parse_sparql(line)).rows.size());
      } catch (const sca::Error& error) {
        outcome = error.what();
      }
    });
    std::printf("%.6f %s\n", time, outcome.c_str());
  }
}

int main(int count, char** words) try {
  std::vector<std::string> given(words + 1, words + count);
  given.resize(3);
  const char* variable = std::getenv("SCA_DATA_DIR");
  if (given[0] == "hidden" && (given[2] == "zeros" || given[2] == "masked")) {
    print_two_hops(protocols::Path(variable ? variable : ".") / given[1], given[2] == "masked");
  } else if (given[0] == "time") {
    print_times(given[1], given[2]);
  } else {
    std::cerr << "usage: queries hidden SET zeros|masked | time TRIPLES [MODEL] <QUERIES\n";
    return 2;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
