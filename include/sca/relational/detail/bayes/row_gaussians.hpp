#pragma once

#include <algorithm>
#include <vector>

#include "sca/relational/detail/scoring/dense.hpp"

// The Gaussian of a row u, given cells in which a target is features'u plus noise.
namespace sca::relational::detail {

/// Sums one row's precision, and its pull: the precision times the mean.
class RowSums {
 public:
  explicit RowSums(Index columns)
      : rows_(divide_up(columns, 8) * 8),
        width_(padded(columns)),
        weighted_(width_ / lane_count, batch),
        features_(batch, width_),
        work_(2, width_) {}

  void reset(const float* prior_precision) {
    outer_.zero(width_ / lane_count, width_);
    std::copy_n(prior_precision, width_, diagonal());
    std::fill_n(pull(), width_, 0.0F);
  }

  /// The precision is this diagonal plus the outer products.
  float* diagonal() { return row(work_, 0); }
  float* pull() { return row(work_, 1); }

  /// Where the next cell's features are to be written.
  float* features() { return row(features_, waiting_); }

  void add(float weight, float target) {
    for (Index k = 0; k < width_; k += lane_count) {
      const Lanes<float> weighted = weight * lanes(features() + k);
      weighted_[k / lane_count][waiting_] = weighted;
      lanes(pull() + k) += target * weighted;
    }
    if (++waiting_ == batch) outer_products();
  }

  /// Only the lower triangle is whole.
  const Strips<float>& outer_products() {
    for (Index s = 0; s < outer_.strips() && waiting_ > 0; ++s) {
      add_product(features_.data(), 1, width_, std::min(rows_, (s + 1) * lane_count), waiting_,
                  weighted_[s], outer_[s]);
    }
    waiting_ = 0;
    return outer_;
  }

 private:
  static constexpr Index batch = 64;

  Index rows_;  ///< Whole tiles of add_product are quicker than parts.
  Index width_;
  Index waiting_ = 0;
  Strips<float> outer_, weighted_;
  Dense features_, work_;
};

/// Up to 16 rows, one in each lane: Cholesky's steps wait on each other, but rows do not.
class RowGaussians {
 public:
  using Columns = std::vector<Lanes<float>>;

  explicit RowGaussians(Index columns)
      : columns_(columns),
        lower_(start(columns), Lanes<float>::Zero()),
        diagonal_(columns, Lanes<float>::Ones()),
        pull_(columns, Lanes<float>::Zero()) {}

  /// `present` is the row as it stands.
  SCA_KERNEL void set(Index lane, RowSums& sums, const float* present) {
    const Strips<float>& outer = sums.outer_products();
    for (Index k = 0; k < columns_; ++k) {
      const float* from = outer[k / lane_count]->data() + k % lane_count;
      float* to = lower_[start(k)].data() + lane;
      for (Index j = 0; j < k * lane_count; j += lane_count) to[j] = from[j];
      diagonal_[k][lane] = sums.diagonal()[k] + outer(k, k);
      pull_[k][lane] = sums.pull()[k] + damping * diagonal_[k][lane] * present[k];
    }
  }

  /// Factors each precision as L L'. The diagonal of L is kept inverted.
  SCA_KERNEL void factor() {
    for (Index k = 0; k < columns_; ++k) {
      Lanes<float>* own = &lower_[start(k)];
      const Lanes<float> pivot = (1 + damping) * diagonal_[k] - inner(own, own, k);
      own[k] = pivot.max(damping * diagonal_[k]).sqrt().inverse();
      pull_[k] = (pull_[k] - inner(own, pull_.data(), k)) * own[k];
      for (Index i = k + 1; i < columns_; ++i) {
        Lanes<float>* below = &lower_[start(i)];
        below[k] = (below[k] - inner(own, below, k)) * own[k];
      }
    }
  }

  /// After factor, turns zeros into the means, and standard normal numbers into draws.
  SCA_KERNEL void solve(Columns& values) const {
    for (Index k = 0; k < columns_; ++k) values[k] += pull_[k];
    for (Index k = columns_ - 1; k >= 0; --k) {
      const Lanes<float>* own = &lower_[start(k)];
      const Lanes<float> value = values[k] *= own[k];
      for (Index j = 0; j < k; ++j) values[j] -= own[j] * value;
    }
  }

  const Columns& diagonal() const { return diagonal_; }

 private:
  /// A slight pull to the present row outweighs what rounding does to the precision.
  static constexpr float damping = 1e-4F;

  static Index start(Index k) { return k * (k + 1) / 2; }

  static Lanes<float> inner(const Lanes<float>* a, const Lanes<float>* b, Index count) {
    Lanes<float> even = Lanes<float>::Zero(), odd = even;
    Index j = 0;
    for (; j + 1 < count; j += 2) {
      even += a[j] * b[j];
      odd += a[j + 1] * b[j + 1];
    }
    if (j < count) even += a[j] * b[j];
    return even + odd;
  }

  Index columns_;
  Columns lower_, diagonal_, pull_;
};

}  // namespace sca::relational::detail
