// candidates MODEL ITEMS LINKS prints the rows, the pairs that `match` scores, and the share of the
// links that are among those. `python -m benchmarks.matching candidates` runs it.

#include <algorithm>
#include <iostream>
#include <mutex>
#include <span>
#include <vector>

#include "sca/io/model_file.hpp"
#include "sca/io/pairs.hpp"
#include "sca/io/queries.hpp"
#include "sca/match/finders.hpp"
#include "sca/match/matcher.hpp"

int main(int count, char** words) {
  using namespace sca::detail::matching;
  if (count != 4) return 2;
  const auto [model, notes] = sca::io::load_model<sca::SCAModel<>>(words[1]);
  const auto table =
      sca::io::read_queries(words[2], *model.encoder().schema(), {.id_column = notes.id_column});
  const sca::ItemView items = table.view();

  std::vector<sca::Edge> scored;
  std::mutex lock;
  const ScoreEdges score = edge_scorer(sca::RuntimeModel(model), {items});
  const auto note = [&](std::span<const sca::Edge> edges, std::span<double> log_odds) {
    score(edges, log_odds);
    const std::scoped_lock guard(lock);
    scored.append_range(edges);
  };
  const Finder finder = table_finder(fields_in_use(model), {items}, note, 0);
  Matcher(finder, sca::detail::logit(model.threshold())).pairs();

  std::ranges::sort(scored);
  const std::vector<sca::Edge> links = sca::io::read_links(words[3], table);
  const auto held = std::ranges::count_if(links, [&](sca::Edge link) {
    return std::ranges::binary_search(scored, descending(link.first, link.second));
  });
  std::cout << items.rows() << ' ' << scored.size() << ' '
            << static_cast<double>(held) / static_cast<double>(links.size()) << '\n';
}
