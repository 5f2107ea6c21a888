#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <vector>

#include "sca/relational/detail/objective/objective.hpp"
#include "sca/relational/detail/scoring/fitted.hpp"
#include "sca/support/random.hpp"

// After the headers above, which wrap the first include of Eigen.
#include <Eigen/Cholesky>

// The row that training would give an entity, if all others stayed where they are.
namespace sca::relational::detail {

inline Eigen::VectorXf solve_positive(const Dense& hessian, const Eigen::VectorXf& pull) {
  return Eigen::MatrixXd(hessian.cast<double>()).llt().solve(pull.cast<double>()).cast<float>();
}

/// One row for each cell: what the newcomer's embedding meets, and last the rest of the score.
inline Dense features_of(const Factors& factors, std::span<const NewCell> cells) {
  Dense result(std::ssize(cells), factors.width() + 1);
  for (Index e = 0; e < result.rows(); ++e) {
    const auto& [r, mode, cell] = cells[e].place;
    const OpenCells open(factors, r, mode,
                         {cell.begin(), cell.begin() + factors.relation(r).arity()});
    result.row(e) << open.features(), open.offset(0);
  }
  return result;
}

/// The sum over rows of weight times the row's outer product.
inline Dense weighted_gram(const Dense& rows, const Eigen::VectorXf& weights) {
  return product(transposed(rows), Dense(weights.asDiagonal() * rows));
}

/// Under the model of choices. A relation in which the newcomer has no cell is taken for unknown.
inline Newcomer fold_in_choices(const Choices& choices, const Factors& factors, int type,
                                std::span<const NewCell> cells) {
  const Index width = factors.width();
  const Dense features = features_of(factors, cells).leftCols(width);
  Eigen::VectorXf curvatures(features.rows()), pull = Eigen::VectorXf::Zero(width);
  std::map<std::pair<int, int>, float> uses;
  for (Index e = 0; e < features.rows(); ++e) {
    const auto& [place, value, weight] = cells[e];
    const Preference& preference = choices.preferences[place.r];
    const float own = choices.settings.weight_for(weight * preference.emphasis(value));
    curvatures[e] = preference.weight * (own - 1);
    add_scaled(preference.weight * own * preference.target(value), row(features, e), pull.data(),
               width);
    if (preference.weight > 0) uses[{place.r, place.mode}] = preference.weight;
  }
  Dense hessian = weighted_gram(features, curvatures);
  for (const auto& [use, weight] : uses) {
    hessian += weight * choices.grams[factors.relation(use.first).types[1 - use.second]];
  }
  const float ridge =
      choices.settings.ridge_for(static_cast<float>(cells.size()), choices.mean_cells[type]);
  hessian.diagonal().array() += ridge + 1e-6F * (1 + hessian.diagonal().maxCoeff());
  return {type, solve_positive(hessian, pull).transpose()};
}

/// Newton's method on the losses of a newcomer's cells, under the prior that the fit had.
class RowFit {
 public:
  RowFit(const Fitted& fitted, int type, std::span<const NewCell> cells)
      : fitted_(fitted), factors_(fitted.factors), type_(type), cells_(cells.begin(), cells.end()) {
    for (const NewCell& cell : cells) {
      const Index block = factors_.bias_block(cell.place.r, cell.place.mode);
      if (std::ranges::contains(bias_blocks_, block)) continue;
      bias_blocks_.push_back(block);
      if (factors_.relation(cell.place.r).unlisted == Unlisted::zero) add_zeros(cell.place, cells);
    }
  }

  /// Each run of a chain has its own columns, and so its own row.
  SCA_ONCE Newcomer solve() const {
    const Dense all = features_of(factors_, cells_);
    const Index runs = factors_.runs(), length = factors_.columns() / runs;
    const Index biases = factors_.has_biases() ? std::ssize(bias_blocks_) : 0;
    Dense features = Dense::Zero(all.rows(), length + biases);
    Eigen::VectorXf precisions(features.cols());
    for (Index k = 0; k < biases; ++k) {
      precisions[length + k] = precision(bias_blocks_[k], 0);
      for (Index e = 0; e < all.rows(); ++e) {
        const auto& [r, mode, cell] = cells_[e].place;
        features(e, length + k) =
            factors_.bias_block(r, mode) == bias_blocks_[k] && factors_.relation(r).biases;
      }
    }
    const Dense mask = factors_.mask(type_);
    Newcomer result{type_, Dense::Zero(1, factors_.width())};
    for (Index first = 0; first < factors_.columns(); first += length) {
      for (Index k = 0; k < length; ++k) {
        features.col(k) = mask(k) * static_cast<float>(runs) * all.col(first + k);
        precisions[k] = precision(type_, first + k);
      }
      const Eigen::VectorXf found = descend(features, all.rightCols(1), precisions);
      result.row.middleCols(first, length) = found.head(length).transpose();
      for (Index k = 0; k < biases; ++k) {
        result.biases[bias_blocks_[k]] += found[length + k] / static_cast<float>(runs);
      }
    }
    return result;
  }

 private:
  /// All the unlisted cells of one mode, or a sample that stands for them.
  void add_zeros(Question place, std::span<const NewCell> listed) {
    constexpr double most_zeros = 2048;
    const int r = place.r, mode = place.mode;
    const double total = all_cells(factors_, r) / static_cast<double>(factors_.entities(r, mode));
    const double count = std::min(total, most_zeros);
    for (double k = 0; k < count; ++k) {  // NOLINT(bugprone-float-loop-counter)
      double rest = std::floor(k * total / count);
      for (int m = 0; m < factors_.relation(r).arity(); ++m) {
        if (m == mode) continue;
        const auto size = static_cast<double>(factors_.entities(r, m));
        place.cell[m] = static_cast<std::int32_t>(std::fmod(rest, size));
        rest = std::floor(rest / size);
      }
      if (std::ranges::contains(listed, place, &NewCell::place)) continue;
      cells_.push_back({place, 0, static_cast<float>(total / count)});
    }
  }

  float precision(Index block, Index column) const {
    const std::vector<Dense>& variances = fitted_.uncertainty.variances;
    if (!variances.empty()) return 1 / std::max(variances[block].bottomRows(1)(0, column), 1e-30F);
    if (factors_.is_offset(block)) return RidgeProblem::bias_ridge;
    if (fitted_.report.chosen.method != Method::softmax)
      return static_cast<float>(fitted_.report.chosen.ridge.value_or(0));
    // The cubed penalty is no Gaussian prior, so the spread of some other rows stands in for one.
    const Index some = std::min<Index>(factors_.blocks[block].rows(), 256);
    return static_cast<float>(some) /
           (factors_.blocks[block].col(column).head(some).squaredNorm() + 1e-12F);
  }

  Eigen::VectorXf descend(const Dense& features, const Eigen::VectorXf& offsets,
                          const Eigen::VectorXf& precisions) const {
    constexpr int most_steps = 30;
    constexpr double settled = 1e-5, shortest_step = 1e-3;
    Eigen::VectorXf x = Eigen::VectorXf::Zero(features.cols()), gradient,
                    curvatures(features.rows());
    const auto evaluate = [&](const Eigen::VectorXf& at) {
      gradient = precisions.cwiseProduct(at);
      double sum = gradient.dot(at) / 2;
      for (Index e = 0; e < features.rows(); ++e) {
        const auto& [place, value, own] = cells_[e];
        const Relation& relation = factors_.relation(place.r);
        const std::vector<double>& noise = fitted_.uncertainty.noise;
        const auto weight =
            static_cast<float>(own * relation.weight / (noise.empty() ? 1 : noise[place.r]));
        const float score = offsets[e] + features.row(e).dot(at);
        sum += weight * loss_of(relation.loss, score, value);
        gradient += weight * slope_of(relation.loss, score, value) * features.row(e).transpose();
        curvatures[e] = weight * information_of(relation.loss, score);
      }
      return sum;
    };
    double value = evaluate(x);
    for (int k = 0; k < most_steps; ++k) {
      Dense hessian = weighted_gram(features, curvatures);
      hessian.diagonal() = (hessian.diagonal() + precisions).array() * (1 + 1e-5F) + 1e-30F;
      const Eigen::VectorXf step = solve_positive(hessian, -gradient);
      if (!(-gradient.dot(step) > settled * value)) break;
      float share = 1;
      const double before = value;
      while (!((value = evaluate(x + share * step)) < before)) {
        share /= 2;
        if (share < shortest_step) return x;
      }
      x += share * step;
    }
    return x;
  }

  const Fitted& fitted_;
  const Factors& factors_;
  int type_;
  std::vector<NewCell> cells_;
  std::vector<Index> bias_blocks_;
};

/// For the model's own factors, or else for those of its `choices`. The cells have a weight.
template <class>
Newcomer fold_in(const Fitted& fitted, bool choices, int type, std::span<const NewCell> cells) {
  [[maybe_unused]] const FlushDenormals flush;
  const Factors& factors = choices ? fitted.choices->factors : fitted.factors;
  const bool implicit = choices || fitted.report.chosen.method == Method::implicit;
  const auto in_first = [](const NewCell& cell) { return cell.place.r == 0; };
  for (const SideMap& map : choices ? fitted.choices->side_maps : fitted.side_maps) {
    if (factors.relation(0).types[map.mode] == type && std::ranges::none_of(cells, in_first)) {
      return map(factors, cells);
    }
  }
  return implicit ? fold_in_choices(*fitted.choices, factors, type, cells)
                  : RowFit(fitted, type, cells).solve();
}

}  // namespace sca::relational::detail
