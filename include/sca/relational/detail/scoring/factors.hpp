#pragma once

#include <algorithm>
#include <vector>

#include "sca/relational/detail/scoring/dense.hpp"
#include "sca/relational/report.hpp"

namespace sca::relational::detail {

/// Whether only a core could make this relation directed, or tell it from another.
inline bool needs_core(const std::vector<Relation>& relations, const Relation& relation) {
  const auto same_types = [&](const Relation& other) {
    return std::ranges::is_permutation(other.types, relation.types);
  };
  return relation.arity() == 2 && (relation.types[0] == relation.types[1] ||
                                   std::ranges::count_if(relations, same_types) > 1);
}

/// The parameters of a model, or their gradient. A cell's score is its relation's mean, plus a
/// bias for each of its entities, plus the sum over columns of the product of their embeddings,
/// of which the first goes through the core.
class Factors {
 public:
  /// Each type's embedding, and then each relation's core, mean and biases.
  std::vector<Dense> blocks;

  Factors() = default;

  /// A bias for each entity in each relation would outweigh all else in a large graph. There, a
  /// block of biases is one `embedded` row, whose product with an embedding is that entity's bias.
  /// With `none` it has no rows.
  enum class Biases { kept, embedded, none };

  /// All zero. `chosen` must have its rank and core.
  Factors(const Schema& schema, const ModelOptions& chosen, Biases biases = Biases::kept)
      : relations_(schema.relations()),
        rank_(*chosen.rank),
        private_rank_(chosen.private_rank),
        biases_(biases) {
    require(columns() <= max_rank, "rank, with private_rank for each relation, comes to ",
            columns(), " columns, but the limit is ", max_rank);
    for (int type = 0; type < schema.type_names().size(); ++type) {
      blocks.emplace_back(Dense::Zero(schema.ids(type).size(), width()));
    }
    for (const Relation& relation : relations_) {
      const Core core = needs_core(relations_, relation) ? *chosen.core : Core::identity;
      cores_.push_back(core);
      scales_.push_back(1);
      loops_.push_back(0);
      first_.push_back(std::ssize(blocks));
      const Index rows = core == Core::identity ? 0 : core == Core::full ? width() : 1;
      blocks.emplace_back(Dense::Zero(rows, width()));
      blocks.emplace_back(Dense::Zero(1, 1));
      for (const int type : relation.types) {
        blocks.emplace_back(biases == Biases::embedded
                                ? Dense::Zero(1, width())
                                : Dense::Zero(has_biases() ? schema.ids(type).size() : 0, 1));
      }
    }
  }

  Index columns() const { return runs_ * (rank_ + private_rank_ * std::ssize(relations_)); }
  int rank() const { return static_cast<int>(rank_); }
  Index runs() const { return runs_; }
  Index width() const { return padded(columns()); }
  int types() const { return static_cast<int>(first_.front()); }
  int relations() const { return static_cast<int>(relations_.size()); }
  const Relation& relation(int r) const { return relations_[r]; }
  Core core_kind(int r) const { return cores_[r]; }
  Index entities(int r, int mode) const { return embedding(r, mode).rows(); }

  /// Whether a block is a mean or biases, which have one column and no padding.
  bool is_offset(Index block) const { return blocks[block].cols() == 1; }

  Index core_block(int r) const { return first_[r]; }
  Index mean_block(int r) const { return first_[r] + 1; }
  Index bias_block(int r, int mode) const { return first_[r] + 2 + mode; }

  const Dense& embedding(int r, int mode) const { return blocks[relations_[r].types[mode]]; }
  Dense& embedding(int r, int mode) { return blocks[relations_[r].types[mode]]; }
  const Dense& core(int r) const { return blocks[core_block(r)]; }
  Dense& core(int r) { return blocks[core_block(r)]; }
  float mean(int r) const { return blocks[mean_block(r)](0); }
  float& mean(int r) { return blocks[mean_block(r)](0); }
  const Dense& bias(int r, int mode) const { return blocks[bias_block(r, mode)]; }
  Dense& bias(int r, int mode) { return blocks[bias_block(r, mode)]; }

  /// Multiplies the product of the embeddings. It is 1 while they are trained.
  float scale(int r) const { return scales_[r]; }
  float& scale(int r) { return scales_[r]; }

  /// Is added to the score of a matrix's cell that has one entity twice.
  float loop(int r) const { return loops_[r]; }
  float& loop(int r) { return loops_[r]; }

  Biases biases() const { return biases_; }
  bool has_biases() const { return biases_ == Biases::kept; }

  /// For blocks that have been cut to this many columns.
  void set_rank(Index rank) { rank_ = rank; }

  /// Makes room for this many sets of columns, whose scores are averaged. All numbers become zero.
  void set_runs(Index runs) {
    runs_ = runs;
    require(columns() <= max_rank, "the runs have ", columns(), " columns, but the limit is ",
            max_rank);
    for (Index b = 0; b < std::ssize(blocks); ++b)
      blocks[b].setZero(blocks[b].rows(), is_offset(b) ? 1 : width());
    scales_.assign(scales_.size(), 1 / static_cast<float>(runs));
  }

  /// 1 in the columns of a block that are fitted, and 0 in those that stay zero.
  Dense mask(Index block) const {
    Dense result = Dense::Zero(1, blocks[block].cols());
    if (block >= types()) {
      const auto r = std::ranges::upper_bound(first_, block) - first_.begin() - 1;
      std::fill_n(
          result.data(),
          block == first_[r] || relations_[r].biases ? std::min(columns(), result.size()) : 0,
          1.0F);
      return result;
    }
    std::fill_n(result.data(), rank_, 1.0F);
    for (int r = 0; r < relations(); ++r) {
      if (std::ranges::count(relations_[r].types, block) == 0) continue;
      std::fill_n(result.data() + rank_ + r * private_rank_, private_rank_, 1.0F);
    }
    return result;
  }

  void set_zero() {
    for (Dense& block : blocks) block.setZero();
  }

  /// Adds to `out` a row of one mode, taken through the core to meet those of the other: uC, or
  /// vC' for mode 1.
  SCA_FLATTEN void add_through_core(int r, int mode, const float* from, float* out) const {
    const Dense& c = core(r);
    switch (cores_[r]) {
      case Core::identity:
        return add_scaled(1, from, out, width());
      case Core::diagonal:
        return add_times(from, c.data(), out, width());
      case Core::complex:
        return add_complex_times(from, c.data(), mode == 1, out, width());
      case Core::full:
        if (mode == 0) return add_rows(from, c.data(), width(), out, width());
        for (Index k = 0; k < width(); ++k) out[k] += dot(row(c, k), from, width());
    }
  }

  /// The same for many rows: UC, or VC'.
  Dense through_core(int r, int mode, Dense rows) const {
    if (cores_[r] == Core::identity) return rows;
    if (cores_[r] == Core::full) {
      return product(rows, mode == 0 ? Strided<float>(core(r)) : transposed(core(r)));
    }
    Dense result = Dense::Zero(rows.rows(), rows.cols());
    for (Index i = 0; i < rows.rows(); ++i) add_through_core(r, mode, row(rows, i), row(result, i));
    return result;
  }

  /// Adds to the core the gradient of left' C right.
  SCA_FLATTEN void add_to_core(int r, const float* left, const float* right) {
    Dense& c = core(r);
    if (cores_[r] == Core::diagonal) add_times(right, left, c.data(), width());
    if (cores_[r] == Core::complex) add_complex_times(right, left, true, c.data(), width());
    for (Index k = 0; cores_[r] == Core::full && k < width(); ++k) {
      add_scaled(left[k], right, row(c, k), width());
    }
  }

  /// The same, summed over rows.
  void add_to_core(int r, const Dense& left, const Dense& right) {
    if (cores_[r] == Core::full) return void(core(r) += product(transposed(left), right));
    for (Index i = 0; i < left.rows(); ++i) add_to_core(r, row(left, i), row(right, i));
  }

 private:
  std::vector<Relation> relations_;
  std::vector<Core> cores_;
  std::vector<Index> first_;
  std::vector<float> scales_, loops_;
  Index runs_ = 1;
  Index rank_ = 0;
  Index private_rank_ = 0;
  Biases biases_ = Biases::kept;
};

}  // namespace sca::relational::detail
