#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "sca/similarity/full_metric.hpp"
#include "sca/support/product.hpp"
#include "sca/tasks/transform.hpp"
#include "sca/training/scan.hpp"

// Which vectors a model's graphs are built on.
namespace sca::detail {

enum class GraphLayout {
  none,   ///< No graph would be quicker than looking at every item.
  joint,  ///< One graph, on the sum of the components' distances. It suits components that overlap.
  apart,  ///< A graph for each component, for respects that have little to do with each other.
};

/// The embedding whose distance is the sum of those of `parts`, with few coordinates.
inline Embedding joined(std::span<const Embedding> parts) {
  constexpr Index widest_to_factor = 512;  // The cost is the cube.
  const Index features = parts[0].scales.size();
  Embedding all{Eigen::MatrixXd(0, features), Eigen::VectorXd::Zero(features)};
  for (const Embedding& part : parts) {
    all.factor.conservativeResize(all.factor.rows() + part.factor.rows(), features);
    all.factor.bottomRows(part.factor.rows()) = part.factor;
    for (Index j = 0; j < features; ++j) all.scales[j] = std::hypot(all.scales[j], part.scales[j]);
  }
  if (features > widest_to_factor || all.factor.rows() == 0) return all;
  Eigen::MatrixXd square = precise_product(transposed(all.factor), all.factor);
  square.diagonal() += all.scales.cwiseAbs2();
  return {FullMetric<double>::from_matrix(square).factor(), Eigen::VectorXd::Zero(features)};
}

/// One embedding for each graph.
inline std::vector<Embedding> embeddings_for(GraphLayout layout,
                                             std::span<const Embedding> components) {
  std::vector<Embedding> result;
  if (layout == GraphLayout::joint) result.push_back(joined(components));
  for (std::size_t k = 0; layout == GraphLayout::apart && k < components.size(); ++k) {
    result.push_back(joined(components.subspan(k, 1)));
  }
  return result;
}

/// The vectors of encoded items, less the `origin`, so that a float loses nothing to an offset.
inline RowMatrix<float> narrow_vectors(const Embedding& embedding, const ItemView& items,
                                       const RowMatrix<double>& origin, int threads) {
  RowMatrix<float> result(items.rows(), embedding.size());
  parallel_ranges(items.rows(), 1024, threads, [&](Index begin, Index count) {
    Rows rows(count);
    std::iota(rows.begin(), rows.end(), begin);
    result.middleRows(begin, count) =
        (embedding(items.select(rows), 1).rowwise() - origin.row(0)).cast<float>();
  });
  return result;
}

/// An item that is searched for, and the rows of its true best matches.
struct Probe {
  Index row;
  Rows best;
};

/// How many candidates perfect graphs on these embeddings would have to give in all, for nearly
/// every best match to be among them. The `items` are encoded.
inline Index candidates_needed(const std::vector<Embedding>& embeddings, const ItemView& items,
                               std::span<const Probe> probes, int threads) {
  constexpr double nearly_all = 0.99;
  const auto most = static_cast<Index>(probes[0].best.size());
  Rows ranks(probes.size() * most, items.rows());
  for (const Embedding& embedding : embeddings) {
    const RowMatrix<float> vectors =
        narrow_vectors(embedding, items, embedding(items.select({0}), 1), threads);
    parallel_for(std::ssize(probes), threads, [&](Index at) SCA_FLATTEN {
      const Eigen::RowVectorXf query = vectors.row(probes[at].row);
      Eigen::VectorXf distances(vectors.rows());
      for (Index row = 0; row < vectors.rows(); ++row) {
        distances[row] = (vectors.row(row) - query).squaredNorm();
      }
      for (Index i = 0; i < most; ++i) {
        Index& rank = ranks[at * most + i];
        rank = std::min(rank, (distances.array() < distances[probes[at].best[i]]).count());
      }
    });
  }
  std::ranges::sort(ranks);
  const auto last = static_cast<std::size_t>(nearly_all * static_cast<double>(ranks.size() - 1));
  return std::ssize(embeddings) * std::max(ranks[last], most);
}

/// The layout that needs the fewest candidates, if they are no more than `affordable`.
inline GraphLayout choose_layout(std::span<const Embedding> components, const ItemView& items,
                                 std::span<const Probe> probes, Index affordable, int threads) {
  // Wider vectors come from sparse items, which exact search reads far more quickly.
  constexpr Index widest = 4096;
  const auto at_least = std::ssize(components) * std::ssize(probes[0].best);
  GraphLayout best = GraphLayout::none;
  for (const GraphLayout layout : {GraphLayout::joint, GraphLayout::apart}) {
    if (layout == GraphLayout::apart && (components.size() == 1 || at_least > affordable)) break;
    const std::vector<Embedding> embeddings = embeddings_for(layout, components);
    const auto unfit = [](const Embedding& one) { return one.size() == 0 || one.size() > widest; };
    if (std::ranges::any_of(embeddings, unfit)) continue;
    const Index needed = candidates_needed(embeddings, items, probes, threads);
    if (needed > affordable) continue;
    best = layout;
    affordable = needed - 1;
  }
  return best;
}

}  // namespace sca::detail
