#pragma once

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "sca/index/segments.hpp"
#include "sca/index/shortlist.hpp"

namespace sca {

/// A search index that items can be added to and removed from. Items are numbered from 0 as they
/// come, and keep their numbers. Any number of threads may search at once, while none changes it.
class ItemIndex {
 public:
  /// Search is exact, unless a `maker` of graphs, such as sca::hnsw, is given. Those name a few
  /// candidates, which the model then scores. The index tests itself against exact search, and
  /// takes as many candidates as it needs to find 99% of the ten best matches.
  explicit ItemIndex(RuntimeModel model, GraphMaker maker = nullptr)
      : items_(std::move(model)), make_graph_(maker) {
    detail::require(items_.model().encoder().schema() == nullptr,
                    "an index that is kept or approximate holds only numbers, but this model takes "
                    "a table with text, categories or empty cells: search the items themselves");
  }

  const RuntimeModel& model() const { return items_.model(); }
  bool approximate() const { return make_graph_ != nullptr; }
  Index size() const { return size_; }
  Index next_number() const { return items_.size(); }
  bool contains(Index number) const {
    return number >= 0 && number < next_number() && held_[number];
  }

  /// How many graphs a search visits. It is 0 where they would not be quicker than exact search.
  Index graphs() const { return shortlist_.graphs(); }

  /// The numbers of the items that it holds, in order.
  std::vector<Index> numbers() const {
    std::vector<Index> result;
    for (Index number = 0; number < next_number(); ++number) {
      if (held_[number]) result.push_back(number);
    }
    return result;
  }

  /// Copies the items, and returns the number of the first.
  Index add(const ItemView& items) {
    const Index first = next_number();
    items_.add(items);
    held_.resize(next_number(), true);
    size_ += items.rows();
    std::vector<Index> added(items.rows());
    std::iota(added.begin(), added.end(), first);
    // The graphs are set aside while they change, so that a failure leaves search exact.
    detail::Shortlist shortlist = std::exchange(shortlist_, {});
    if (size_ > 2 * built_for_) {
      build();
    } else {
      shortlist.add(encoded(added), added);
      shortlist_ = std::move(shortlist);
    }
    return first;
  }

  void remove(const std::vector<Index>& numbers) {
    for (const Index number : numbers) check(number);
    for (const Index number : numbers) {
      if (!held_[number]) continue;
      held_[number] = false;
      shortlist_.remove(number);
      --size_;
      ++removals_;
    }
    if (removals_ * items_a_removal > built_for_) build();
  }

  /// As SearchIndex::search, with the items' numbers in the hits.
  SearchHits search(const ItemView& queries, const SearchOptions& options = {},
                    const Exclude& exclude = {}) const {
    const auto left_out = [&](Index query, Index number) {
      return !held_[number] || (exclude && exclude(query, number));
    };
    const double factor = std::max(static_cast<double>(options.top) / tested_top, 1.0);
    if (graphs() == 0 || options.component ||
        factor * double(shortlist_.breadth()) > double(2 * affordable_candidates())) {
      return items_.search(queries, nullptr, options, left_out);
    }
    SearchHits hits = search_in(shortlist_, factor, queries, options, left_out);
    // A query whose candidates were nearly all excluded is searched for exactly.
    std::vector<Index> short_of;
    for (Index query = 0; query < queries.rows(); ++query) {
      if (std::ssize(hits[query]) < options.top) short_of.push_back(query);
    }
    if (short_of.empty()) return hits;
    SearchHits exact =
        items_.search(queries.select(short_of), nullptr, options,
                      [&](Index at, Index number) { return left_out(short_of[at], number); });
    for (std::size_t at = 0; at < exact.size(); ++at) hits[short_of[at]] = std::move(exact[at]);
    return hits;
  }

  /// The hits for some of its own items, each left out of its own.
  SearchHits neighbors(const std::vector<Index>& numbers, const SearchOptions& options = {}) const {
    for (const Index number : numbers) check(number);
    return search(items_.view().select(numbers), options,
                  [&](Index query, Index number) { return number == numbers[query]; });
  }

  /// What io::save_index writes beside the items, which are those of numbers().
  struct State {
    Index built_for = 0;
    Index removals = 0;
    detail::Shortlist::State shortlist{};
  };
  State state() const { return {built_for_, removals_, shortlist_.state()}; }
  ItemView items() const { return items_.view().select(numbers()); }

  /// Fills an empty index. `all` has a row for each number, whether it is `held` or not. Without a
  /// state, the graphs are built afresh.
  void restore(const ItemView& all, const std::vector<Index>& held, const State* state) {
    items_.add(all);
    held_.assign(all.rows(), false);
    for (const Index number : held) held_[number] = true;
    size_ = std::ssize(held);
    if (!state || !make_graph_) return build();
    built_for_ = state->built_for;
    removals_ = state->removals;
    if (!state->shortlist.layout) return;
    std::vector<Index> members = state->shortlist.members;
    std::ranges::sort(members);
    detail::require(members == held && size_ > 0, "the graphs are not those of the items");
    detail::Shortlist shortlist = start(state->shortlist.layout, held[0]);
    shortlist.restore(state->shortlist, encoded(state->shortlist.members));
    shortlist_ = std::move(shortlist);
  }

 private:
  /// The index's test of itself. It asks for more than is promised, as the probes are a sample.
  static constexpr Index most_probes = 500;
  static constexpr Index probes_for_layout = 128;
  static constexpr Index tested_top = 10;
  static constexpr double widening = 1.2;
  static constexpr double tested_recall = 0.995;

  /// A candidate from a graph costs about as much as scoring this many items in a row.
  static constexpr Index items_a_candidate = 50;
  /// Graphs are built again when the items have doubled, or one in so many has been removed.
  static constexpr Index items_a_removal = 8;

  Index affordable_candidates() const { return size_ / items_a_candidate; }

  void check(Index number) const {
    detail::require(contains(number), "the index has no item ", number);
  }

  ItemView encoded(const std::vector<Index>& numbers) const {
    return model().encoder()(items_.view().select(numbers));
  }

  detail::Shortlist start(detail::GraphLayout layout, Index example) const {
    return {layout, model().embeddings(), encoded({example}), make_graph_, model().threads()};
  }

  SearchHits search_in(const detail::Shortlist& shortlist, double factor, const ItemView& queries,
                       const SearchOptions& options, const Exclude& exclude) const {
    // Queries go in batches, so that their candidates take little memory.
    constexpr Index batch = 4096;
    detail::check_width(queries, items_.view().cols());
    SearchHits hits;
    for (Index begin = 0; begin < queries.rows(); begin += batch) {
      std::vector<Index> rows(std::min(batch, queries.rows() - begin));
      std::iota(rows.begin(), rows.end(), begin);
      const ItemView some = queries.select(rows);
      const auto candidates = shortlist.candidates(model().encoder()(some), factor);
      SearchHits found = items_.search(some, &candidates, options, [&](Index query, Index number) {
        return exclude(begin + query, number);
      });
      std::ranges::move(found, std::back_inserter(hits));
    }
    return hits;
  }

  /// Some items are first kept out of the graphs as probes, so that they are like new queries.
  void build() {
    shortlist_ = {};
    built_for_ = size_;
    removals_ = 0;
    if (!make_graph_ || affordable_candidates() < 2 * tested_top) return;
    std::vector<Index> order = numbers();
    Random(0).shuffle(order);
    const Index probe_count = std::min(most_probes, size_ / 5);
    const std::vector<Index> probes(order.begin(), order.begin() + probe_count);
    std::vector<Index> place(next_number(), -1);
    for (Index at = 0; at < size_; ++at) place[order[at]] = at;
    const Exclude not_in_graph = [&](Index, Index number) { return place[number] < probe_count; };
    const ItemView queries = items_.view().select(probes);
    const SearchHits truth = items_.search(queries, nullptr, {.top = tested_top}, not_in_graph);

    std::vector<detail::Probe> known(probes_for_layout);
    for (Index at = 0; at < probes_for_layout; ++at) {
      known[at].row = at;
      for (const Hit& hit : truth[at]) known[at].best.push_back(place[hit.item]);
    }
    const detail::GraphLayout layout = detail::choose_layout(
        model().embeddings(), encoded(order), known, affordable_candidates(), model().threads());
    if (!layout) return;

    detail::Shortlist shortlist = start(layout, order[0]);
    order.erase(order.begin(), order.begin() + probe_count);
    shortlist.add(encoded(order), order);
    while (shortlist.breadth() <= affordable_candidates()) {
      const SearchHits found = search_in(shortlist, 1, queries, {.top = tested_top}, not_in_graph);
      // Even when it passes it is widened once more, for the items that may yet come.
      shortlist.widen(widening);
      if (recall(found, truth) < tested_recall) continue;
      shortlist.add(encoded(probes), probes);
      shortlist_ = std::move(shortlist);
      return;
    }
  }

  /// A hit that ties with a true one is as good.
  static double recall(const SearchHits& found, const SearchHits& truth) {
    constexpr double rounding = 1e-4;
    double right = 0;
    for (std::size_t query = 0; query < truth.size(); ++query) {
      for (const Hit& hit : found[query]) {
        right += hit.log_odds >= truth[query].back().log_odds - rounding;
      }
    }
    return right / static_cast<double>(truth.size() * tested_top);
  }

  detail::Segments items_;
  GraphMaker make_graph_;
  detail::Shortlist shortlist_;
  std::vector<bool> held_;
  Index size_ = 0;
  Index built_for_ = 0;
  Index removals_ = 0;
};

}  // namespace sca
