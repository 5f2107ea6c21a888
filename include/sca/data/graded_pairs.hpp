#pragma once

#include <cmath>
#include <vector>

#include "sca/data/pairs.hpp"

namespace sca {

/// A pair whose similarity was rated. The grade runs from 0, not alike at all, to 1.
struct GradedPair {
  std::int32_t first = 0;
  std::int32_t second = 0;
  float grade = 0;
  float weight = 1;
};

/// Pairs of rows with ratings on a stated scale. A model's probability then predicts the grade.
class GradedPairs {
 public:
  /// The ratings of the least and of the most alike pairs. For distances, the first is the greater.
  explicit GradedPairs(double least_alike = 0, double most_alike = 1)
      : least_(least_alike), most_(most_alike) {
    detail::require(std::isfinite(most_ - least_) && least_ != most_, "a scale from ", least_,
                    " to ", most_, " needs two different, finite ends");
  }

  void add(Index first, Index second, double rating, double weight = 1) {
    const Edge edge = detail::checked_edge(first, second, size());
    const double grade = (rating - least_) / (most_ - least_);
    detail::require(grade >= 0 && grade <= 1, "pair ", size(), " (rows ", first, " and ", second,
                    ") is rated ", rating, ", outside the scale from ", least_, " to ", most_);
    detail::check_weight(weight, edge, size());
    pairs_.push_back(
        {edge.first, edge.second, static_cast<float>(grade), static_cast<float>(weight)});
  }

  Index size() const { return std::ssize(pairs_); }
  const GradedPair& operator[](Index position) const { return pairs_[position]; }
  auto begin() const { return pairs_.begin(); }
  auto end() const { return pairs_.end(); }

  /// The same evidence as labels: each pair is similar by its grade, and dissimilar by the rest.
  Pairs labelled() const {
    Pairs result;
    for (const GradedPair& pair : pairs_) {
      for (const bool similar : {true, false}) {
        const double weight = pair.weight * (similar ? pair.grade : 1.0 - pair.grade);
        if (weight >= detail::least_weight) result.add(pair.first, pair.second, similar, weight);
      }
    }
    return result;
  }

 private:
  double least_;
  double most_;
  std::vector<GradedPair> pairs_;
};

}  // namespace sca
