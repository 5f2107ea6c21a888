#pragma once

#include <vector>

#include "sca/relational/detail/scoring/uncertainty.hpp"

namespace sca::relational::detail {

/// The blocks whose rows multiply in a relation's score: its types, and then any diagonal core.
inline std::vector<Index> terms_of(const Factors& factors, int r) {
  std::vector<Index> terms(factors.relation(r).types.begin(), factors.relation(r).types.end());
  if (factors.core_kind(r) == Core::diagonal) terms.push_back(factors.core_block(r));
  return terms;
}

/// The product of a cell's rows, with one term left out, or none if that is -1.
class Product {
 public:
  /// With no `uncertainty` the rows are exact, and no variance is written.
  Product(const Factors& factors, const Uncertainty* uncertainty, int r, int open)
      : width_(factors.width()), exact_(!uncertainty) {
    const std::vector<Index> blocks = terms_of(factors, r);
    for (int term = 0; term < std::ssize(blocks); ++term) {
      if (term == open) continue;
      const bool core = term == factors.relation(r).arity();
      terms_.push_back({factors.blocks[blocks[term]].data(),
                        exact_ ? nullptr : uncertainty->variances[blocks[term]].data(),
                        core ? nullptr : factors.bias(r, term).data(), term});
    }
  }

  /// Writes the means and variances of its columns, and returns the sum of the terms' biases.
  float operator()(const std::int32_t* cell, float* mean, float* variance) const {
    float biases = 0;
    for (const Multiplicand& term : terms_) {
      const Index at = term.biases ? cell[term.mode] * width_ : 0;
      if (term.biases) biases += term.biases[cell[term.mode]];
      if (&term == terms_.data()) {
        for (Index k = 0; k < width_; k += lane_count) {
          lanes(mean + k) = lanes(term.means + at + k);
          if (!exact_) lanes(variance + k) = lanes(term.variances + at + k);
        }
      } else if (exact_) {
        for (Index k = 0; k < width_; k += lane_count) {
          lanes(mean + k) *= lanes(term.means + at + k);
        }
      } else {
        multiply_moments(mean, variance, term.means + at, term.variances + at, width_);
      }
    }
    return biases;
  }

 private:
  struct Multiplicand {
    const float *means, *variances, *biases;  ///< A core has one row, and no bias.
    int mode;
  };

  Index width_;
  bool exact_;
  std::vector<Multiplicand> terms_;
};

}  // namespace sca::relational::detail
