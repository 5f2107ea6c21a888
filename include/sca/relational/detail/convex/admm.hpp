#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "sca/relational/detail/convex/dual.hpp"
#include "sca/relational/detail/convex/solver.hpp"
#include "sca/relational/detail/convex/tucker.hpp"
#include "sca/relational/detail/objective/start.hpp"

namespace sca::relational::detail {

/// One relation under the overlapped trace norm: the ridge times the mean, over its K modes, of the
/// trace norm of a dense tensor X unfolded along that mode.
///
/// ADMM keeps a copy of X for each norm, and one of the scores for the loss. Each copy takes its
/// own proximal step, and then X, the mean and the biases are fitted to them all.
class Admm : public ConvexSolver {
 public:
  Admm(const Schema& schema, int threads)
      : schema_(schema),
        relation_(schema.relations()[0]),
        threads_(threads),
        offsets_(schema, {.rank = 1, .core = Core::identity}),
        modes_(relation_.arity()),
        copies_(modes_ + 1),
        bases_(modes_) {
    for (int mode = 0; mode < modes_; ++mode) sizes_.push_back(offsets_.entities(0, mode));
  }

  void use(const std::vector<Cells>& cells) override {
    const bool first = cells_.size() == 0;
    cells_ = every_cell(offsets_, 0, cells[0]);
    if (!first) return;
    const Spread spread(offsets_, 0, cells_);
    if (relation_.biases) offsets_.mean(0) = score_for(relation_.loss, spread.mean);
    for (Copy& copy : copies_) copy.point = copy.value = Eigen::VectorXd::Zero(cells_.size());
    scores().point = scores().value = with_offsets(scores().value);
    threshold_ = 20 * (relation_.loss == Loss::gaussian ? spread.deviation : 1);
    for (const float weight : cells_.weights) curvature_ += relation_.weight * weight;
    curvature_ *= Derivatives::of(relation_.loss, offsets_.mean(0), spread.mean).curvature /
                  static_cast<double>(cells_.size());
  }

  double critical_ridge() override {
    const Eigen::VectorXd slopes = Dual().add(relation_, cells_, scores().value).slopes;
    return std::ranges::max(by_mode([&](int mode) { return singular(slopes, mode)[0]; }));
  }

  Solution solve(double ridge, double tolerance, const Proceed& proceed) override {
    constexpr int steps_between_checks = 10;
    ridge_ = ridge;
    set_threshold(threshold_);
    double objective = precise_loss(relation_, cells_, scores().value);
    for (bool going = true;;) {
      for (int step = 1;; ++step) {
        parallel_for(modes_ + 1, threads_, [&](Index k) { k < modes_ ? shrink(k) : fit_scores(); });
        going = proceed(objective);
        if (step == steps_between_checks || !going) break;
        agree();
      }
      const int longest = std::ranges::max_element(sizes_) - sizes_.begin();
      const Tucker tucker(copies_[longest].value, sizes_, bases_, longest);
      Certificate certificate{objective = objective_of(tucker.expanded()), lower_bound()};
      for (const Eigen::MatrixXd& basis : bases_) certificate.ranks.push_back(basis.cols());
      if (certificate.closed(tolerance) || !going) {
        Factors factors(schema_, {.rank = tucker.columns(), .core = Core::identity});
        for (Index b = factors.mean_block(0); b < std::ssize(factors.blocks); ++b) {
          factors.blocks[b] = offsets_.blocks[b];
        }
        tucker.write(factors);
        return {std::move(factors), std::move(certificate)};
      }
      rebalance();
      agree();
    }
  }

 private:
  /// `value` is the proximal step from `point`. What lies between them is the scaled multiplier.
  struct Copy {
    Eigen::VectorXd point, value;
  };

  Copy& scores() { return copies_.back(); }

  /// How hard a copy of X is held to it. The scores are held K times as hard, as all those
  /// together.
  double stiffness() const { return ridge_ / (modes_ * threshold_); }

  Eigen::VectorXd singular(const Eigen::VectorXd& tensor, int mode) const {
    return Singular(Unfolding(sizes_, mode)(tensor)).values;
  }

  std::vector<double> by_mode(const std::function<double(int)>& measure) const {
    std::vector<double> results(modes_);
    parallel_for(modes_, threads_, [&](Index mode) { results[mode] = measure(mode); });
    return results;
  }

  Eigen::VectorXd with_offsets(Eigen::VectorXd tensor) const {
    tensor.array() += offsets_.mean(0);
    for (int mode = 0; mode < modes_ && relation_.biases; ++mode) {
      const float* bias = offsets_.bias(0, mode).data();
      for (Index e = 0; e < tensor.size(); ++e) tensor[e] += bias[cells_[e][mode]];
    }
    return tensor;
  }

  void shrink(int mode) {
    const Unfolding unfolding(sizes_, mode);
    const Eigen::MatrixXd matrix = unfolding(copies_[mode].point);
    Singular spectrum(matrix);
    copies_[mode].value = unfolding.fold(spectrum.shrink(matrix, threshold_));
    bases_[mode] = std::move(spectrum.vectors);
  }

  /// One Newton step from the last scores, which is exact for the squared loss.
  void fit_scores() {
    auto& [point, value] = scores();
    const double hold = modes_ * stiffness() / relation_.weight;
    for (Index e = 0; e < cells_.size(); ++e) {
      const double weight = cells_.weights[e];
      const auto loss = Derivatives::of(relation_.loss, value[e], cells_.values[e]);
      const Derivatives all{weight * loss.slope + hold * (value[e] - point[e]),
                            weight * loss.curvature + hold};
      value[e] += all.step(relation_.loss, value[e]);
    }
  }

  /// Fits X and the offsets to the copies' reflections, and moves each point by the disagreement.
  void agree() {
    constexpr double over_relaxation = 1.8;
    Eigen::VectorXd tensor = Eigen::VectorXd::Zero(cells_.size());
    for (int k = 0; k < modes_; ++k) tensor += (2 * copies_[k].value - copies_[k].point) / modes_;
    const Eigen::VectorXd rest = 2 * scores().value - scores().point - tensor;
    if (relation_.biases) {
      // Every cell has the same weight here, so each mode's biases are shrunken means.
      const double mean = rest.mean(), weight = modes_ * stiffness() / 2;
      offsets_.mean(0) = static_cast<float>(mean);
      for (int mode = 0; mode < modes_; ++mode) {
        const auto count = static_cast<double>(cells_.size()) / sizes_[mode];
        const Eigen::VectorXd sums = sums_by_entity(cells_, mode, sizes_[mode], rest);
        for (Index i = 0; i < sums.size(); ++i) {
          offsets_.bias(0, mode)(i) = static_cast<float>(
              (sums[i] - count * mean) / (count + RidgeProblem::bias_ridge / weight));
        }
      }
    }
    const Eigen::VectorXd offsets = with_offsets(Eigen::VectorXd::Zero(cells_.size()));
    tensor += (rest - offsets) / 2;
    for (int k = 0; k <= modes_; ++k) {
      if (k == modes_) tensor += offsets;
      copies_[k].point += over_relaxation * (tensor - copies_[k].value);
    }
  }

  /// ADMM is quickest when the copies and their scaled multipliers are of about one size.
  void rebalance() {
    // A change upsets the iteration, so small imbalances are left, and large ones mended in steps.
    constexpr double best_ratio = 0.8, slack = 1.4, longest_step = 10;
    double values = 0, multipliers = 0;
    for (int k = 0; k < modes_; ++k) {
      values += copies_[k].value.squaredNorm();
      multipliers += (copies_[k].point - copies_[k].value).squaredNorm();
    }
    const double ratio = multipliers > 0 ? std::sqrt(values / multipliers) / best_ratio : 1;
    if (ratio > 1 / slack && ratio < slack) return;
    set_threshold(threshold_ * std::clamp(ratio, 1 / longest_step, longest_step));
  }

  /// Keeps the multipliers. Scores held much harder than their loss curves would hardly move.
  void set_threshold(double wanted) {
    wanted = std::max(wanted, ridge_ / (2 * std::max(curvature_, 1e-30)));
    for (auto& [point, value] : copies_) point = value + (point - value) * (wanted / threshold_);
    threshold_ = wanted;
  }

  double objective_of(const Eigen::VectorXd& tensor) const {
    double sum =
        penalty({{}, 0}, offsets_, nullptr) + precise_loss(relation_, cells_, with_offsets(tensor));
    for (const double norm : by_mode([&](int mode) { return singular(tensor, mode).sum(); })) {
      sum += ridge_ / modes_ * norm;
    }
    return sum;
  }

  /// The slopes are too small to pay for any X if they split into K parts, each with a spectral
  /// norm within ridge / K in its own mode. The multipliers all but do that, and share what is
  /// left.
  double lower_bound() {
    Dual dual;
    Eigen::VectorXd rest = dual.add(relation_, cells_, scores().value).slopes;
    for (int mode = 0; mode < modes_ && relation_.biases; ++mode) {
      dual.add_biases(sums_by_entity(cells_, mode, sizes_[mode], rest));
    }
    for (int k = 0; k < modes_; ++k) rest += stiffness() * (copies_[k].point - copies_[k].value);
    const double greatest = std::ranges::max(by_mode([&](int k) {
      return singular(stiffness() * (copies_[k].point - copies_[k].value) - rest / modes_, k)[0];
    }));
    return dual.best_bound(std::min(1.0, ridge_ / modes_ / greatest));
  }

  const Schema& schema_;
  const Relation& relation_;
  int threads_;
  Factors offsets_;  ///< The mean and the biases.
  int modes_;
  std::vector<Index> sizes_;
  Cells cells_;
  std::vector<Copy> copies_;
  std::vector<Eigen::MatrixXd> bases_;  ///< What each mode's last step kept.
  double ridge_ = 0;
  double curvature_ = 0;  ///< Of a cell's loss, on average, at the start.
  double threshold_ = 1;  ///< What a step takes off each singular value.
};

}  // namespace sca::relational::detail
