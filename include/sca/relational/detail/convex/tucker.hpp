#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "sca/relational/detail/convex/unfolding.hpp"
#include "sca/relational/detail/scoring/factors.hpp"

namespace sca::relational::detail {

/// A tensor cut down to a basis in each mode but one, and rounded to float. Each fibre of the core
/// along that mode is one CP column, whose other modes hold one basis vector each.
class Tucker {
 public:
  /// `bases` have orthonormal columns. That of the mode `along` is ignored.
  Tucker(Eigen::VectorXd tensor, std::vector<Index> sizes, std::vector<Eigen::MatrixXd> bases,
         int along)
      : core_(std::move(tensor)),
        sizes_(std::move(sizes)),
        bases_(std::move(bases)),
        along_(along) {
    for (int mode = 0; mode < modes(); ++mode) {
      if (mode == along) continue;
      Eigen::MatrixXd& basis = bases_[mode];
      if (basis.cols() == 0) basis.setZero(sizes_[mode], 1);
      multiply(core_, sizes_, mode, basis.transpose());
      round(basis.data(), basis.size());
    }
    round(core_.data(), core_.size());
  }

  int columns() const { return static_cast<int>(core_.size() / sizes_[along_]); }

  /// Every cell, just as the columns give it.
  Eigen::VectorXd expanded() const {
    Eigen::VectorXd tensor = core_;
    std::vector<Index> sizes = sizes_;
    for (int mode = 0; mode < modes(); ++mode) {
      if (mode != along_) multiply(tensor, sizes, mode, bases_[mode]);
    }
    return tensor;
  }

  /// Into the embeddings of the first relation.
  void write(Factors& factors) const {
    const Eigen::MatrixXd fibres = Unfolding(sizes_, along_)(core_);
    for (Index column = 0; column < columns(); ++column) {
      Index rest = column;
      for (int mode = modes() - 1; mode >= 0; --mode) {
        const double* from =
            mode == along_ ? &fibres(0, column) : &bases_[mode](0, rest % sizes_[mode]);
        if (mode != along_) rest /= sizes_[mode];
        Dense& to = factors.embedding(0, mode);
        for (Index i = 0; i < to.rows(); ++i) to(i, column) = static_cast<float>(from[i]);
      }
    }
  }

 private:
  int modes() const { return static_cast<int>(sizes_.size()); }

  static void round(double* values, Index count) {
    for (Index k = 0; k < count; ++k) values[k] = static_cast<float>(values[k]);
  }

  static void multiply(Eigen::VectorXd& tensor, std::vector<Index>& sizes, int mode,
                       const Eigen::MatrixXd& matrix) {
    const Unfolding unfolding(sizes, mode);
    tensor = unfolding.fold(precise_product(matrix, unfolding(tensor)));
    sizes[mode] = matrix.rows();
  }

  Eigen::VectorXd core_;
  std::vector<Index> sizes_;  ///< Of the core.
  std::vector<Eigen::MatrixXd> bases_;
  int along_;
};

}  // namespace sca::relational::detail
