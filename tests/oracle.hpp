#pragma once

#include <cmath>
#include <vector>

#include "sca/data/lists.hpp"
#include "sca/similarity/parameters.hpp"

/// The model as its formulas are written: one pair at a time, in long double. It shares only plain
/// data and the probability floor with the library.
namespace oracle {

using Real = long double;
using sca::Index;

/// The parameters are in the units of the items that they are used with.
struct Model {
  sca::Parameters parameters;
  bool diagonal = false;
};

/// What one component makes of a pair.
struct Opinion {
  Real distance = 0;
  Real probability = 0;
  Real first_gate = 1;
  Real second_gate = 1;
  Real heard = 1;  ///< The chance that "similar" is not suppressed: gates, reliability and floor.

  Real fires() const { return heard * probability; }
};

inline Real distance(const Model& model, Index k, const Eigen::MatrixXd& items, Index u, Index v) {
  const Index rank = model.parameters.rank();
  Real total = 0;
  for (Index row = k * rank; row < (k + 1) * rank; ++row) {
    Real projected = 0;
    Real squares = 0;
    for (Index j = 0; j < items.cols(); ++j) {
      const Real term = model.parameters.factors(row, j) * (Real{items(u, j)} - items(v, j));
      projected += term;
      squares += term * term;
    }
    total += model.diagonal ? squares : projected * projected;
  }
  for (Index view = 0; view < model.parameters.views.rows(); ++view) {
    for (Index j = 0; j < items.cols(); ++j) {
      const Real scale =
          Real{model.parameters.view_weights(k, view)} * model.parameters.views(view, j);
      total +=
          scale * scale * (Real{items(u, j)} - items(v, j)) * (Real{items(u, j)} - items(v, j));
    }
  }
  return total;
}

inline Real gate(const Model& model, Index k, const Eigen::MatrixXd& items, Index row) {
  if (!model.parameters.gated()) return 1;
  Real logit = model.parameters.gate_offsets[k];
  for (Index j = 0; j < items.cols(); ++j) {
    logit += Real{model.parameters.gate_weights(k, j)} * items(row, j);
  }
  return sca::probability_floor + (1 - Real{sca::probability_floor}) / (1 + std::exp(-logit));
}

inline std::vector<Opinion> opinions(const Model& model, const Eigen::MatrixXd& items, Index u,
                                     Index v) {
  std::vector<Opinion> result(model.parameters.components());
  for (Index k = 0; k < std::ssize(result); ++k) {
    Opinion& opinion = result[k];
    const Real odds = std::exp(Real{model.parameters.biases[k]});
    opinion.distance = distance(model, k, items, u, v);
    opinion.probability = (1 + odds) / (std::exp(opinion.distance) + odds);
    opinion.first_gate = gate(model, k, items, u);
    opinion.second_gate = gate(model, k, items, v);
    opinion.heard = opinion.first_gate * opinion.second_gate * model.parameters.reliabilities[k] *
                    (1 - Real{sca::probability_floor});
  }
  return result;
}

/// Exact while e^-distance fits a long double: to a distance of 11,000 on x86.
inline Real log_odds(const Model& model, const Eigen::MatrixXd& items, Index u, Index v) {
  Real log_dissimilar = 0;
  for (const Opinion& opinion : opinions(model, items, u, v)) {
    log_dissimilar += std::log1p(-opinion.fires());
  }
  const Real raw = std::log(-std::expm1(log_dissimilar)) - log_dissimilar;
  const auto& [slope, offset, floor] = model.parameters.calibration;
  const Real z = slope * raw + offset;
  return floor ? std::log(std::exp(z) + std::exp(*floor + z / 10000)) : z;
}

/// The weighted mean of term(pair).
template <class Term>
double mean(const sca::Pairs& pairs, const Term& term) {
  Real sum = 0;
  Real weight = 0;
  for (const sca::Pair& pair : pairs) {
    sum += pair.weight * static_cast<Real>(term(pair));
    weight += pair.weight;
  }
  return static_cast<double>(sum / weight);
}

/// It levels off past a `gross` error.
inline Real softplus(Real error, Real gross) {
  if (error < gross) return std::log1p(std::exp(error));
  return std::log1p(std::exp(gross)) + gross * (1 - gross / error) / (1 + std::exp(-gross));
}

/// The mean negative log-likelihood.
inline double loss(const Model& model, const Eigen::MatrixXd& items, const sca::Pairs& pairs,
                   Real gross = 16) {
  return mean(pairs, [&](const sca::Pair& pair) {
    const Real score = log_odds(model, items, pair.first, pair.second);
    return softplus(pair.similar ? -score : score, gross);
  });
}

/// The mean loss of each friend against the rivals of its list.
inline double loss(const Model& model, const Eigen::MatrixXd& items, const sca::Lists& lists) {
  const sca::Pairs& pairs = lists.pairs();
  const auto odds = [&](Index at) {
    return std::exp(log_odds(model, items, pairs[at].first, pairs[at].second));
  };
  Real sum = 0;
  for (Index list = 0; list < lists.size(); ++list) {
    Real rivals = 0;
    for (Index at = lists.start(list); at < lists.start(list + 1); ++at) {
      if (!pairs[at].similar) rivals += pairs[at].weight * odds(at);
    }
    for (Index at = lists.start(list); at < lists.start(list + 1); ++at) {
      if (pairs[at].similar) sum += pairs[at].weight * softplus(std::log(rivals / odds(at)), 16);
    }
  }
  return static_cast<double>(sum / pairs.weight(true));
}

/// A label's probability before calibration, and what it says of the hidden states.
struct Posterior {
  Real evidence = 0;
  std::vector<Real> on;     ///< P(s_k = 1 | label).
  std::vector<Real> heard;  ///< P(s_k = 1 and was not suppressed | label).
};

/// Sums over all 2^K states of the components.
inline Posterior enumerate(const std::vector<Opinion>& components, bool similar) {
  const std::size_t count = components.size();
  Posterior result{0, std::vector<Real>(count), std::vector<Real>(count)};
  for (std::size_t state = 0; state < std::size_t{1} << count; ++state) {
    const auto is_on = [&](std::size_t k) { return (state >> k & 1U) != 0; };
    Real prior = 1;
    Real all_suppressed = 1;
    for (std::size_t k = 0; k < count; ++k) {
      prior *= is_on(k) ? components[k].probability : 1 - components[k].probability;
      if (is_on(k)) all_suppressed *= 1 - components[k].heard;
    }
    const Real joint = prior * (similar ? 1 - all_suppressed : all_suppressed);
    result.evidence += joint;
    for (std::size_t k = 0; k < count; ++k) {
      if (is_on(k)) result.on[k] += joint;
      if (is_on(k) && similar) result.heard[k] += prior * components[k].heard;
    }
  }
  for (Real& value : result.on) value /= result.evidence;
  for (Real& value : result.heard) value /= result.evidence;
  return result;
}

/// Central differences of function(x).
template <class Function>
Eigen::VectorXd finite_differences(const Function& function, Eigen::VectorXd x) {
  constexpr double step = 1e-5;
  Eigen::VectorXd gradient(x.size());
  for (Index i = 0; i < x.size(); ++i) {
    const double centre = x[i];
    x[i] = centre + step;
    const double above = function(x);
    x[i] = centre - step;
    gradient[i] = (above - function(x)) / (2 * step);
    x[i] = centre;
  }
  return gradient;
}

}  // namespace oracle
