#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "sca/relational/detail/scoring/losses.hpp"
#include "sca/relational/detail/scoring/open_cells.hpp"

// Unlisted zeros, at a cost that follows the entities and not the cells. A parabola in the score
// sums over a block of cells through Gram matrices alone. That is exact for the squared loss.
// At zero the other two losses are both softplus, which Jaakkola's parabola bounds in each block.
namespace sca::relational::detail {

/// Sums over a set of features f and offsets o.
struct FeatureSums {
  double count = 0, o = 0, oo = 0;
  Eigen::ArrayXd f, fo;
  Eigen::ArrayXXd ff;

  explicit FeatureSums(Index width) {
    f.setZero(width);
    fo.setZero(width);
    ff.setZero(width, width);
  }

  /// Of the `members` among `rows`, with their biases plus `shift` as the offsets.
  FeatureSums(const Dense& rows, const Dense& biases, double shift, const Positions& members)
      : FeatureSums(rows.cols()) {
    constexpr Index rows_at_once = 256;  // Few enough for a sum in float.
    const Index width = rows.cols();
    for (Index begin = 0; begin < std::ssize(members); begin += rows_at_once) {
      const Index size = std::min(rows_at_once, std::ssize(members) - begin);
      const Dense part = gather(rows, std::span(members).subspan(begin, size));
      Dense scales = Dense::Ones(2, size), sums = Dense::Zero(2, width);
      double total = 0, squares = 0;
      for (Index i = 0; i < size; ++i) {
        const double offset = biases(members[begin + i]) + shift;
        scales(1, i) = static_cast<float>(offset);
        total += offset;
        squares += offset * offset;
      }
      for (const int k : {0, 1}) add_rows(row(scales, k), part.data(), size, row(sums, k), width);
      const Dense gram = product(transposed(part), part);
      count += static_cast<double>(size);
      o += total;
      oo += squares;
      f += Eigen::ArrayXf::Map(row(sums, 0), width).cast<double>();
      fo += Eigen::ArrayXf::Map(row(sums, 1), width).cast<double>();
      ff += Eigen::ArrayXXf::Map(gram.data(), width, width).cast<double>();
    }
  }

  /// Over every pairing of a member of each: features multiply, and offsets add.
  FeatureSums paired(const FeatureSums& b) const {
    FeatureSums result = *this;
    result.count *= b.count;
    result.o = o * b.count + count * b.o;
    result.oo = oo * b.count + 2 * o * b.o + count * b.oo;
    result.f *= b.f;
    result.fo = fo * b.f + f * b.fo;
    result.ff *= b.ff;
    return result;
  }

  void add(double weight, const FeatureSums& b) {
    count += weight * b.count;
    o += weight * b.o;
    oo += weight * b.oo;
    f += weight * b.f;
    fo += weight * b.fo;
    ff += weight * b.ff;
  }

  // Once all modes are paired, a member is a cell, whose score is sum(f) + o.
  double sum_of_scores() const { return f.sum() + o; }
  double sum_of_squares() const { return ff.sum() + 2 * fo.sum() + oo; }
};

/// Each type's entities, cut into the same number of groups. A block has one group in each mode.
struct Groups {
  int count = 1;
  std::vector<Positions> of;                    ///< By type and entity.
  std::vector<std::vector<Positions>> members;  ///< By type and group.

  explicit Groups(const Factors& factors, int groups = 1) : count(groups) {
    of.resize(factors.types());
    members.resize(factors.types());
    for (int type = 0; type < factors.types(); ++type) {
      assign(type, Positions(factors.blocks[type].rows(), 0));
    }
  }

  void assign(int type, Positions groups) {
    of[type] = std::move(groups);
    members[type].assign(count, {});
    for (std::int32_t i = 0; i < std::ssize(of[type]); ++i) members[type][of[type][i]].push_back(i);
  }

  Index block(const Relation& relation, const std::int32_t* cell) const {
    Index index = 0;
    for (int m = 0; m < relation.arity() && count > 1; ++m) {
      index = index * count + of[relation.types[m]][cell[m]];
    }
    return index;
  }
};

/// A relation's embeddings with the core folded into one mode, so that a score is a plain product.
/// Where a type comes twice they are copied, so that its rows may move while others read them.
class Sides {
 public:
  std::vector<Dense> biases;

  Sides(const Factors& factors, int r, int carrier)
      : factors_(factors),
        types_(factors.relation(r).types),
        mean_(factors.mean(r)),
        copies_(types_.size()) {
    for (int mode = 0; mode < std::ssize(types_); ++mode) {
      if (mode == carrier && factors.core_kind(r) != Core::identity) {
        copies_[mode] = factors.through_core(r, mode, factors.embedding(r, mode));
      } else if (std::ranges::count(types_, types_[mode]) > 1) {
        copies_[mode] = factors.embedding(r, mode);
      }
      biases.push_back(factors.bias(r, mode));
    }
  }

  const Dense& rows(int mode) const {
    return copies_[mode].size() > 0 ? copies_[mode] : factors_.blocks[types_[mode]];
  }

  float mean() const { return mean_; }

  /// The moments of each block of the modes but `open`, or of all modes if that is -1.
  std::vector<FeatureSums> blocks(const Groups& groups, int open) const {
    std::vector<FeatureSums> result;
    for (int mode = 0; mode < std::ssize(types_); ++mode) {
      if (mode == open) continue;
      std::vector<FeatureSums> own, next;
      for (const Positions& members : groups.members[types_[mode]]) {
        own.emplace_back(rows(mode), biases[mode], result.empty() ? mean_ : 0, members);
      }
      for (const FeatureSums& earlier : result) {
        for (const FeatureSums& group : own) next.push_back(earlier.paired(group));
      }
      result = std::move(result.empty() ? own : next);
    }
    return result;
  }

 private:
  const Factors& factors_;
  std::vector<int> types_;
  float mean_;
  std::vector<Dense> copies_;
};

/// The parabola curvature * x^2 / 2 + slope * x that stands for a relation's zeros in each block.
struct Parabolas {
  std::vector<float> curvatures;
  float slope = 0;
  double loss = 0;  ///< Of the unlisted cells: exact or an upper bound.

  Parabolas() = default;

  /// The tightest at these factors. `scores` are those of the `listed` cells.
  Parabolas(const Factors& factors, int r, const Groups& groups, const Cells& listed,
            const Eigen::VectorXf& scores) {
    const Relation& relation = factors.relation(r);
    std::vector<double> counts, squares;
    double sum = 0;
    for (const FeatureSums& block : Sides(factors, r, 0).blocks(groups, -1)) {
      counts.push_back(block.count);
      squares.push_back(block.sum_of_squares());
      sum += block.sum_of_scores();
    }
    for (Index e = 0; e < listed.size(); ++e) {
      const Index block = groups.block(relation, listed[e]);
      counts[block] -= 1;
      squares[block] -= double{scores[e]} * scores[e];
      sum -= scores[e];
    }
    const bool squared = relation.loss == Loss::gaussian;
    const auto weight = static_cast<float>(relation.weight);
    for (std::size_t block = 0; block < counts.size(); ++block) {
      const double size = std::sqrt(std::max(squares[block], 0.0) / std::max(counts[block], 1.0));
      loss += counts[block] * (squared ? size * size / 2 : size / 2 + std::log1p(std::exp(-size)));
      curvatures.push_back(squared ? weight : weight * curvature_of(Loss::bernoulli, size, 0));
    }
    slope = squared ? 0 : weight / 2;
    loss = weight * loss + slope * sum;
  }

  float curvature(const Groups& groups, const Relation& relation, const std::int32_t* cell) const {
    return curvatures[groups.block(relation, cell)];
  }

  /// For each group of the open mode, what the parabolas of all its cells add to the gradient of
  /// a row u with bias b: ff u + f b + fo for the row, and f'u + count b + o for the bias.
  std::vector<FeatureSums> on_rows(const Sides& sides, const Groups& groups, int open) const {
    const std::vector<FeatureSums> partners = sides.blocks(groups, open);
    Index step = 1;
    for (Index mode = open + 1; mode < std::ssize(sides.biases); ++mode) step *= groups.count;
    std::vector<FeatureSums> result(groups.count, FeatureSums(sides.rows(0).cols()));
    for (int group = 0; group < groups.count; ++group) {
      for (Index k = 0; k < std::ssize(partners); ++k) {
        const Index block = (k / step * groups.count + group) * step + k % step;
        result[group].add(curvatures[block], partners[k]);
        result[group].fo += slope * partners[k].f;
        result[group].o += slope * partners[k].count;
      }
    }
    return result;
  }

  /// Adds the gradient of the parabolas of all cells, listed or not, through the first `modes`.
  /// The first alone gives that of the core and the mean.
  void pull(const Factors& factors, int r, const Groups& groups, int modes,
            Factors& gradient) const {
    const Sides sides(factors, r, 0);
    for (int mode = 0; mode < modes; ++mode) {
      const std::vector<FeatureSums> sums = on_rows(sides, groups, mode);
      for (int group = 0; group < groups.count; ++group) {
        const FeatureSums& m = sums[group];
        const Positions& members = groups.members[factors.relation(r).types[mode]][group];
        const Eigen::ArrayXf f = m.f.cast<float>(), fo = m.fo.cast<float>();
        const Dense rows = gather(sides.rows(mode), members);
        Dense slopes = product(rows, Dense(m.ff.transpose().cast<float>()));
        for (Index i = 0; i < rows.rows(); ++i) {
          const float bias = sides.biases[mode](members[i]);
          add_scaled(bias, f.data(), row(slopes, i), f.size());
          add_scaled(1, fo.data(), row(slopes, i), f.size());
          const double pulled = dot(f.data(), row(rows, i), f.size()) + m.count * bias + m.o;
          gradient.bias(r, mode)(members[i]) += static_cast<float>(pulled);
          if (mode == 0) gradient.mean(r) += static_cast<float>(pulled);
        }
        if (mode == 0) {
          gradient.add_to_core(r, gather(factors.embedding(r, 0), members), slopes);
          slopes = factors.through_core(r, 1, std::move(slopes));
        }
        scatter(slopes, members, gradient.embedding(r, mode));
      }
    }
  }
};

}  // namespace sca::relational::detail
