#pragma once

#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "sca/support/random.hpp"

namespace sca::relational::detail {

/// Proves that a symmetric matrix S has no eigenvalue below a given floor, from products alone.
///
/// Ritz values err on the wrong side for that. But each Lanczos vector is p(S) v for a known
/// polynomial p, and has length 1. If p is huge at the floor and has no root below it, an
/// eigenvector down there must be all but orthogonal to the random start v, which is unlikely.
/// The vectors need not stay orthogonal, so only two are kept.
class Lanczos {
 public:
  using Product = std::function<Eigen::VectorXd(const Eigen::VectorXd&)>;
  enum class Outcome { proven, refuted, open };

  /// The chance, for any matrix, that a floor is wrongly proven.
  static constexpr double risk = 1e-9;

  Lanczos(Product product, Index size, Random& random)
      : product_(std::move(product)),
        now_(random.normal(size, 1)),
        before_(Eigen::VectorXd::Zero(size)) {
    now_ /= now_.norm();
  }

  Index steps() const { return std::ssize(diagonal_); }

  void advance(int count) {
    // A length of 0 says that the start has no more eigenvectors to show.
    for (; count > 0 && (steps() == 0 || lengths_.back() > 0); --count) {
      Eigen::VectorXd next = product_(now_);
      if (steps() > 0) next -= lengths_.back() * before_;
      next -= diagonal_.emplace_back(next.dot(now_)) * now_;
      if (lengths_.emplace_back(next.norm()) > 0) next /= lengths_.back();
      before_ = std::exchange(now_, std::move(next));
    }
  }

  Outcome judge(double floor) const {
    const double huge = std::sqrt(static_cast<double>(now_.size())) / risk;
    double value = 1, carried = 0;
    for (Index k = 0; k < steps(); ++k) {
      const double next = (diagonal_[k] - floor) * value - carried;
      if (!(next > 0)) return Outcome::refuted;
      if (next >= huge * lengths_[k]) return Outcome::proven;
      carried = lengths_[k] * value;
      value = next / lengths_[k];
    }
    return Outcome::open;
  }

 private:
  Product product_;
  Eigen::VectorXd now_, before_;
  std::vector<double> diagonal_, lengths_;
};

}  // namespace sca::relational::detail
