#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "sca/data/spreads.hpp"
#include "sca/similarity/prepared_items.hpp"
#include "sca/training/objective/gate_gradient.hpp"
#include "sca/training/objective/loss.hpp"

namespace sca::detail {

/// The likelihood on a metric's kernel: forward to distances, through inference and the loss to the
/// derivative in each distance, and backward to the gradient.
template <Metric MetricType, class Local>
class KernelLikelihood final : public Likelihood {
 public:
  using Scalar = typename MetricType::Scalar;

  SCA_ONCE KernelLikelihood(const ItemView& items, const Coordinates& coordinates,
                            const Judgements& judgements, int threads)
      : pairs_(items, coordinates, pairs_of(judgements)),
        loss_(std::visit([](const auto& kind) { return loss_of<Scalar>(kind); }, judgements)),
        threads_(threads) {}

  SCA_ONCE double operator()(const Parameters& parameters, Parameters& gradient) override {
    Pass& pass = forward(parameters);
    const AllLogOdds<Scalar> all = [&] { return slot_log_odds(pass); };
    const BlockLoss<Scalar> loss =
        std::visit([&](const Loss<Scalar> auto& any) { return any.blocks(pairs_, all); }, loss_);
    const double value = differentiate(pass, loss, gradient);
    backward(pass, gradient);
    return value;
  }

  Index features() const override { return pairs_.items.cols(); }

  SCA_ONCE Eigen::VectorXd log_odds(const Parameters& parameters) override {
    const Vector<Scalar> by_slot = slot_log_odds(forward(parameters));
    Eigen::VectorXd result(std::ssize(pairs_.slots));
    for (Index i = 0; i < result.size(); ++i) result[i] = by_slot[pairs_.slots[i]];
    return result;
  }

  SCA_ONCE Expectation expect(const Parameters& parameters) override {
    Pass& pass = forward(parameters);
    auto expected = std::make_unique<Expected>(*this, pass.table.rows(), parameters.components());
    enum : std::uint8_t { loss, heard, fired };
    const auto visit = [&](Index, Index begin, Block& block, Sums& sums) {
      infer(pass, begin, block);
      const Values weight = pairs_.weights_at(begin).abs();
      const Values similar = pairs_.signs_at(begin).max(Scalar(0));
      const Values error = (Scalar(1) - 2 * similar) * block.raw_log_odds;
      sums[loss][0] +=
          weight * (error.max(Scalar(0)) + robust_softplus<Scalar>(-error.abs()).value);
      for (Index k = 0; k < block.size(); ++k) {
        const Values posterior = similar * block.posterior_if_similar(k) +
                                 (Scalar(1) - similar) * block.posterior_if_dissimilar(k);
        cells(expected->posteriors, begin, k) = posterior.min(Scalar(1));
        sums[heard][k] += weight * similar * block[k].fires / block.similar;
        sums[fired][k] += weight * posterior;
      }
    };
    const Eigen::MatrixXd means = average(pass, max_parts, visit);
    Eigen::VectorXd reliabilities(parameters.components());
    for (Index k = 0; k < reliabilities.size(); ++k) {
      reliabilities[k] =
          std::min(means(k, heard) / (means(k, fired) * (1 - probability_floor) + 1e-300), 1.0);
    }
    return {means(0, loss), std::move(reliabilities), std::move(expected)};
  }

  SCA_ONCE Eigen::VectorXd median_distances(const Parameters& parameters) override {
    constexpr Index enough = 2048;
    const Matrix<Scalar>& table = forward(parameters).table;
    Eigen::VectorXd result(table.cols());
    for (Index k = 0; k < table.cols(); ++k) {
      std::vector<double> sample;
      for (Index row = 0; row < pairs_.size(); row += divide_up(pairs_.size(), enough)) {
        if (table(row, k) > 0) sample.push_back(table(row, k));
      }
      result[k] = median(std::move(sample));
    }
    return result;
  }

  SCA_ONCE Eigen::VectorXd own_shares(const Parameters& parameters) override {
    Pass& pass = forward(parameters);
    enum : std::uint8_t { total, own };
    const auto visit = [&](Index, Index begin, Block& block, Sums& sums) {
      infer(pass, begin, block);
      const Values weight = pairs_.weights_at(begin).max(Scalar(0));
      sums[total][0] += weight;
      for (Index k = 0; k < block.size(); ++k) sums[own][k] += weight * block.share(k).square();
    };
    const Eigen::MatrixXd means = average(pass, max_parts, visit);
    Eigen::VectorXd shares(parameters.components());
    for (Index k = 0; k < shares.size(); ++k) shares[k] = means(k, own) / means(0, total);
    return shares;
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

  /// One evaluation's way there and back. Its table has a row a pair and a column a component:
  /// forward() fills it with distances, and backward() takes the derivatives that replaced them.
  struct Pass {
    const Parameters* parameters = nullptr;
    PreparedItems<MetricType, Local> items;
    Matrix<Scalar> table;
  };

  /// sums[quantity][component], over pairs.
  static constexpr Index quantities = 6;
  using Sums = std::array<std::array<Values, max_components>, quantities>;

  static constexpr Index max_parts = 32;
  static constexpr Index pairs_a_sum = 2048;  ///< Then a sum moves from Scalar to double.

  struct Expected final : ExpectedLoss {
    KernelLikelihood& of;
    Matrix<Scalar> posteriors;

    Expected(KernelLikelihood& likelihood, Index rows, Index components)
        : of(likelihood), posteriors(rows, components) {}

    double operator()(const Parameters& parameters, Parameters& gradient) override {
      Pass& pass = of.forward(parameters);
      const double value = of.differentiate(pass, posteriors, gradient.biases);
      of.backward(pass, gradient);
      return value;
    }

    Eigen::MatrixXd matrix_gradient(const Parameters& parameters) override {
      Pass& pass = of.forward(parameters);
      Parameters at = parameters;
      of.differentiate(pass, posteriors, at.biases);
      // The gradient in L is 2 L times the gradient in M, so take it at L = I / 2.
      const Index size = at.features();
      at.factors.setZero(at.components() * size, size);
      for (Index row = 0; row < at.factors.rows(); ++row) at.factors(row, row % size) = 0.5;
      pass.items.prepare(of.pairs_.items, at, of.threads_);
      of.backward(pass, at);
      return std::move(at.factors);
    }
  };

  static auto cells(Matrix<Scalar>& table, Index begin, Index k) {
    return Values::Map(&table(begin, k));
  }

  /// The pass is a member only so that its memory is reused.
  SCA_ONCE Pass& forward(const Parameters& parameters) {
    Pass& pass = pass_;
    pass.parameters = &parameters;
    pass.items.prepare(pairs_.items, parameters, threads_);
    if (!std::ranges::equal(cells_of(parameters.views), cells_of(views_)) ||
        view_distances_.cols() != parameters.view_weights.cols()) {
      view_distances_ = pass.items.view_distances(pass.items, pairs_.edges);
      views_ = parameters.views;
    }
    pass.table.resize(pairs_.weights.size(), parameters.components());
    pass.table.bottomRows(pass.table.rows() - pairs_.size()).setZero();
    // Long ranges reuse a strip of the items while it is in the cache.
    const Index range = std::max<Index>(divide_up(pairs_.size(), 4 * thread_count(threads_)), 1024);
    parallel_ranges(pairs_.size(), padded(range), threads_, [&](Index begin, Index count) {
      pass.items.factor_distances(pass.items, std::span(pairs_.edges).subspan(begin, count),
                                  pass.table.middleRows(begin, count));
      pass.items.add_views(view_distances_, begin, count, pass.table);
    });
    return pass;
  }

  void infer(const Pass& pass, Index begin, Block& block) const {
    // The processor follows only a few of the table's columns by itself.
    const Index ahead = std::min(begin + 4 * lane_count, pass.table.rows() - 1);
    for (Index k = 0; k < pass.table.cols(); ++k) __builtin_prefetch(&pass.table(ahead, k));
    pass.items.infer(pass.items, std::span(pairs_.edges).subspan(begin), pass.table, begin, block);
  }

  SCA_ONCE Vector<Scalar> slot_log_odds(const Pass& pass) const {
    Vector<Scalar> result(pass.table.rows());
    average(pass, max_parts, [&](Index, Index begin, Block& block, Sums&) {
      infer(pass, begin, block);
      Values::Map(result.data() + begin) = block.log_odds();
    });
    return result;
  }

  /// Returns the loss, replaces each distance by the derivative in it, and sets the gradient of all
  /// that lies between distances and log-odds.
  SCA_ONCE double differentiate(Pass& pass, const BlockLoss<Scalar>& loss, Parameters& gradient) {
    // Each part has a sum for every gate of every item, so there are few parts if items are many.
    const Strips<Scalar>& gates = pass.items.gates();
    const Index parts = gates.strips() > 0 ? pairs_.size() / (4 * pairs_.items.rows()) : max_parts;
    std::vector<Strips<Scalar>> by_gate(part_count(parts));
    for (auto& part : by_gate) part.zero(gates.strips(), pairs_.items.rows());

    enum : std::uint8_t { value, by_slope, by_offset, by_floor, by_bias, by_reliability };
    const bool floored = pass.parameters->calibration.floor.has_value();
    const auto slope = static_cast<Scalar>(pass.parameters->calibration.slope);
    const auto visit = [&](Index part, Index begin, Block& block, Sums& sums) {
      infer(pass, begin, block);
      const Values log_odds = block.log_odds();
      const LossValue<Scalar> at = loss(begin, log_odds);
      Values by_whole = at.by_log_odds;
      if (floored) {
        const Values lifted = at.by_log_odds * block.by_floor(log_odds);
        sums[by_floor][0] += lifted;
        by_whole -= lifted * (1 - Block::floor_slope);
      }
      by_whole *= block.attenuation();
      sums[value][0] += at.value;
      sums[by_slope][0] += by_whole * block.raw_log_odds;
      sums[by_offset][0] += by_whole;
      const Values by_raw = by_whole * slope / block.similar;
      std::array<Values, max_components> by_log_gates;
      for (Index k = 0; k < block.size(); ++k) {
        const auto& c = block[k];
        const Values by_open = by_raw / c.silent * c.gates;
        const Values by_probability = by_open * c.reliability;
        cells(pass.table, begin, k) = by_probability * c.local.by_distance;
        sums[by_bias][k] += by_probability * c.local.by_bias;
        sums[by_reliability][k] += by_open * c.local.probability;
        by_log_gates[k] = by_probability * c.local.probability;
      }
      collect_on_items<Scalar>(std::span(pairs_.edges).subspan(begin),
                               std::span(by_log_gates).first(block.size()), by_gate[part]);
    };
    const Eigen::MatrixXd means = average(pass, parts, visit);

    gradient.calibration = {means(0, by_slope), means(0, by_offset)};
    if (floored) gradient.calibration.floor = means(0, by_floor);
    for (Index k = 0; k < gradient.components(); ++k) {
      gradient.biases[k] = means(k, by_bias);
      gradient.reliabilities[k] = means(k, by_reliability) * (1 - probability_floor);
    }
    if (gates.strips() > 0) {
      set_gate_gradient(ordered_sum(std::move(by_gate)), gates, pairs_.size(), pairs_.items,
                        threads_, gradient);
    }
    return means(0, value);
  }

  /// The same for the M-step, where each component is a problem of its own.
  SCA_ONCE double differentiate(Pass& pass, Matrix<Scalar>& posteriors,
                                Eigen::VectorXd& by_biases) {
    enum : std::uint8_t { value, by_bias };
    const auto visit = [&](Index, Index begin, Block& block, Sums& sums) {
      const Values weight = pairs_.weights_at(begin).abs();
      for (Index k = 0; k < block.size(); ++k) {
        const Values distance = cells(pass.table, begin, k);
        const Values within = block.before_tail(k, distance);
        const LocalValue<Scalar> local = block[k].similarity(within);
        const Values on = weight * cells(posteriors, begin, k);
        const Values off = weight - on;
        const Values p = local.probability + Block::tiny;
        const Values q = local.complement + Scalar(1e-20);
        sums[value][0] -= on * (p.log() - (distance - within)) + off * q.log();
        const Values by_probability = off / q - on / p;
        cells(pass.table, begin, k) = by_probability * local.by_distance;
        sums[by_bias][k] += by_probability * local.by_bias;
      }
    };
    const Eigen::MatrixXd means = average(pass, max_parts, visit);
    for (Index k = 0; k < by_biases.size(); ++k) by_biases[k] = means(k, by_bias);
    return means(0, value);
  }

  /// Sets the gradient of the factors and of the weights of views.
  SCA_ONCE void backward(const Pass& pass, Parameters& gradient) const {
    const auto count = static_cast<double>(pairs_.size());
    gradient.factors =
        pass.items.gradient(pairs_.edges, pass.table, threads_).template cast<double>();
    for (double& sum : cells_of(gradient.factors)) sum *= 1 / count;
    const Eigen::MatrixXd& weights = pass.parameters->view_weights;
    for (Index view = 0; view < weights.cols(); ++view) {
      for (Index k = 0; k < weights.rows(); ++k) {
        const double sum = pass.table.col(k).head(pairs_.size()).dot(view_distances_.col(view));
        gradient.view_weights(k, view) = 2 * weights(k, view) * sum / count;
      }
    }
  }

  Index part_count(Index wanted) const {
    return std::clamp<Index>(wanted, 1, std::min(max_parts, divide_up(pairs_.size(), pairs_a_sum)));
  }

  /// Calls visit(part, begin, block, sums) for each 16 pairs, and returns means(component,
  /// quantity). The parts depend on the data alone, and so do the bits of the result.
  template <class Visit>
  Eigen::MatrixXd average(const Pass& pass, Index wanted_parts, const Visit& visit) const {
    return average_runs(pass, wanted_parts,
                        [&](Index part, Index begin, Index end, Block& block, Sums& sums)
                            SCA_FLATTEN {
                              for (; begin < end; begin += lane_count)
                                visit(part, begin, block, sums);
                            });
  }

  SCA_ONCE Eigen::MatrixXd average_runs(
      const Pass& pass, Index wanted_parts,
      const std::function<void(Index, Index, Index, Block&, Sums&)>& run) const {
    const Index parts = part_count(wanted_parts);
    const Index blocks = pass.table.rows() / lane_count;
    const Index components = pass.table.cols();
    std::vector<Eigen::MatrixXd> totals(parts, Eigen::MatrixXd::Zero(components, quantities));
    parallel_for(parts, threads_, [&](Index part) {
      Block block(pass.parameters->calibration);
      pass.parameters->configure(block);
      Sums sums;
      const Index end = blocks * (part + 1) / parts * lane_count;
      for (Index begin = blocks * part / parts * lane_count; begin < end; begin += pairs_a_sum) {
        for (auto& quantity : sums) std::fill_n(quantity.begin(), components, Values::Zero());
        run(part, begin, std::min(end, begin + pairs_a_sum), block, sums);
        for (Index i = 0; i < totals[part].size(); ++i) {
          totals[part](i) += sums[i / components][i % components].sum() / double(pairs_.size());
        }
      }
    });
    return ordered_sum(std::move(totals));
  }

  PairSet<Scalar> pairs_;
  AnyLoss<Scalar> loss_;
  int threads_;
  Pass pass_;
  Eigen::MatrixXd views_;  ///< The views whose distances are known.
  Matrix<Scalar> view_distances_;
};

}  // namespace sca::detail
