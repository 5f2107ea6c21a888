#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "sca/index/graph.hpp"
#include "sca/index/layout.hpp"

namespace sca::detail {

/// Graphs that name the few items worth scoring for a query. All items here are encoded.
class Shortlist {
 public:
  /// All that it is, apart from the items and the model.
  struct State {
    GraphLayout layout{};  ///< For ten hits.
    Rows members{};        ///< The number of the item at each position in the graphs.
    std::vector<std::vector<std::int32_t>> links{};
  };

  Shortlist() = default;

  /// The graphs are empty. `example` is any one item.
  Shortlist(GraphLayout layout, std::span<const Embedding> components, const ItemView& example,
            GraphMaker make, int threads)
      : state_{layout}, embeddings_(embeddings_for(layout, components)), threads_(threads) {
    for (const Embedding& embedding : embeddings_) {
      origins_.push_back(embedding(example, 1));
      graphs_.push_back(make(embedding.size()));
    }
  }

  Index graphs() const { return std::ssize(graphs_); }
  const GraphLayout& layout() const { return state_.layout; }
  void widen(double factor) { state_.layout = state_.layout.times(factor); }

  /// The candidates that all the graphs give together.
  Index breadth() const { return layout().candidates(graphs() - (layout().joint > 0)); }

  void add(const ItemView& items, const Rows& numbers) {
    for_each_graph([&](Index g, int threads) { graphs_[g]->add(vectors(g, items, threads)); });
    admit(numbers);
  }

  void remove(Index number) {
    if (graphs_.empty()) return;
    for (const auto& graph : graphs_) graph->remove(positions_[number]);
    state_.members[positions_[number]] = removed;
  }

  /// The numbers of each query's candidates, in order. There are `factor` times as many as usual.
  std::vector<Rows> candidates(const ItemView& queries, double factor) const {
    const GraphLayout counts = layout().times(factor);
    std::vector<Rows> result(queries.rows());
    for (Index g = 0; g < graphs(); ++g) {
      const Index count = g == 0 && counts.joint > 0 ? counts.joint : counts.each;
      const RowMatrix<float> all = vectors(g, queries, threads_);
      parallel_for(queries.rows(), threads_, [&](Index query) {
        graphs_[g]->nearest(cells_of(all).subspan(query * all.cols(), all.cols()), count,
                            result[query]);
      });
    }
    parallel_for(queries.rows(), threads_, [&](Index query) {
      Rows& found = result[query];
      for (Index& position : found) position = state_.members[position];
      std::ranges::sort(found);
      found.erase(std::unique(found.begin(), found.end()), found.end());
    });
    return result;
  }

  State state() const {
    State result = state_;
    std::erase(result.members, removed);
    for (const auto& graph : graphs_) result.links.push_back(graph->links());
    return result;
  }

  /// Fills empty graphs. The `items` are the state's members.
  void restore(const State& state, const ItemView& items) {
    require(std::ssize(state.links) == graphs(), "there are ", state.links.size(),
            " graphs in place of ", graphs());
    for_each_graph([&](Index g, int threads) {
      graphs_[g]->restore(vectors(g, items, threads), state.links[g]);
    });
    admit(state.members);
  }

 private:
  static constexpr Index removed = -1;

  RowMatrix<float> vectors(Index graph, const ItemView& items, int threads) const {
    return narrow_vectors(embeddings_[graph], items, origins_[graph], threads);
  }

  void for_each_graph(const std::function<void(Index graph, int threads)>& task) const {
    parallel_for(graphs(), threads_, [&](Index g) { task(g, graphs() > 1 ? 1 : threads_); });
  }

  void admit(const Rows& numbers) {
    if (graphs_.empty()) return;
    for (const Index number : numbers) {
      if (number >= std::ssize(positions_)) positions_.resize(number + 1);
      positions_[number] = std::ssize(state_.members);
      state_.members.push_back(number);
    }
  }

  State state_;  ///< Without its links.
  Rows positions_;
  std::vector<Embedding> embeddings_;
  std::vector<RowMatrix<double>> origins_;
  std::vector<std::unique_ptr<VectorGraph>> graphs_;
  int threads_ = 0;
};

}  // namespace sca::detail
