#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "sca/relational/detail/scoring/factors.hpp"

// The score of a cell and the way back from it, for training, prediction and ranking alike.
namespace sca::relational::detail {

/// Cells with one mode left open. An entity put there scores its embedding times the query's
/// features, plus its bias, plus the query's offset.
class OpenCells {
 public:
  /// `cells` holds whole cells, one after another. What they have in the open mode is ignored.
  OpenCells(const Factors& factors, int relation, int open, const Positions& cells)
      : factors_(factors), r_(relation), open_(open) {
    const int arity = factors.relation(r_).arity();
    const Index count = std::ssize(cells) / arity;
    offsets_.setConstant(count, 1, factors.mean(r_));
    for (int mode = 0; mode < arity; ++mode) {
      if (mode == open) continue;
      Positions positions(count);
      for (Index i = 0; i < count; ++i) positions[i] = cells[i * arity + mode];
      offsets_ += gather(factors.bias(r_, mode), positions);
      Dense rows = gather(factors.embedding(r_, mode), positions);
      given_.push_back({mode, std::move(positions), std::move(rows)});
    }
    features_ = factors.through_core(r_, given_[0].mode, given_[0].rows);
    for (std::size_t k = 1; k < given_.size(); ++k) features_.array() *= given_[k].rows.array();
    if (factors.scale(r_) != 1) features_ *= factors.scale(r_);
  }

  float score(Index query, std::int32_t entity) const {
    if (entity == unseen) return offsets_(query);
    return dot(row(features_, query), row(factors_.embedding(r_, open_), entity), width()) +
           offsets_(query) + factors_.bias(r_, open_)(entity);
  }

  /// One row a query, and one column an entity.
  Dense scores(const Positions& entities, int threads) const {
    const Dense rows = gather(factors_.embedding(r_, open_), entities);
    const Dense biases = gather(factors_.bias(r_, open_), entities);
    Dense result = product(features_, transposed(rows), threads);
    const Eigen::Map<const Eigen::RowVectorXf> across(biases.data(), biases.size());
    for (Index i = 0; i < result.rows(); ++i) result.row(i).array() += across.array() + offsets_(i);
    return result;
  }

  // The way back: say how the loss changes with any of the scores above, and then call finish.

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
    scatter(sums, entities, gradient.bias(r_, open_));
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

}  // namespace sca::relational::detail
