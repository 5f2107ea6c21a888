#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "sca/relational/detail/bayes/products.hpp"
#include "sca/relational/detail/scoring/fitted.hpp"

// What each column does in each relation.
namespace sca::relational::detail {

/// The root mean square of what each column adds to the scores, over that of the noise. One row a
/// relation. Exact data counts as having a little noise.
inline Eigen::MatrixXd strengths(const Factors& factors, const std::vector<double>& noise) {
  std::vector<Eigen::ArrayXd> squares(factors.blocks.size());
  Eigen::MatrixXd result(factors.relations(), factors.columns());
  for (int r = 0; r < factors.relations(); ++r) {
    result.row(r).setConstant(1 / std::sqrt(std::max(noise[r], 1e-4)));
    for (const Index block : terms_of(factors, r)) {
      const Dense& rows = factors.blocks[block];
      if (squares[block].size() == 0) squares[block] = column_sums(rows.cwiseAbs2(), rows.rows());
      for (Index k = 0; k < result.cols(); ++k) {
        result(r, k) *= std::sqrt(squares[block][k] / static_cast<double>(rows.rows()));
      }
    }
  }
  return result;
}

/// A weaker column explains nothing.
inline constexpr double least_strength = 1e-4;

/// A relation uses a column if it has a fifth of that column's greatest share of any relation's
/// spread. Relations that no type links may use one column for different things, and those count as
/// separate factors.
inline std::vector<Factor> factors_found(const Schema& schema, const Fitted& fitted) {
  const Factors& factors = fitted.factors;
  Eigen::MatrixXd all = strengths(factors, fitted.uncertainty.noise);
  for (int r = 0; r < all.rows(); ++r) all.row(r) /= std::sqrt(1 + all.row(r).squaredNorm());
  std::vector<Factor> found;
  for (Index k = 0; k < all.cols(); ++k) {
    std::vector<int> rest;
    for (int r = 0; r < factors.relations(); ++r) {
      if (all(r, k) > std::max(all.col(k).maxCoeff() / 5, least_strength)) rest.push_back(r);
    }
    while (!rest.empty()) {
      std::vector<int> group{rest.back()};
      rest.pop_back();
      for (std::size_t next = 0; next < group.size(); ++next) {
        const std::vector<int>& types = factors.relation(group[next]).types;
        std::erase_if(rest, [&](int r) {
          if (std::ranges::find_first_of(types, factors.relation(r).types) == types.end()) {
            return false;
          }
          group.push_back(r);
          return true;
        });
      }
      std::ranges::sort(group);
      found.push_back({k, {}});
      for (const int r : group) found.back().relations.push_back(schema.relation_names()[r]);
    }
  }
  return found;
}

}  // namespace sca::relational::detail
