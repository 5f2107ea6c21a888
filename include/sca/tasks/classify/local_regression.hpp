#pragma once

#include <Eigen/Cholesky>
#include <algorithm>
#include <vector>

#include "sca/similarity/diagonal_kernel.hpp"
#include "sca/training/scan.hpp"

namespace sca::detail {

/// Kernel ridge regression on a query's neighbours alone. Unlike a vote, it discounts neighbours
/// that repeat each other, and so finds a boundary that runs between them. The kernel is Gaussian
/// in plain distance, which makes it a second opinion beside the model's.
class LocalRegression {
 public:
  /// The neighbours to take among so many items. More gain a little, and the cost is their cube,
  /// so they are as many as cost less than finding them.
  static Index neighbors(Index items) { return std::clamp<Index>(items / 256, 96, 192); }

  explicit LocalRegression(const Items<float>& items) {
    kernel_.prepare(items, Matrix<float>::Ones(1, items.cols()), 1, 1);
  }

  /// The weight of each of the `near` rows in the answer for one of the `queries`.
  SCA_ONCE Eigen::VectorXf weights(const LocalRegression& queries, Index query,
                                   const Rows& near) const {
    const Index count = std::ssize(near);
    std::vector<Edge> edges;
    for (Index j = 0; j < count; ++j) {
      for (Index i = j; i < count; ++i) edges.push_back(edge_of(near[j], near[i]));
    }
    Matrix<float> among(std::ssize(edges), 1);
    kernel_.distances(kernel_, edges, among);
    edges.clear();
    for (const Index row : near) edges.push_back(edge_of(query, row));
    Matrix<float> to_query(count, 1);
    queries.kernel_.distances(kernel_, edges, to_query);

    const float scale = -1 / (width * (among.mean() + to_query.mean()) / 2 + 1e-20F);
    among = (among.array() * scale).exp();
    Eigen::MatrixXf gram = Eigen::MatrixXf::Zero(count, count);
    const float* next = among.data();
    for (Index j = 0; j < count; next += count - j, ++j) {
      std::copy_n(next, count - j, &gram(j, j));
      gram(j, j) += ridge;
    }
    const Eigen::VectorXf closeness = (to_query.array() * scale).exp();
    return gram.ldlt().solve(closeness);
  }

 private:
  /// The kernel's width, over the mean squared distance. A wide one is nearly quadratic.
  static constexpr float width = 2.5;
  static constexpr float ridge = 0.1;

  DiagonalKernel<float> kernel_;
};

}  // namespace sca::detail
