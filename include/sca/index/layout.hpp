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

/// How many candidates each graph gives, or 0 if there is no such graph. Items that are very near
/// in one respect are found in its own graph, and those fairly near in several in the joint one.
struct GraphLayout {
  Index joint = 0;  ///< From the graph on the sum of the components' distances.
  Index each = 0;   ///< From the graph of each component.

  explicit operator bool() const { return joint > 0 || each > 0; }
  Index candidates(Index components) const { return joint + components * each; }

  GraphLayout times(double factor) const {
    const auto scaled = [&](Index count) {
      return static_cast<Index>(std::ceil(factor * double(count)));
    };
    return {scaled(joint), scaled(each)};
  }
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

/// One embedding for each graph, with the joint one first.
inline std::vector<Embedding> embeddings_for(GraphLayout layout,
                                             std::span<const Embedding> components) {
  std::vector<Embedding> result;
  if (layout.joint > 0) result.push_back(joined(components));
  for (std::size_t k = 0; layout.each > 0 && k < components.size(); ++k) {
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

/// For each of the probes' best matches, how many of the encoded `items` are nearer to the probe,
/// in the best of the embeddings.
inline Rows best_ranks(const std::vector<Embedding>& embeddings, const ItemView& items,
                       std::span<const Probe> probes, int threads) {
  // Wider vectors come from sparse items, which exact search reads far more quickly.
  constexpr Index widest = 4096;
  const Index each = std::ssize(probes[0].best);
  Rows ranks(probes.size() * each, items.rows());
  const auto unfit = [](const Embedding& one) { return one.size() == 0 || one.size() > widest; };
  if (std::ranges::any_of(embeddings, unfit)) return ranks;
  for (const Embedding& embedding : embeddings) {
    const RowMatrix<float> vectors =
        narrow_vectors(embedding, items, embedding(items.select({0}), 1), threads);
    parallel_for(std::ssize(probes), threads, [&](Index at) SCA_FLATTEN {
      const auto distance = [&](Index row) {
        return (vectors.row(row) - vectors.row(probes[at].row)).squaredNorm();
      };
      std::vector<float> limits;
      for (const Index row : probes[at].best) limits.push_back(distance(row));
      const float farthest = std::ranges::max(limits);
      Rows nearer(each);
      for (Index row = 0; row < vectors.rows(); ++row) {
        const float found = distance(row);
        for (Index i = 0; found < farthest && i < each; ++i) nearer[i] += found < limits[i];
      }
      for (Index i = 0; i < each; ++i)
        ranks[at * each + i] = std::min(ranks[at * each + i], nearer[i]);
    });
  }
  return ranks;
}

/// The cheapest layout in which perfect graphs would find nearly all of the probes' best matches,
/// or none if that takes more than the `affordable` candidates.
inline GraphLayout choose_layout(std::span<const Embedding> components, const ItemView& items,
                                 std::span<const Probe> probes, Index affordable, int threads) {
  constexpr Index least = 12;        // A graph gives no fewer, as it would often lose its way.
  constexpr Index for_a_graph = 30;  // What entering one costs, in candidates.
  // Far fewer may be lost here than in the end, as more candidates would hardly bring them back.
  constexpr Index one_lost_in = 1000;
  const Index count = std::ssize(components);
  const auto ranks_in = [&](GraphLayout layout) {
    return best_ranks(embeddings_for(layout, components), items, probes, threads);
  };
  const Rows jointly = ranks_in({.joint = 1});
  const std::size_t lost = jointly.size() / one_lost_in;
  // The joint graph must find the matches that are `left` by the others.
  const auto completed = [&](Index each, Rows left) -> GraphLayout {
    std::ranges::sort(left, std::greater());
    return {left.size() > lost ? std::max(left[lost] + 1, least) : 0, each};
  };
  const auto cost = [&](GraphLayout layout) {
    return layout.candidates(count) +
           for_a_graph * ((layout.joint > 0) + count * (layout.each > 0));
  };

  GraphLayout best = completed(0, jointly);
  if (count > 1 && cost({.each = least}) < cost(best)) {
    const Rows apart = ranks_in({.each = 1});
    for (Index each = least; cost({.each = each}) < cost(best); each += each / 4) {
      Rows left;
      for (std::size_t at = 0; at < apart.size(); ++at) {
        if (apart[at] >= each) left.push_back(jointly[at]);
      }
      const GraphLayout next = completed(each, std::move(left));
      if (cost(next) < cost(best)) best = next;
    }
  }
  return best.candidates(count) <= affordable ? best : GraphLayout();
}

}  // namespace sca::detail
