#pragma once

#include <algorithm>
#include <tuple>

#include "sca/relational/detail/bayes/fit_bayesian.hpp"
#include "sca/relational/detail/tuning/ridge_search.hpp"

namespace sca::relational::detail {

/// A template only so that sca::precompiled can hold the one copy of every engine.
template <class>
Fitted fit(const Data& data, const ModelOptions& wanted, const FitOptions& options) {
  thread_count(options.threads);
  require(options.max_iterations.value_or(1) >= 1, "max_iterations is ",
          options.max_iterations.value_or(1), ", but must be 1 or more");
  const bool softmax = wanted.method == Method::softmax;
  const auto usable = [&](const Cells& cells) {
    for (Index e = 0; e < cells.size(); ++e) {
      if (cells.weights[e] > 0 && (!softmax || cells.values[e] > 0)) return true;
    }
    return false;
  };
  require(std::ranges::any_of(data.cells(), usable), "there are no cells to learn from: add some, ",
          softmax ? "with a weight and a value above 0" : "with a weight above 0");
  for (int type = 0; type < data.schema().type_names().size(); ++type) {
    require(data.schema().ids(type).size() > 0, "there are no entities of type \"",
            data.schema().type_names()[type], "\": add cells to its relations");
  }
  ModelOptions chosen = wanted;
  if (!wanted.method) chosen.method = bayesian_default(data, wanted, options);
  Fitted fitted;
  if (is_bayesian(chosen.method)) {
    fitted = fit_bayesian(data, chosen, options);
  } else {
    std::tie(fitted.factors, fitted.report) = RidgeSearch(data, wanted, options).run();
  }
  for (const auto* blocks : {&fitted.factors.blocks, &fitted.uncertainty.variances}) {
    for (const Dense& block : *blocks) {
      require(block.allFinite(), "the fit overflowed: scale the values and weights towards 1");
    }
  }
  return fitted;
}

}  // namespace sca::relational::detail
