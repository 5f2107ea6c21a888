#pragma once

// Approximate search on hnswlib. It is opt-in: link sca::hnsw.

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

#include "sca/index/graph.hpp"
#include "sca/support/error.hpp"
#include "sca/support/lanes.hpp"

// hnswlib's own vector code defines functions that are not inline, so only one file could have it.
#ifndef NO_MANUAL_VECTORIZATION
#define NO_MANUAL_VECTORIZATION
#endif
#include <hnswlib/hnswlib.h>

namespace sca {
namespace detail {

/// Squared Euclidean distance between vectors that are padded to whole lanes.
class LaneSpace final : public hnswlib::SpaceInterface<float> {
 public:
  explicit LaneSpace(Index size) : size_(padded(size)) {}

  std::vector<float> pad(std::span<const float> vector) const {
    std::vector<float> result(size_);
    std::ranges::copy(vector, result.begin());
    return result;
  }

  std::size_t get_data_size() override { return size_ * sizeof(float); }
  hnswlib::DISTFUNC<float> get_dist_func() override { return distance; }
  void* get_dist_func_param() override { return &size_; }

 private:
  SCA_FLATTEN static float distance(const void* first, const void* second, const void* size) {
    const auto* u = static_cast<const float*>(first);
    const auto* v = static_cast<const float*>(second);
    Lanes<float> sum = Lanes<float>::Zero();
    for (Index at = 0; at < *static_cast<const Index*>(size); at += lane_count) {
      sum += (Lanes<float>::Map(u + at) - Lanes<float>::Map(v + at)).square();
    }
    return sum.sum();
  }

  Index size_;
};

/// Vectors are added one at a time, so that the graph does not depend on the threads.
class HnswGraph final : public VectorGraph {
 public:
  explicit HnswGraph(Index size) : space_(size), graph_(&space_, 1, degree, building_breadth) {}

  void add(const RowMatrix<float>& vectors) override {
    reserve(count() + vectors.rows());
    // The ranges are where a host may interrupt.
    parallel_ranges(vectors.rows(), 1024, 1, [&](Index begin, Index size) {
      for (Index row = begin; row < begin + size; ++row) {
        graph_.addPoint(row_of(vectors, row).data(), count());
      }
    });
  }

  void remove(Index position) override { graph_.markDeletedInternal(position); }

  void nearest(std::span<const float> query, Index wanted,
               std::vector<Index>& positions) const override {
    for (auto found = graph_.searchKnn(space_.pad(query).data(), wanted); !found.empty();
         found.pop()) {
      positions.push_back(static_cast<Index>(found.top().second));
    }
  }

  /// For each vector its top level, and then for each level a count and so many neighbours.
  std::vector<std::int32_t> links() const override {
    std::vector<std::int32_t> renumbered(count(), -1);
    for (std::int32_t node = 0, next = 0; node < count(); ++node) {
      if (!graph_.isMarkedDeleted(node)) renumbered[node] = next++;
    }
    std::vector<std::int32_t> result;
    for (Index node = 0; node < count(); ++node) {
      if (renumbered[node] < 0) continue;
      result.push_back(graph_.element_levels_[node]);
      for (int level = 0; level <= graph_.element_levels_[node]; ++level) {
        const std::vector<Node> others = kept_neighbors(node, level);
        result.push_back(static_cast<std::int32_t>(others.size()));
        for (const Node other : others) result.push_back(renumbered[other]);
      }
    }
    return result;
  }

  /// hnswlib's own reader would trust a file's links, and could only read a file of its own.
  void restore(const RowMatrix<float>& vectors, std::span<const std::int32_t> links) override {
    const auto check = [](bool sound) { require(sound, "the links of a graph are not sound"); };
    const auto take = [&](Index limit) {
      check(!links.empty() && links[0] >= 0 && links[0] < limit);
      return std::exchange(links, links.subspan(1))[0];
    };
    reserve(vectors.rows());
    std::vector<int> needed_level(vectors.rows());
    for (Index node = 0; node < vectors.rows(); ++node) {
      const int top = take(most_levels);
      start_node(top, row_of(vectors, node));
      for (int level = 0; level <= top; ++level) {
        graph_.setListCount(graph_.get_linklist_at_level(node, level),
                            take((level == 0 ? 2 * degree : degree) + 1));
        for (Node& other : neighbors(node, level)) {
          other = take(vectors.rows());
          check(other != node);
          needed_level[other] = std::max(needed_level[other], level);
        }
      }
    }
    check(links.empty() && std::equal(needed_level.begin(), needed_level.end(),
                                      graph_.element_levels_.begin(), std::less_equal()));
  }

 private:
  /// hnswlib's M and ef_construction. A breadth of 200 builds half as fast, for little more recall.
  static constexpr Index degree = 16;
  static constexpr Index building_breadth = 80;
  static constexpr Index most_levels = 32;

  using Node = hnswlib::tableint;

  std::span<Node> neighbors(Index node, int level) const {
    auto* list = graph_.get_linklist_at_level(node, level);
    return {list + 1, graph_.getListCount(list)};
  }

  /// A link to a vector that was removed passes on to one of that vector's own neighbours.
  std::vector<Node> kept_neighbors(Index node, int level) const {
    std::vector<Node> kept(std::from_range, neighbors(node, level));
    const auto is_removed = [&](Node other) { return graph_.isMarkedDeleted(other); };
    for (Node& other : kept) {
      if (!is_removed(other)) continue;
      for (const Node next : neighbors(other, level)) {
        if (next == node || is_removed(next) || std::ranges::contains(kept, next)) continue;
        other = next;
        break;
      }
    }
    std::erase_if(kept, is_removed);
    return kept;
  }

  Index count() const { return static_cast<Index>(graph_.cur_element_count); }

  std::vector<float> row_of(const RowMatrix<float>& vectors, Index row) const {
    return space_.pad(cells_of(vectors).subspan(row * vectors.cols(), vectors.cols()));
  }

  void reserve(Index wanted) {
    const auto room = static_cast<Index>(graph_.max_elements_);
    if (wanted > room) graph_.resizeIndex(std::max(wanted, room + room / 4));
  }

  /// Adds a vector that has no links yet.
  void start_node(int top, const std::vector<float>& vector) {
    const Index node = count();
    std::memset(graph_.get_linklist0(node), 0, graph_.size_data_per_element_);
    std::memcpy(graph_.getDataByInternalId(node), vector.data(), graph_.data_size_);
    graph_.setExternalLabel(node, node);
    if (top > 0) {
      // hnswlib frees it.
      graph_.linkLists_[node] =
          static_cast<char*>(std::calloc(top, graph_.size_links_per_element_));
      if (graph_.linkLists_[node] == nullptr) throw std::bad_alloc();
    }
    graph_.element_levels_[node] = top;
    ++graph_.cur_element_count;
    if (top <= graph_.maxlevel_) return;
    graph_.maxlevel_ = top;
    graph_.enterpoint_node_ = node;
  }

  LaneSpace space_;
  hnswlib::HierarchicalNSW<float> graph_;
};

}  // namespace detail

/// The GraphMaker that makes an ItemIndex approximate.
inline std::unique_ptr<VectorGraph> hnsw(Index size) {
  return std::make_unique<detail::HnswGraph>(size);
}

}  // namespace sca
