#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sca/support/eigen.hpp"

namespace sca {

/// Finds vectors that are near by Euclidean distance, with no promise to find them all. They are
/// numbered from 0 as they are added. sca/hnsw.hpp has one.
class VectorGraph {
 public:
  virtual ~VectorGraph() = default;

  virtual void add(const RowMatrix<float>& vectors) = 0;
  virtual void remove(Index position) = 0;

  /// Appends the positions of up to `count` vectors. Many threads may call it at once.
  virtual void nearest(std::span<const float> query, Index count,
                       std::vector<Index>& positions) const = 0;

  /// What restore() needs beside the vectors. Those that were removed are left out of the
  /// numbering.
  virtual std::vector<std::int32_t> links() const = 0;

  /// Fills an empty graph, far more quickly than add(). It throws if the links are not sound.
  virtual void restore(const RowMatrix<float>& vectors, std::span<const std::int32_t> links) = 0;
};

/// Makes an empty graph for vectors of some size.
using GraphMaker = std::unique_ptr<VectorGraph> (*)(Index size);

}  // namespace sca
