#pragma once

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "sca/relational/detail/scoring/factors.hpp"

// The score of a cell and the way back from it, for training, prediction and ranking alike.
namespace sca::relational::detail {

/// What an entity that is not in the factors would have there.
struct Newcomer {
  int type = 0;
  Dense row;
  std::map<Index, float> biases{};  ///< By block.

  float bias(Index block) const { return biases.contains(block) ? biases.at(block) : 0; }
};

/// Cells with one mode left open. An entity put there scores its embedding times the query's
/// features, plus its bias, plus the query's offset.
class OpenCells {
 public:
  /// `cells` holds whole cells, one after another. What they have in the open mode is ignored.
  /// An unseen entity counts as zero, or else as the `newcomer` of its type.
  OpenCells(const Factors& factors, int relation, int open, const Positions& cells,
            const Newcomer* newcomer = nullptr)
      : factors_(factors), r_(relation), open_(open) {
    const int arity = factors.relation(r_).arity();
    const Index count = std::ssize(cells) / arity;
    const bool embedded = factors.biases() == Factors::Biases::embedded;
    offsets_.setConstant(count, 1, factors.mean(r_));
    for (int mode = 0; mode < arity; ++mode) {
      if (mode == open) continue;
      Positions positions(count);
      for (Index i = 0; i < count; ++i) positions[i] = cells[i * arity + mode];
      if (factors.has_biases()) offsets_ += gather(factors.bias(r_, mode), positions);
      Dense rows = gather(factors.embedding(r_, mode), positions);
      for (Index i = 0; newcomer && i < count; ++i) {
        if (positions[i] != unseen || newcomer->type != factors.relation(r_).types[mode]) continue;
        rows.row(i) = newcomer->row;
        offsets_(i) += newcomer->bias(factors.bias_block(r_, mode));
      }
      for (Index i = 0; embedded && i < count; ++i)
        offsets_(i) += dot(row(rows, i), factors.bias(r_, mode).data(), rows.cols());
      given_.push_back({mode, std::move(positions), std::move(rows)});
    }
    features_ = factors.through_core(r_, given_[0].mode, given_[0].rows);
    for (std::size_t k = 1; k < given_.size(); ++k) features_.array() *= given_[k].rows.array();
    if (factors.scale(r_) != 1) features_ *= factors.scale(r_);
    if (embedded) features_.rowwise() += factors.bias(r_, open).row(0);
  }

  float score(Index query, std::int32_t entity) const {
    if (entity == unseen) return offsets_(query);
    const Dense& biases = factors_.bias(r_, open_);
    const float loop = entity == given_[0].positions[query] ? factors_.loop(r_) : 0;
    return dot(row(features_, query), row(factors_.embedding(r_, open_), entity), width()) +
           offsets_(query) + (factors_.has_biases() ? biases(entity) : 0) + loop;
  }

  const Dense& features() const { return features_; }
  float offset(Index query) const { return offsets_(query); }

  /// One row a query, and one column an entity.
  Dense scores(const Positions& entities, int threads) const {
    const Dense rows = gather(factors_.embedding(r_, open_), entities);
    const Dense biases = factors_.has_biases() ? gather(factors_.bias(r_, open_), entities)
                                               : Dense::Zero(rows.rows(), 1);
    Dense result = product(features_, transposed(rows), threads);
    const Eigen::Map<const Eigen::RowVectorXf> across(biases.data(), biases.size());
    for (Index i = 0; i < result.rows(); ++i) result.row(i).array() += across.array() + offsets_(i);
    return result;
  }

  // The way back: say how the loss changes with any of the scores above, and then call finish.
  // It does not reach embedded biases.

  void pull(Index query, std::int32_t entity, float slope, Factors& gradient) {
    prepare();
    add_scaled(slope, row(factors_.embedding(r_, open_), entity), row(feature_slopes_, query),
               width());
    add_scaled(slope, row(features_, query), row(gradient.embedding(r_, open_), entity), width());
    offset_slopes_(query) += slope;
    gradient.bias(r_, open_)(entity) += slope;
  }

  void pull(const Positions& entities, const Dense& slopes, Factors& gradient, int threads) {
    prepare();
    feature_slopes_ += product(slopes, gather(factors_.embedding(r_, open_), entities), threads);
    scatter(product(transposed(slopes), features_, threads), entities,
            gradient.embedding(r_, open_));
    Dense sums = Dense::Zero(slopes.cols(), 1);
    Eigen::Map<Eigen::RowVectorXf> across(sums.data(), sums.size());
    for (Index i = 0; i < slopes.rows(); ++i) {
      offset_slopes_(i) += slopes.row(i).sum();
      across += slopes.row(i);
    }
    if (factors_.has_biases()) scatter(sums, entities, gradient.bias(r_, open_));
  }

  void finish(Factors& gradient) {
    prepare();
    gradient.mean(r_) += offset_slopes_.sum();
    open_ == 0 ? gradient.add_to_core(r_, feature_slopes_, given_[0].rows)
               : gradient.add_to_core(r_, given_[0].rows, feature_slopes_);
    for (const Given& given : given_) {
      Dense slopes = factors_.through_core(r_, open_, feature_slopes_);
      for (const Given& other : given_) {
        if (&other != &given) slopes.array() *= other.rows.array();
      }
      scatter(slopes, given.positions, gradient.embedding(r_, given.mode));
      if (factors_.has_biases())
        scatter(offset_slopes_, given.positions, gradient.bias(r_, given.mode));
    }
  }

 private:
  struct Given {
    int mode;
    Positions positions;
    Dense rows;
  };

  Index width() const { return features_.cols(); }

  void prepare() {
    if (feature_slopes_.size() > 0) return;
    feature_slopes_.setZero(features_.rows(), width());
    offset_slopes_.setZero(features_.rows(), 1);
  }

  const Factors& factors_;
  int r_;
  int open_;
  std::vector<Given> given_;
  Dense features_, offsets_;
  Dense feature_slopes_, offset_slopes_;
};

/// Calls visit(cell, score) on each of the cells. If there is a gradient, what it returns is taken
/// for the slope of the loss. Neighbours that differ only in the last mode share one query.
template <class Visit>
void for_each_score(const Factors& factors, int r, const Cells& cells, Factors* gradient,
                    const Visit& visit) {
  constexpr Index cells_at_once = 4096;
  const int last = cells.arity - 1;
  Positions distinct, query_of;
  for (Index begin = 0; begin < cells.size(); begin += cells_at_once) {
    const Index end = std::min(begin + cells_at_once, cells.size());
    distinct.clear();
    query_of.clear();
    for (Index e = begin, query = -1; e < end; ++e) {
      if (e == begin ||
          std::mismatch(cells[e], cells[e] + last, cells[e - 1]).first < cells[e] + last) {
        distinct.insert(distinct.end(), cells[e], cells[e + 1]);
        ++query;
      }
      query_of.push_back(static_cast<std::int32_t>(query));
    }
    OpenCells open(factors, r, last, distinct);
    for (Index e = begin; e < end; ++e) {
      const Index query = query_of[e - begin];
      const float slope = visit(e, open.score(query, cells[e][last]));
      if (gradient && slope != 0) open.pull(query, cells[e][last], slope, *gradient);
    }
    if (gradient) open.finish(*gradient);
  }
}

inline Eigen::VectorXf scores_of(const Factors& factors, int r, const Cells& cells) {
  Eigen::VectorXf scores(cells.size());
  for_each_score(factors, r, cells, nullptr, [&](Index e, float x) { return scores[e] = x; });
  return scores;
}

/// Of cells that have the `newcomer` wherever an id is unseen.
inline Eigen::VectorXf scores_with(const Newcomer& newcomer, const Factors& factors, int r,
                                   const Cells& cells) {
  Eigen::VectorXf scores(cells.size());
  for (Index e = 0; e < cells.size(); ++e) {
    const int known = cells[e][0] == unseen ? 1 : 0;
    scores[e] =
        OpenCells(factors, r, known, {cells[e], cells[e + 1]}, &newcomer).score(0, cells[e][known]);
  }
  return scores;
}

}  // namespace sca::relational::detail
