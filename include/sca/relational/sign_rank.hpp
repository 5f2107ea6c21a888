#pragma once

#include <algorithm>
#include <string>

#include "sca/relational/model.hpp"

namespace sca::relational {

/// An upper bound on the least rank of a matrix that is positive where `pattern` is, and negative
/// elsewhere. A logistic fit with every sign right proves it. A failure proves nothing, so each
/// rank gets several starts.
inline int sign_rank_bound(const Eigen::MatrixXd& pattern, int starts = 10) {
  detail::require(pattern.size() > 0 && pattern.allFinite(),
                  "the matrix must be finite, not empty");
  detail::require(starts >= 1, "starts is ", starts, ", but must be 1 or more");
  Data data;
  data.add_relation("sign", {"row", "column"}, {.loss = Loss::bernoulli, .biases = false});
  for (Index k = 0; k < pattern.size(); ++k) {
    data.add("sign", {std::to_string(k % pattern.rows()), std::to_string(k / pattern.rows())},
             pattern(k) > 0);
  }
  const auto full = static_cast<int>(std::min(pattern.rows(), pattern.cols()));
  for (int rank = 1; rank < full; ++rank) {
    for (std::uint64_t seed = 0; seed < static_cast<std::uint64_t>(starts); ++seed) {
      Model model({.rank = rank, .method = Method::lbfgs, .ridge = 0});
      model.fit(data, {.seed = seed, .threads = 1, .holdout = false, .max_iterations = 2000});
      Index k = 0;
      const auto right = [&](const Prediction& cell) {
        return pattern(k++) > 0 ? cell.score > 0 : cell.score < 0;
      };
      if (std::ranges::all_of(model.predict(data), right)) return rank;
    }
  }
  return full;
}

}  // namespace sca::relational
