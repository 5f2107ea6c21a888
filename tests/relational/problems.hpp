#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "catch.hpp"
#include "sca/relational.hpp"
#include "sca/relational/detail/objective/objective.hpp"

namespace relational_test {

using namespace sca::relational;
using detail::Dense;
using detail::Factors;
using Eigen::MatrixXd;
using sca::Index;
using sca::Random;

inline std::string id(Index i) { return std::to_string(i); }

inline bool near(double a, double b, double tolerance) {
  UNSCOPED_INFO(a << " and " << b);
  return std::abs(a - b) <= tolerance * std::max({1.0, std::abs(a), std::abs(b)});
}

inline MatrixXd times(const MatrixXd& a, const MatrixXd& b) { return a.lazyProduct(b); }

inline MatrixXd low_rank(Index rows, Index columns, Index rank, Random& random) {
  const MatrixXd left = random.normal(rows, rank);
  return times(left, random.normal(rank, columns));
}

/// Every cell of `values` as the relation "y", with these weights.
inline Data matrix_data(const MatrixXd& values, const RelationOptions& kind,
                        const MatrixXd& weights = {}) {
  Data data;
  data.add_relation("y", {"row", "column"}, kind);
  for (Index i = 0; i < values.rows(); ++i) {
    for (Index j = 0; j < values.cols(); ++j) {
      data.add("y", {id(i), id(j)}, values(i, j), weights.size() > 0 ? weights(i, j) : 1);
    }
  }
  return data;
}

inline MatrixXd random_mask(Index rows, Index columns, double share, Random& random) {
  MatrixXd mask(rows, columns);
  for (Index k = 0; k < mask.size(); ++k) mask(k) = random.uniform() < share;
  return mask;
}

inline MatrixXd predicted(const Model& model, Index rows, Index columns, const char* name = "y") {
  // A number's score is its value before that is held to the scale.
  const bool numbers =
      model.schema().relations()[model.schema().relation(name)].loss == Loss::gaussian;
  MatrixXd result(rows, columns);
  for (Index k = 0; k < result.size(); ++k) {
    const Prediction found = model.predict(name, {id(k % rows), id(k / rows)});
    result(k) = numbers ? found.score : found.value;
  }
  return result;
}

inline Model fitted(const Data& data, const ModelOptions& options, int iterations = 20) {
  Model model(options);
  model.fit(data, {.threads = 1, .holdout = false, .max_iterations = iterations});
  return model;
}

/// A cycle of three matrices, a directed relation and a tensor, with weights and held-out cells.
/// `list_zeros` lists the zeros that would otherwise be left to the relations' options.
inline Data tangle(Loss loss, Unlisted unlisted, bool list_zeros = false,
                   double tensor_weight = 0.5) {
  const std::vector<Ids> relations = {
      {"a", "b"}, {"b", "c"}, {"c", "a"}, {"a", "a"}, {"b", "a", "c"}};
  const auto size_of = [](std::string_view type) { return 6 - (type[0] - 'a'); };
  Random random(1);
  Data data;
  for (const Ids& types : relations) {
    const std::string name = id(std::ssize(data.cells()));
    data.add_relation(name, types, {loss, unlisted, types.size() == 3 ? tensor_weight : 1});
    int count = 1;
    for (const std::string_view type : types) {
      count *= size_of(type);
      for (int i = 0; i < size_of(type); ++i) data.add_entity(type, id(i));
    }
    for (int k = 0; k < count; ++k) {
      std::vector<std::string> cell;
      for (int rest = k; const std::string_view type : types) {
        cell.push_back(id(rest % size_of(type)));
        rest /= size_of(type);
      }
      const double value = random.below(loss == Loss::bernoulli ? 2 : 4);
      const double weight = random.below(4) * 0.75;
      const bool listed = random.uniform() < 0.6;
      if (!listed && !list_zeros) continue;
      data.add(name, {cell.begin(), cell.end()}, listed ? value : 0, listed ? weight : 1);
    }
  }
  return data;
}

/// The Bayesian methods take no relation weights.
inline Data even_tangle(Loss loss, Unlisted unlisted) { return tangle(loss, unlisted, false, 1); }

inline std::vector<Cells> merged_cells(const Data& data) {
  std::vector<Cells> cells = data.cells();
  for (Cells& some : cells) some = detail::merged(some);
  return cells;
}

inline Factors random_factors(const Data& data, Core core) {
  Factors factors(data.schema(), {.rank = 4, .core = core});
  Random random(2);
  for (Index b = 0; b < std::ssize(factors.blocks); ++b) {
    Dense& block = factors.blocks[b];
    const Dense mask = factors.mask(b);
    for (Index k = 0; k < block.size(); ++k)
      block(k) = 0.6 * random.normal() * mask(k % mask.size());
  }
  return factors;
}

/// One user, and items 0, 1, ... with these scores.
inline Model with_scores(const std::vector<float>& scores) {
  Data data;
  data.add_relation("y", {"user", "item"});
  for (Index i = 0; i < std::ssize(scores); ++i) data.add("y", {"u", id(i)});
  const ModelOptions chosen{.rank = 1, .method = Method::als, .core = Core::identity};
  Factors factors(data.schema(), chosen);
  factors.blocks[0](0) = 1;
  for (Index i = 0; i < std::ssize(scores); ++i) factors.blocks[1](i, 0) = scores[i];
  return {data.schema(), chosen, factors};
}

inline Data liked(const Ids& items) {
  Data data;
  data.add_relation("y", {"user", "item"});
  for (const std::string_view item : items) data.add("y", {"u", item});
  return data;
}

inline bool same_bits(const Model& a, const Model& b) {
  return a.factors().blocks == b.factors().blocks;
}

}  // namespace relational_test
