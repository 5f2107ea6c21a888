#pragma once

#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

#include "sca/sca.hpp"

namespace problems {

/// Standard normal items. Each respect owns some columns, and has the distance |A (u - v)|^2 with
/// A = I + 0.4 N(0, 1). A pair is similar if any respect is under its cut, as 30% of pairs are.
class Planted {
 public:
  using Index = sca::Index;

  struct Design {
    Index respects = 3;
    Index columns = 2;  ///< Of each respect.
    Index spare = 0;    ///< Columns that no respect uses.
    Index items = 300;
    Index pairs = 4000;
    double flipped = 0;  ///< The share of the training labels that are wrong.
    bool rotated = false;
  };

  struct Draw {
    Eigen::MatrixXd items;
    sca::Pairs pairs;
  };

  Planted(const Design& design, std::uint64_t seed) : design_(design), random_(seed) {
    const Index width = design.respects * design.columns + design.spare;
    rotation_ =
        design.rotated ? random_.normal(width, width) : Eigen::MatrixXd::Identity(width, width);
    sca::detail::orthonormalize(rotation_);
    const double share = 1 - std::pow(0.7, 1.0 / static_cast<double>(design.respects));
    for (Index k = 0; k < design.respects; ++k) {
      factors_.emplace_back(Eigen::MatrixXd::Identity(design.columns, design.columns) +
                            0.4 * random_.normal(design.columns, design.columns));
      std::vector<double> distances(20000);
      for (double& distance : distances) {
        distance = 2 * factors_[k].lazyProduct(random_.normal(design.columns, 1)).squaredNorm();
      }
      std::sort(distances.begin(), distances.end());
      cuts_.push_back(distances[static_cast<std::size_t>(share * 20000)]);
    }
    training = draw(design.pairs, design.flipped);
    test = draw(20000, 0);
  }

  Draw training;
  Draw test;  ///< Clean pairs of new items.

  double accuracy(const sca::SCAModel<>& model) const {
    return sca::Evaluation(model.log_odds(test.items, test.pairs), test.pairs).accuracy();
  }

  /// Whether there is one component a respect, each with over 99% of its weight on its own columns.
  bool is_found_by(const sca::SCAModel<>& model) const {
    std::set<Index> found;
    for (const auto& features : sca::top_features(model, test.items, design_.columns)) {
      const Index respect = features[0].feature / design_.columns;
      double own = 0;
      for (const auto& [feature, importance] : features) {
        if (feature / design_.columns == respect) own += importance;
      }
      if (own > 0.99 && respect < design_.respects) found.insert(respect);
    }
    return std::ssize(found) == design_.respects && found.size() == model.components().size();
  }

 private:
  Draw draw(Index count, double flipped) {
    const Eigen::MatrixXd items = random_.normal(design_.items, rotation_.rows());
    Draw result{items.lazyProduct(rotation_), {}};
    for (const sca::Edge& edge : sca::detail::sample_edges(design_.items, count, {}, random_)) {
      const Eigen::VectorXd gap = items.row(edge.first) - items.row(edge.second);
      bool similar = false;
      for (Index k = 0; k < design_.respects; ++k) {
        const Eigen::VectorXd own = gap.segment(k * design_.columns, design_.columns);
        similar = similar || factors_[k].lazyProduct(own).squaredNorm() < cuts_[k];
      }
      result.pairs.add(edge.first, edge.second, similar != (random_.uniform() < flipped));
    }
    return result;
  }

  Design design_;
  sca::Random random_;
  Eigen::MatrixXd rotation_;
  std::vector<Eigen::MatrixXd> factors_;
  std::vector<double> cuts_;
};

}  // namespace problems
