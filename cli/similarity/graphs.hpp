#pragma once

#include "sca/index/graph.hpp"
#include "sca/support/error.hpp"

#ifdef SCA_WITH_HNSW
#include "sca/hnsw.hpp"
#endif

namespace sca::cli {

#ifdef SCA_WITH_HNSW
inline constexpr GraphMaker built_in_graphs = hnsw;
#else
inline constexpr GraphMaker built_in_graphs = nullptr;
#endif

/// What --approximate asks for.
inline GraphMaker graphs_if(bool approximate) {
  const GraphMaker graphs = approximate ? built_in_graphs : nullptr;
  sca::detail::require(!approximate || graphs != nullptr,
                       "--approximate needs hnswlib (libhnswlib-dev), which this sca was built "
                       "without");
  return graphs;
}

}  // namespace sca::cli
