#pragma once

#include <algorithm>
#include <vector>

#include "sca/relational/detail/scoring/factors.hpp"

namespace sca::relational::detail {

/// Multiplies a row of independent numbers, given by means and variances, by another.
SCA_FLATTEN inline void multiply_moments(float* mean, float* variance, const float* by_mean,
                                         const float* by_variance, Index width) {
  for (Index k = 0; k < width; k += lane_count) {
    const Lanes<float> m = lanes(by_mean + k), v = lanes(by_variance + k);
    lanes(variance + k) = lanes(variance + k) * (m * m + v) + lanes(mean + k).square() * v;
    lanes(mean + k) *= m;
  }
}

/// What a Bayesian fit knows beyond the means, which are its Factors. Other fits leave it empty.
struct Uncertainty {
  /// Laid out as the factors' blocks, each with one more row: that of an unseen entity.
  std::vector<Dense> variances;
  std::vector<double> noise;  ///< For each Gaussian relation, the variance of a cell of weight 1.
  /// For each relation, multiplies the variance of a score whose ids are all known.
  std::vector<double> corrections;

  Uncertainty() = default;
  explicit Uncertainty(const Factors& shape)
      : noise(shape.relations()), corrections(shape.relations(), 1) {
    for (const Dense& block : shape.blocks) {
      variances.emplace_back(Dense::Zero(block.rows() + 1, block.cols()));
    }
  }

  /// The variance of each cell's score: within the runs of columns, and among them.
  SCA_ONCE Eigen::VectorXd of_scores(const Factors& means, int r, const Cells& cells) const {
    const Index width = means.width(), runs = means.runs(), length = means.columns() / runs;
    Eigen::VectorXd result(cells.size());
    Dense work = Dense::Zero(3, width);
    float *mean = row(work, 0), *variance = row(work, 1), *zeros = row(work, 2);
    const auto multiply = [&](Index block, Index i) {
      multiply_moments(mean, variance, i == unseen ? zeros : row(means.blocks[block], i),
                       at(block, i), width);
    };
    for (Index e = 0; e < cells.size(); ++e) {
      std::fill_n(mean, width, 1.0F);
      std::fill_n(variance, width, 0.0F);
      if (means.core_kind(r) == Core::diagonal) multiply(means.core_block(r), 0);
      double biases = 0, sum = 0, squares = 0;
      for (int mode = 0; mode < cells.arity; ++mode) {
        multiply(means.relation(r).types[mode], cells[e][mode]);
        biases += *at(means.bias_block(r, mode), cells[e][mode]);
      }
      for (Index run = 0; run < runs; ++run) {
        const double score = Eigen::ArrayXf::Map(mean + run * length, length).sum();
        sum += score;
        squares += score * score;
      }
      const double among = std::max(squares - sum * sum / static_cast<double>(runs), 0.0);
      const double scale = means.scale(r);
      result[e] = biases + scale * scale * static_cast<double>(runs) *
                               (Eigen::ArrayXf::Map(variance, width).sum() + among);
      if (!has_unseen(cells[e], cells.arity)) result[e] *= corrections[r];
    }
    return result;
  }

 private:
  const float* at(Index block, Index i) const {
    return row(variances[block], i == unseen ? variances[block].rows() - 1 : i);
  }
};

}  // namespace sca::relational::detail
