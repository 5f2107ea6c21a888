#pragma once

#include <utility>
#include <vector>

#include "sca/similarity/prepared_items.hpp"
#include "sca/training/likelihood.hpp"
#include "sca/training/pair_set.hpp"

namespace sca::detail {

/// The likelihood on a metric's kernel. An evaluation makes three passes over one table with a row
/// a pair and a column a component: the kernel fills it with distances, the loss replaces each by
/// its derivative, and the kernel turns those into the gradient.
template <Metric MetricType, class Local>
class KernelLikelihood final : public Likelihood {
 public:
  using Scalar = typename MetricType::Scalar;

  SCA_ONCE KernelLikelihood(const ItemView& items, const Coordinates& coordinates,
                            const Pairs& pairs, int threads)
      : pairs_(items, coordinates, pairs), threads_(threads) {}

  Index features() const override { return pairs_.items.cols(); }

  SCA_ONCE double loss(const Parameters& parameters, Parameters* gradient) override {
    measure(parameters);
    const Index components = parameters.components();
    const Strips<Scalar>& gates = prepared_.gates();
    // Each part has a sum for every gate of every item, so there are few parts if items are many.
    const Index gate_strips = gradient ? gates.strips() : 0;
    const Index parts = gate_strips > 0 ? pairs_.size() / (4 * pairs_.items.rows()) : max_parts;
    std::vector<Strips<Scalar>> by_gate(part_count(parts));
    for (auto& part : by_gate) part.zero(gate_strips, pairs_.items.rows());

    const auto slope = static_cast<Scalar>(parameters.calibration.slope);
    const auto visit = [&](Index part, Index begin, Block& block, Values* sums) {
      infer(begin, block);
      const Values weight = weights(begin);
      const Values sign = signs(weight);
      // The loss is softplus(error), but see gross_error.
      const Values error = -sign * block.log_odds();
      const Values odds = error.min(gross).exp();
      const Values excess = (error / gross).max(Scalar(1));
      const Values wrong = odds / (odds + Scalar(1));
      sums[0] += weight.abs() * ((odds + Scalar(1)).log() + excess.log() * wrong * gross);
      if (!gradient) return;

      const Values by_log_odds = -weight * wrong / excess;
      sums[1] += by_log_odds * block.raw_log_odds;
      sums[2] += by_log_odds;
      const Values by_raw = by_log_odds * slope / block.similar;
      std::array<Values, max_components> by_log_gates;
      for (Index k = 0; k < components; ++k) {
        const auto& c = block[k];
        const Values by_open = by_raw / c.silent * c.gates;
        const Values by_probability = by_open * c.reliability;
        cells(begin, k) = by_probability * c.local.by_distance;
        sums[3 + k] += by_probability * c.local.by_bias;
        sums[3 + components + k] += by_open * c.local.probability;
        by_log_gates[k] = by_probability * c.local.probability;
      }
      collect_on_items(begin, components, by_log_gates.data(), by_gate[part]);
    };
    const Eigen::VectorXd means = average(parameters, 3 + 2 * components, parts, visit);

    if (gradient) {
      gradient->calibration = {means[1], means[2]};
      gradient->biases = means.segment(3, components);
      gradient->reliabilities = means.tail(components) * (1 - probability_floor);
      gradient->factors = factor_gradient(prepared_.kernel());
      set_gate_gradient(ordered_sum(std::move(by_gate)), components, *gradient);
    }
    return means[0];
  }

  SCA_ONCE Expectation expect(const Parameters& parameters) override {
    measure(parameters);
    const Index components = parameters.components();
    posteriors_.resize(table_.rows(), components);
    const auto visit = [&](Index, Index begin, Block& block, Values* sums) {
      infer(begin, block);
      const Values weight = weights(begin).abs();
      const Values similar = signs(weights(begin)).max(Scalar(0));
      const Values error = (Scalar(1) - 2 * similar) * block.raw_log_odds;
      sums[0] += weight * (error.max(Scalar(0)) + ((-error.abs()).exp() + Scalar(1)).log());
      for (Index k = 0; k < components; ++k) {
        const Values posterior = similar * block.posterior_if_similar(k) +
                                 (Scalar(1) - similar) * block.posterior_if_dissimilar(k);
        posteriors_.col(k).template segment<lane_count>(begin) = posterior.min(Scalar(1));
        sums[1 + k] += weight * similar * block[k].fires / block.similar;
        sums[1 + components + k] += weight * posterior;
      }
    };
    const Eigen::ArrayXd means = average(parameters, 1 + 2 * components, max_parts, visit);
    const Eigen::ArrayXd fired = means.tail(components) * (1 - probability_floor) + 1e-300;
    return {means[0], (means.segment(1, components) / fired).min(1.0)};
  }

  SCA_ONCE double expected_loss(const Parameters& parameters, Parameters& gradient) override {
    measure(parameters);
    const Index components = parameters.components();
    const auto visit = [&](Index, Index begin, Block& block, Values* sums) {
      const Values weight = weights(begin).abs();
      for (Index k = 0; k < components; ++k) {
        const Values distance = cells(begin, k);
        const Values within = block.before_tail(k, distance);
        const LocalValue<Scalar> local = block[k].similarity(within);
        const Values on = weight * posteriors_.col(k).template segment<lane_count>(begin).array();
        const Values off = weight - on;
        const Values p = local.probability + Block::tiny;
        const Values q = local.complement + Scalar(1e-20);
        sums[0] -= on * (p.log() - (distance - within)) + off * q.log();
        const Values by_probability = off / q - on / p;
        cells(begin, k) = by_probability * local.by_distance;
        sums[1 + k] += by_probability * local.by_bias;
      }
    };
    const Eigen::VectorXd means = average(parameters, 1 + components, max_parts, visit);
    gradient.biases = means.tail(components);
    gradient.factors = factor_gradient(prepared_.kernel());
    return means[0];
  }

  SCA_ONCE Eigen::MatrixXd matrix_gradient() override {
    // The gradient in L is 2 L times the gradient in M, so take it at L = I.
    const Index features = pairs_.items.cols();
    Matrix<Scalar> identities = Matrix<Scalar>::Zero(table_.cols() * features, features);
    for (Index row = 0; row < identities.rows(); ++row) identities(row, row % features) = 1;
    typename MetricType::Kernel kernel;
    kernel.prepare(pairs_.items, identities, table_.cols(), threads_);
    return factor_gradient(kernel) / 2;
  }

  SCA_ONCE Eigen::VectorXd mean_distances(const Parameters& parameters, double cap) override {
    measure(parameters);
    const auto visit = [&](Index, Index begin, Block& block, Values* sums) {
      for (Index k = 0; k < block.size(); ++k)
        sums[k] += weights(begin).abs() * cells(begin, k).min(static_cast<Scalar>(cap));
    };
    return average(parameters, parameters.components(), max_parts, visit);
  }

  SCA_ONCE Eigen::VectorXd own_shares(const Parameters& parameters) override {
    measure(parameters);
    const Index components = parameters.components();
    const auto visit = [&](Index, Index begin, Block& block, Values* sums) {
      infer(begin, block);
      const Values weight = weights(begin).max(Scalar(0));
      sums[0] += weight;
      for (Index k = 0; k < components; ++k) {
        const Values share = block.share(k);
        sums[1 + k] += weight * share * share;
      }
    };
    const Eigen::VectorXd means = average(parameters, 1 + components, max_parts, visit);
    return means.tail(components) / means[0];
  }

  SCA_ONCE Scores scores(const Parameters& parameters) override {
    measure(parameters);
    Vector<Scalar> log_odds(table_.rows());
    average(parameters, 0, max_parts, [&](Index, Index begin, Block& block, Values*) {
      infer(begin, block);
      log_odds.template segment<lane_count>(begin) = block.log_odds();
    });
    return {log_odds.head(pairs_.size()).template cast<double>(),
            pairs_.weights.head(pairs_.size()).template cast<double>()};
  }

  SCA_ONCE Eigen::MatrixXd agreement(const Eigen::MatrixXd& directions) override {
    return pairs_.agreement(directions, threads_);
  }

  SCA_ONCE Eigen::MatrixXd project(const Eigen::MatrixXd& directions) override {
    const Index count = directions.rows();
    return pairs_.project(directions, threads_).matrix(count, count).template cast<double>();
  }

 private:
  using Values = Lanes<Scalar>;
  using Block = Inference<Scalar, Local>;

  static constexpr auto gross = static_cast<Scalar>(gross_error);
  static constexpr Index max_parts = 32;
  static constexpr Index pairs_a_sum = 2048;  ///< Then a sum moves from Scalar to double.

  Values weights(Index begin) const { return pairs_.weights.template segment<lane_count>(begin); }
  auto cells(Index begin, Index k) {
    return table_.col(k).template segment<lane_count>(begin).array();
  }

  static Values signs(const Values& weights) {
    return (weights * std::numeric_limits<Scalar>::max()).min(Scalar(1)).max(Scalar(-1));
  }

  /// Fills the table with distances. Long ranges reuse a strip while it is in the cache.
  void measure(const Parameters& parameters) {
    prepared_.prepare(pairs_.items, parameters, threads_);
    table_.resize(pairs_.weights.size(), parameters.components());
    table_.bottomRows(table_.rows() - pairs_.size()).setZero();
    const Index range = divide_up(pairs_.size(), 4 * thread_count(threads_));
    parallel_ranges(pairs_.size(), std::max<Index>(range, 1024), threads_,
                    [&](Index begin, Index count) {
                      prepared_.kernel().distances(prepared_.kernel(),
                                                   std::span(pairs_.edges).subspan(begin, count),
                                                   table_.middleRows(begin, count));
                    });
  }

  void infer(Index begin, Block& block) const {
    // The processor follows only a few of the table's columns by itself.
    const Index ahead = std::min(begin + 4 * lane_count, table_.rows() - 1);
    for (Index k = 0; k < table_.cols(); ++k) __builtin_prefetch(&table_(ahead, k));
    prepared_.infer(prepared_, std::span(pairs_.edges).subspan(begin), table_, begin, block);
  }

  Index part_count(Index wanted) const {
    return std::clamp<Index>(wanted, 1, std::min(max_parts, divide_up(pairs_.size(), pairs_a_sum)));
  }

  /// Calls visit(part, begin, block, sums) for each 16 pairs, and averages the `count` sums.
  /// The parts depend on the data alone, and so do the bits of the result.
  template <class Visit>
  Eigen::VectorXd average(const Parameters& parameters, Index count, Index wanted_parts,
                          const Visit& visit) {
    const Index parts = part_count(wanted_parts);
    const Index blocks = table_.rows() / lane_count;
    std::vector<Eigen::VectorXd> totals(parts, Eigen::VectorXd::Zero(count));
    parallel_for(parts, threads_, [&](Index part) SCA_FLATTEN {
      Block block(parameters.calibration);
      parameters.configure(block);
      std::vector<Values> sums(count);
      const Index end = blocks * (part + 1) / parts * lane_count;
      for (Index begin = blocks * part / parts * lane_count; begin < end;) {
        std::fill(sums.begin(), sums.end(), Values::Zero());
        for (const Index stop = std::min(end, begin + pairs_a_sum); begin < stop;
             begin += lane_count) {
          visit(part, begin, block, sums.data());
        }
        for (Index i = 0; i < count; ++i) totals[part][i] += sums[i].sum();
      }
    });
    return ordered_sum(std::move(totals)) / static_cast<double>(pairs_.size());
  }

  Eigen::MatrixXd factor_gradient(const typename MetricType::Kernel& kernel) const {
    return kernel.gradient(pairs_.edges, table_, threads_).template cast<double>() /
           static_cast<double>(pairs_.size());
  }

  /// Adds values[component][pair] to both items of each of 16 pairs.
  void collect_on_items(Index begin, Index components, const Values* values,
                        Strips<Scalar>& by_item) const {
    const Index count = std::min<Index>(lane_count, pairs_.size() - begin);
    for (Index strip = 0; strip < by_item.strips(); ++strip) {
      const auto of_component = [&](int lane) -> Values {
        const Index k = strip * lane_count + lane;
        return k < components ? values[k] : Values::Zero();
      };
      transpose<Scalar>(of_component, [&](int i, const Values& of_pair) {
        if (i >= count) return;
        by_item[strip][pairs_.edges[begin + i].first] += of_pair;
        by_item[strip][pairs_.edges[begin + i].second] += of_pair;
      });
    }
  }

  /// `by_gate` holds the derivative in the logarithm of each item's gates.
  void set_gate_gradient(Strips<Scalar> by_gate, Index components, Parameters& gradient) const {
    if (by_gate.strips() == 0) return;
    constexpr auto floor = static_cast<Scalar>(probability_floor);
    const Scalar mean = 1 / ((1 - floor) * static_cast<Scalar>(pairs_.size()));
    Strips<Scalar> offsets(by_gate.strips(), 1);
    for (Index strip = 0; strip < by_gate.strips(); ++strip) {
      for (Index item = 0; item < by_gate.columns(); ++item) {
        const Values& gate = prepared_.gates()[strip][item];
        by_gate[strip][item] *= (gate - floor) * (Scalar(1) - gate) / gate * mean;
        *offsets[strip] += by_gate[strip][item];
      }
    }
    gradient.gate_offsets = offsets.matrix(components, components).template cast<double>();
    gradient.gate_weights =
        pairs_.items.back(by_gate, threads_).matrix(components, components).template cast<double>();
  }

  PairSet<Scalar> pairs_;
  int threads_;
  PreparedItems<MetricType, Local> prepared_;
  Matrix<Scalar> table_;
  Matrix<Scalar> posteriors_;
};

}  // namespace sca::detail
