#pragma once

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "relational_protocols.hpp"
#include "sca/relational/graph.hpp"

// How well two-hop queries find hidden answers, for the tests and the benchmarks alike.
namespace protocols {

/// Sums over the queries that have a hidden answer, for one ranking of the answers not known.
struct HiddenPrecision {
  int queries = 0;
  double first = 0;    ///< The first is right.
  double as_many = 0;  ///< The share that is right among as many as are hidden.

  void add(const std::vector<std::string>& ranking, const std::set<std::string>& hidden) {
    if (hidden.empty()) return;
    ++queries;
    first += hidden.contains(ranking.at(0));
    for (std::size_t k = 0; k < hidden.size(); ++k) {
      as_many += hidden.contains(ranking.at(k)) / static_cast<double>(hidden.size());
    }
  }
};

/// The predicted answers from one probability up to the next bin's.
struct ProbabilityBin {
  double from = 0;
  int count = 0, right = 0;
  double sum = 0;
};

struct TwoHops {
  int hidden = 0;
  HiddenPrecision model, popular;
  std::array<ProbabilityBin, 5> bins{{{0}, {0.01}, {0.1}, {0.5}, {0.9}}};

  /// Hides one fold, fits on the rest, and asks `count` distinct queries.
  void add_fold(const Path& folder, int fold, bool masked, std::size_t count,
                const FitOptions& options) {
    Data all;
    sca::io::read_triples(folder / "triples.tsv", all);
    const Data known = Folds(folder).training(fold, Loss::bernoulli, masked);
    Model fitted;
    fitted.fit(known, options);
    const Graph truth(all), listed(known), graph(fitted, known);
    const Names& ids = known.schema().ids(0);
    for (const auto& [start, first, second] : walks(listed, count, fold)) {
      const GraphQuery query{
          {"y"}, {{{{start}, {first}, x}}, {{x, {second}, y}}}, true, ids.size()};
      std::set<std::string> unfound;
      for (const Answer& answer : truth.answer(query).rows) unfound.insert(answer.terms[0]);
      for (const Answer& answer : listed.answer(query).rows) unfound.erase(answer.terms[0]);
      hidden += static_cast<int>(unfound.size());

      std::vector<std::string> ranking;
      for (const Answer& answer : graph.answer(query).rows) {
        if (answer.known) continue;
        ranking.push_back(answer.terms[0]);
        ProbabilityBin& bin = *std::find_if(bins.rbegin(), bins.rend(), [&](const auto& b) {
          return b.from <= answer.probability;
        });
        ++bin.count;
        bin.right += unfound.contains(answer.terms[0]);
        bin.sum += answer.probability;
      }
      model.add(ranking, unfound);
      popular.add(by_popularity(ranking, listed, second), unfound);
    }
  }

 private:
  inline static const Term x{"x", true}, y{"y", true}, p{"p", true};

  /// The start and the relations of random walks of two known triples. Nothing hidden has a say.
  static std::set<std::array<std::string, 3>> walks(const Graph& listed, std::size_t count,
                                                    int seed) {
    sca::Random random(seed);
    const std::vector<Answer> triples = listed.answer({{"x", "p", "y"}, {{x, p, y}}}).rows;
    std::set<std::array<std::string, 3>> result;
    while (result.size() < count) {
      const auto& first = triples[random.below(std::ssize(triples))].terms;
      const std::vector<Answer> next = listed.answer({{"p"}, {{{{first[2]}, p, y}}}}).rows;
      if (next.empty()) continue;
      result.insert({first[0], first[1], next[random.below(std::ssize(next))].terms[0]});
    }
    return result;
  }

  /// The baseline: first those that are most often the object of the relation.
  static std::vector<std::string> by_popularity(std::vector<std::string> ids, const Graph& listed,
                                                const std::string& relation) {
    std::vector<std::pair<Index, std::string>> counted(ids.size());
    for (std::size_t k = 0; k < ids.size(); ++k) {
      counted[k] = {-std::ssize(listed.answer({{}, {{x, {relation}, {ids[k]}}}}).rows), ids[k]};
    }
    std::sort(counted.begin(), counted.end());
    for (std::size_t k = 0; k < ids.size(); ++k) ids[k] = counted[k].second;
    return ids;
  }
};

}  // namespace protocols
