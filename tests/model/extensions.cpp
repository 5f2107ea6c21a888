#include "catch.hpp"
#include "model/problems.hpp"
#include "sca/fit.hpp"

namespace {
namespace extension_test {

using namespace problems;

/// d = (sum over features j of |l_j (u_j - v_j)|)^2, whose balls are diamonds.
class Manhattan {
 public:
  using Scalar = double;
  static constexpr bool has_rank = false;

  class Kernel {
   public:
    void prepare(const sca::Items<double>& items, const Eigen::MatrixXd& factors, Index, int) {
      factors_ = factors;
      items_.setZero(items.cols(), items.rows());
      for (Index row = 0; row < items.rows(); ++row) {
        items.for_each(row, [&](Index column, double value) { items_(column, row) = value; });
      }
    }

    void distances(const Kernel& seconds, std::span<const sca::Edge> edges,
                   Eigen::Ref<Eigen::MatrixXd> out) const {
      for (Index i = 0; i < std::ssize(edges); ++i) {
        for (Index k = 0; k < factors_.rows(); ++k) {
          const double length = this->length(seconds, edges[i], k);
          out(i, k) = length * length;
        }
      }
    }

    Eigen::MatrixXd gradient(std::span<const sca::Edge> edges, const Eigen::MatrixXd& weights,
                             int) const {
      Eigen::MatrixXd sum = Eigen::MatrixXd::Zero(factors_.rows(), factors_.cols());
      for (Index i = 0; i < std::ssize(edges); ++i) {
        for (Index k = 0; k < sum.rows(); ++k) {
          const double pull = 2 * weights(i, k) * length(*this, edges[i], k);
          for (Index j = 0; j < sum.cols(); ++j) {
            sum(k, j) += pull * std::copysign(gap(*this, edges[i], j), factors_(k, j));
          }
        }
      }
      return sum;
    }

   private:
    double gap(const Kernel& seconds, sca::Edge edge, Index j) const {
      return items_(j, edge.first) - seconds.items_(j, edge.second);
    }

    double length(const Kernel& seconds, sca::Edge edge, Index k) const {
      double sum = 0;
      for (Index j = 0; j < items_.rows(); ++j)
        sum += std::abs(factors_(k, j) * gap(seconds, edge, j));
      return sum;
    }

    Eigen::MatrixXd factors_;
    Eigen::MatrixXd items_;
  };

  explicit Manhattan(Eigen::MatrixXd factor) : factor_(std::move(factor)) {}

  const Eigen::MatrixXd& factor() const { return factor_; }

  template <class Difference>
  double distance(const Difference& difference) const {
    double sum = 0;
    difference.for_each([&](Index j, double delta) { sum += std::abs(factor_(0, j) * delta); });
    return sum * sum;
  }

 private:
  Eigen::MatrixXd factor_;
};

/// p = 1 / (1 + d^2 e^-b), which has a heavy tail.
class Cauchy {
 public:
  explicit Cauchy(double bias = 0) : scale_(std::exp(-bias)) {}

  sca::LocalValue<double> operator()(const sca::Lanes<double>& distance) const {
    const sca::Lanes<double> odds = distance.square() * scale_;
    const sca::Lanes<double> p = (odds + 1).inverse();
    return {p, odds * p, -2 * scale_ * distance * p * p, odds * p * p};
  }

 private:
  double scale_;
};

TEST_CASE("A user's own metric and local similarity train, by either recipe") {
  const Eigen::MatrixXd items = sca::Random(1).normal(70, 4);
  const sca::Split split = sca::split_by_pair(
      all_pairs(70,
                [&](Index i, Index j) {
                  const Eigen::RowVectorXd gap = (items.row(i) - items.row(j)).cwiseAbs();
                  return gap[0] + 2 * gap[1] < 1.5 || gap[2] < 0.3;
                }),
      0.3);
  sca::SCAModel<Manhattan, Cauchy> model(GENERATE(sca::ModelOptions(fixed), sca::paper_recipe(2)));
  model.fit(items, split.training, {.max_iterations = 40});
  CHECK(accuracy(model, items, split.held_out) > 0.9);

  const Index diamond =
      std::abs(model.component(1).projection()(1)) > std::abs(model.component(0).projection()(1));
  const auto& component = model.component(diamond);
  const Eigen::RowVectorXd weights = component.projection().cwiseAbs();
  CHECK(std::abs(weights[1] / weights[0] - 2) < 0.5);
  const double length = weights.dot((items.row(0) - items.row(1)).cwiseAbs());
  const sca::Explanation why = model.explain(items.row(0), items.row(1));
  CHECK(inputs::gap(why.components[diamond].probability,
                    1 / (1 + std::pow(length, 4) * std::exp(-component.bias()))) < 1e-9);
}

}  // namespace extension_test
}  // namespace
