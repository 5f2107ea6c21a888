#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "sca/relational/detail/objective/start.hpp"

// Which data the Bayesian methods predict best, and which they cannot fit.
namespace sca::relational::detail {

/// The mean of a power of the observed values' distance from `centre`.
inline double moment(const Cells& cells, double centre, int power) {
  double sum = 0, weight = 0;
  for (Index e = 0; e < cells.size(); ++e) {
    double term = cells.weights[e];
    for (int k = 0; k < power; ++k) term *= cells.values[e] - centre;
    sum += term;
    weight += cells.weights[e];
  }
  return weight > 0 ? sum / weight : 0;
}

/// The parabola over the Poisson loss curves more with the count, while the loss curves less.
inline bool has_counts_over(double size, const Relation& relation, const Cells& cells) {
  return relation.loss == Loss::poisson && moment(cells, 0, 2) > size * size;
}

/// Learned priors give outliers columns of their own, which then predict wildly. A product of n
/// normal numbers has a kurtosis of 3^n, so one factor and no noise is not yet taken for outliers.
inline bool has_outliers(const Relation& relation, const Cells& cells) {
  if (relation.loss != Loss::gaussian) return false;
  const double mean = moment(cells, 0, 1), variance = moment(cells, mean, 2);
  return moment(cells, mean, 4) > (1 + std::pow(3, cells.arity)) * variance * variance;
}

/// The Bayesian method that predicts this data best, if one does. They lose on networks and
/// graphs, and an option that only the other methods have asks for one of those.
inline std::optional<Method> bayesian_default(const Data& data, const ModelOptions& wanted,
                                              const FitOptions& options) {
  if (wanted != ModelOptions{.rank = wanted.rank, .choices = wanted.choices} ||
      wanted.rank > max_bayesian_rank || options.max_iterations ||
      !options.validation.cells().empty()) {
    return {};
  }
  const std::vector<Relation>& relations = data.schema().relations();
  Index values = 0, side_links = 0;
  bool counts = false;
  for (std::size_t r = 0; r < relations.size(); ++r) {
    const Relation& relation = relations[r];
    const Cells& cells = data.cells()[r];
    const bool network = relation.unlisted == Unlisted::zero;
    const bool shaped = network ? r > 0 && relation.loss == Loss::bernoulli
                                : !needs_core(relations, relation) && !relation.repeats_a_type();
    if (!shaped || relation.weight != 1 || has_outliers(relation, cells) ||
        has_counts_over(5, relation, cells)) {
      return {};
    }
    (network ? side_links : values) += cells.size() - std::ranges::count(cells.weights, 0.0F);
    counts = counts || relation.loss == Loss::poisson;
  }
  if (side_links > values) return {};
  return counts ? Method::vb : Method::gibbs;
}

inline void check_bayesian(const Data& data, Method method, const FitOptions& options) {
  require(
      options.validation.cells().empty(),
      "vb and gibbs choose nothing on a validation set: train on it too, or use another method");
  for (int r = 0; r < data.schema().relation_names().size(); ++r) {
    const Relation& relation = data.schema().relations()[r];
    const std::string& name = data.schema().relation_names()[r];
    require(relation.weight == 1, '"', name, "\" has weight ", relation.weight,
            ", but vb and gibbs balance relations by their noise: leave it at 1");
    require(!has_counts_over(15, relation, data.cells()[r]), "the counts of \"", name,
            "\" have a root mean square over 15, which vb and gibbs cannot fit: use lbfgs, or the "
            "gaussian loss on their square roots");
    require(method == Method::vb || relation.loss != Loss::poisson,
            "gibbs fits no poisson loss: use vb");
  }
}

}  // namespace sca::relational::detail
