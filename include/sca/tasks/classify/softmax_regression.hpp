#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "sca/data/items.hpp"
#include "sca/support/lbfgs.hpp"
#include "sca/training/scan.hpp"

namespace sca::detail {

/// Class probabilities that are linear in the features. It adds up many weak signs from all the
/// items, which a few neighbours cannot.
class SoftmaxRegression {
 public:
  /// Learns from every row, with the ridge that suits the `held` ones best.
  SoftmaxRegression(const Items<float>& items, const std::vector<int>& classes, const Rows& held,
                    int threads)
      : count_(std::ranges::max(classes) + 1),
        threads_(threads),
        held_logits_(count_, std::ssize(held)) {
    const Index folds = divide_up(parts * std::ssize(held), items.rows());
    double ridge = strongest_ridge;
    // Trains without one fold of `held`, and returns that fold's loss.
    const auto validate = [&](Index fold) {
      std::vector<int> rest = classes;
      for (Index at = fold; at < std::ssize(held); at += folds) rest[held[at]] = -1;
      train(items, rest, ridge);
      const Eigen::MatrixXf all = logits(items);
      double loss = 0;
      for (Index at = fold; at < std::ssize(held); at += folds) {
        held_logits_.col(at) = all.col(held[at]);
        loss -= all(classes[held[at]], held[at]);
      }
      return loss;
    };

    weights_.setZero(count_ * (items.cols() + 1));
    for (double lowest = validate(0); ridge > weakest_ridge;) {
      const SoftmaxRegression before = *this;
      ridge /= ridge_step;
      const double loss = validate(0);
      if (loss < lowest) {
        lowest = loss;
        continue;
      }
      *this = before;
      ridge *= ridge_step;
      break;
    }
    for (Index fold = 1; fold < folds; ++fold) {
      weights_.setZero();  // They have seen this fold.
      validate(fold);
    }
    train(items, classes, ridge);
  }

  /// The logarithms of the probabilities, with a row a class and a column an item.
  Eigen::MatrixXf logits(const Items<float>& items) const {
    return log_softmax(items, weights_).matrix(count_, count_);
  }

  /// The same for the held rows, each from a fit that did not see it.
  const Eigen::MatrixXf& held_logits() const { return held_logits_; }

 private:
  static constexpr Index parts = 4;  ///< A fold has at most one in so many of the rows.

  /// A ridge is the precision of a weight's prior, on features that vary by about 1.
  static constexpr double strongest_ridge = 256;
  static constexpr double weakest_ridge = 0.1;
  static constexpr double ridge_step = 4;

  /// Training ends when `patience` iterations gain less than this share of the loss.
  static constexpr double tolerance = 2e-3;
  static constexpr Index patience = 5;
  static constexpr Index most_iterations = 100;

  /// `weights` has those of each feature in turn, and then the offsets.
  SCA_KERNEL Strips<float> log_softmax(const Items<float>& items,
                                       const Eigen::VectorXd& weights) const {
    constexpr float no_class = -1e30F;
    Strips<float> by_feature(divide_up(count_, lane_count), items.cols() + 1);
    for (Index at = 0; at < weights.size(); ++at) {
      by_feature(at % count_, at / count_) = static_cast<float>(weights[at]);
    }
    for (Index c = count_; c < padded(count_); ++c) by_feature(c, items.cols()) = no_class;
    Strips<float> result;
    items.project(by_feature, result, threads_);
    for (Index row = 0; row < items.rows(); ++row) {
      float top = no_class;
      float sum = 0;
      for (Index s = 0; s < result.strips(); ++s) {
        top = std::max(top, (result[s][row] += by_feature[s][items.cols()]).maxCoeff());
      }
      for (Index s = 0; s < result.strips(); ++s) sum += chances(result[s][row] -= top).sum();
      for (Index s = 0; s < result.strips(); ++s) result[s][row] -= std::log(sum);
    }
    return result;
  }

  /// The floor keeps denormals out of the products.
  static Lanes<float> chances(const Lanes<float>& logits) {
    return quick_exp<float>(logits.max(-40.0F));
  }

  /// Goes on from the present weights. Rows of class -1 are left out.
  SCA_ONCE void train(const Items<float>& items, const std::vector<int>& classes, double ridge) {
    const auto function = [&](const Eigen::VectorXd& x, Eigen::VectorXd& gradient) SCA_FLATTEN {
      Strips<float> errors = log_softmax(items, x);
      Strips<float> by_offset(errors.strips(), 1);
      double loss = 0;
      for (Index row = 0; row < items.rows(); ++row) {
        const int own = classes[row];
        if (own >= 0) loss -= errors(own, row);
        for (Index s = 0; s < errors.strips(); ++s) {
          errors[s][row] = chances(errors[s][row]) * static_cast<float>(own >= 0);
        }
        if (own >= 0) errors(own, row) -= 1;
        for (Index s = 0; s < errors.strips(); ++s) by_offset[s][0] += errors[s][row];
      }
      const Strips<float> by_feature = items.back(errors, threads_);
      for (Index at = 0; at < x.size(); ++at) {
        const bool is_offset = at / count_ == items.cols();
        const double prior = is_offset ? weakest_ridge : ridge;
        loss += prior * x[at] * x[at] / 2;
        gradient[at] = prior * x[at] + (is_offset ? by_offset(at % count_, 0)
                                                  : by_feature(at % count_, at / count_));
      }
      return loss;
    };
    std::vector<double> losses;
    minimize(function, weights_, [&](const Eigen::VectorXd&, double loss) {
      losses.push_back(loss);
      const Index done = std::ssize(losses);
      return done <= patience ||
             (done < most_iterations && losses[done - 1 - patience] - loss > tolerance * loss);
    });
  }

  Index count_;
  int threads_;
  Eigen::VectorXd weights_;
  Eigen::MatrixXf held_logits_;
};

}  // namespace sca::detail
