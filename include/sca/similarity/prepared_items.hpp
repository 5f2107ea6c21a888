#pragma once

#include <span>
#include <type_traits>
#include <vector>

#include "sca/similarity/diagonal_kernel.hpp"
#include "sca/similarity/parameters.hpp"

namespace sca::detail {

/// All the work that a model does once for each item: the metric's, and the gates. A pair's
/// distance in a component is that of its factor, plus its weighted views.
template <Metric MetricType, class Local>
class PreparedItems {
 public:
  using Scalar = typename MetricType::Scalar;
  using Block = Inference<Scalar, Local>;
  using Table = Eigen::Ref<Matrix<Scalar>>;

  SCA_ONCE void prepare(const Items<Scalar>& items, const Parameters& parameters, int threads) {
    items_ = items;
    components_ = parameters.components();
    form_ = parameters.factors.size() == 0                 ? Form::none
            : MetricType::has_rank && !parameters.diagonal ? Form::factor
                                                           : Form::weights;
    const auto narrow = [](const Eigen::MatrixXd& values) -> Matrix<Scalar> {
      return values.cast<Scalar>();
    };
    with_kernel([&](auto& kernel) {
      kernel.prepare(items, narrow(parameters.factors), components_, threads);
    });
    view_weights_ = narrow(parameters.view_weights);
    feature_views_ = parameters.views.rows();
    if (feature_views_ > 0)
      views_.prepare(items, narrow(parameters.views), feature_views_, threads);

    if (!parameters.gated()) {
      gates_ = {};
      return;
    }
    items.project(Strips<Scalar>(narrow(parameters.gate_weights), components_), gates_, threads);
    const Strips<Scalar> offsets(narrow(parameters.gate_offsets), components_);
    parallel_ranges(items.rows(), 1024, threads, [&](Index begin, Index count) {
      for (Index strip = 0; strip < gates_.strips(); ++strip) {
        for (Lanes<Scalar>& gate : std::span(gates_[strip] + begin, count)) {
          gate = gate_opening<Scalar>(gate + *offsets[strip]);
        }
      }
    });
  }

  Index views() const { return view_weights_.cols(); }

  /// gates()(component, item). It has no strips if the model has no gates.
  const Strips<Scalar>& gates() const { return gates_; }

  /// Writes out(edge, component). An edge's second row is one of `seconds`.
  SCA_ONCE void distances(const PreparedItems& seconds, std::span<const Edge> edges,
                          Matrix<Scalar>& out) const {
    factor_distances(seconds, edges, out.topRows(std::ssize(edges)));
    add_views(seconds, edges, out);
  }

  /// The two parts of distances(), for training, which finds the views only once.
  SCA_ONCE void factor_distances(const PreparedItems& seconds, std::span<const Edge> edges,
                                 Table out) const {
    if (form_ == Form::factor) factor_.distances(seconds.factor_, edges, out);
    if (form_ == Form::weights) weights_.distances(seconds.weights_, edges, out);
    if (form_ == Form::none) out.setZero();
  }

  SCA_ONCE Matrix<Scalar> view_distances(const PreparedItems& seconds,
                                         std::span<const Edge> edges) const {
    Matrix<Scalar> result(std::ssize(edges), views());
    if (feature_views_ > 0)
      views_.distances(seconds.views_, edges, result.leftCols(feature_views_));
    std::vector<float> found(views() - feature_views_);
    for (Index i = 0; i < std::ssize(edges) && !found.empty(); ++i) {
      const Edge soon = edges[std::min(i + 3, std::ssize(edges) - 1)];
      items_.records().prefetch(soon.first);
      seconds.items_.records().prefetch(soon.second);
      items_.records().compare(seconds.items_.records(), edges[i], found.data());
      for (Index view = 0; view < std::ssize(found); ++view)
        result(i, feature_views_ + view) = found[view];
    }
    return result;
  }

  /// Adds `count` rows of view_distances(), from `begin`, to the same rows of `out`.
  SCA_ONCE void add_views(const Matrix<Scalar>& in_views, Index begin, Index count,
                          Matrix<Scalar>& out) const {
    for (Index view = 0; view < views(); ++view) {
      for (Index k = 0; k < components_; ++k) {
        const Scalar weight = view_weights_(k, view) * view_weights_(k, view);
        if (weight == 0) continue;
        out.col(k).segment(begin, count) += weight * in_views.col(view).segment(begin, count);
      }
    }
  }

  /// The gradient in the factors of the sum of weights(edge, component) times the distances.
  SCA_ONCE Matrix<Scalar> gradient(std::span<const Edge> edges, const Matrix<Scalar>& weights,
                                   int threads) const {
    Matrix<Scalar> result(0, items_.cols());
    with_kernel([&](auto& kernel) { result = kernel.gradient(edges, weights, threads); });
    return result;
  }

  /// Runs `block` on the first 16 of `edges`, whose distances start at that `row`. Lanes past the
  /// last edge hold finite values of no meaning.
  SCA_KERNEL void infer(const PreparedItems& seconds, std::span<const Edge> edges,
                        const Matrix<Scalar>& distances, Index row, Block& block) const {
    const auto edge = [&](Index i) { return edges[std::min(i, std::ssize(edges) - 1)]; };
    for (Index strip = 0; strip < gates_.strips(); ++strip) {
      const auto both = [&](Index i) {
        return gates_[strip][edge(i).first] * seconds.gates_[strip][edge(i).second];
      };
      transpose<Scalar>(both, [&](int lane, const Lanes<Scalar>& gates) {
        block[strip * lane_count + lane].gates = gates;
      });
    }
    if (items_.has_short_rows() || seconds.items_.has_short_rows()) {
      for (Index i = 0; i < lane_count; ++i) {
        block.presence[i] =
            items_.presence_of(edge(i).first) * seconds.items_.presence_of(edge(i).second);
      }
    }
    for (Index k = 0; k < components_; ++k) {
      block[k].distance = distances.col(k).template segment<lane_count>(row);
    }
    block.run();
  }

  /// Writes the distances of each of `firsts` to `count` consecutive items, `stride` rows apart.
  SCA_ONCE void grid(const PreparedItems& seconds, std::span<const Index> firsts, Index begin,
                     Index count, Index stride, Matrix<Scalar>& out) const {
    const auto edges = [&] {
      std::vector<Edge> all;
      all.reserve(firsts.size() * stride);
      for (const Index first : firsts) {
        for (Index i = 0; i < stride; ++i) {
          all.push_back(edge_of(first, begin + std::min(i, count - 1)));
        }
      }
      return all;
    };
    if constexpr (requires { factor_.grid(factor_, firsts, begin, count, stride, out); }) {
      if (form_ == Form::factor) {
        factor_.grid(seconds.factor_, firsts, begin, count, stride, out);
        if (views() > 0) add_views(seconds, edges(), out);
        return;
      }
    }
    distances(seconds, edges(), out);
  }

 private:
  using Kernel = typename MetricType::Kernel;
  /// What gives a distance from one weight a feature.
  using WeightKernel = std::conditional_t<MetricType::has_rank, DiagonalKernel<Scalar>, Kernel>;

  enum class Form { none, weights, factor };

  void with_kernel(this auto& self, const auto& visit) {
    if (self.form_ == Form::factor) visit(self.factor_);
    if (self.form_ == Form::weights) visit(self.weights_);
  }

  void add_views(const PreparedItems& seconds, std::span<const Edge> edges,
                 Matrix<Scalar>& out) const {
    if (views() > 0) add_views(view_distances(seconds, edges), 0, std::ssize(edges), out);
  }

  Items<Scalar> items_;
  Form form_ = Form::none;
  Kernel factor_;
  WeightKernel weights_;
  WeightKernel views_;
  Matrix<Scalar> view_weights_;
  Strips<Scalar> gates_;
  Index components_ = 0;
  Index feature_views_ = 0;
};

}  // namespace sca::detail
