#pragma once

#include <optional>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "sca/relational/detail/scoring/losses.hpp"
#include "sca/relational/detail/scoring/open_cells.hpp"
#include "sca/relational/detail/scoring/uncertainty.hpp"

// With sca::precompiled, a user's files need not even read the engines.
#ifndef SCA_PRECOMPILED
#include "sca/relational/detail/fit.hpp"
#endif

namespace sca::relational {
namespace detail {

template <class>
Fitted fit(const Data&, const ModelOptions&, const FitOptions&);

#ifdef SCA_PRECOMPILED
extern template Fitted fit<void>(const Data&, const ModelOptions&, const FitOptions&);
#endif

}  // namespace detail

struct Prediction {
  /// The expected value: a number, a probability or a rate. For softmax, the score.
  double value = 0;
  double score = 0;     ///< Rank by this, as probabilities tie at 1.
  bool unseen = false;  ///< Whether an id is new, so that only the mean and known biases count.
  /// From vb and gibbs: that of a new observation of weight 1, noise included.
  std::optional<double> variance{};
};

/// An embedding for each entity, and what turns embeddings into each relation's cells.
/// Once fitted, any number of threads may read it at once.
class Model {
 public:
  Model() = default;
  explicit Model(const ModelOptions& options) : options_(options) { detail::check(options); }

  /// A model with known factors, which must have been made for `schema` and `chosen`.
  Model(Schema schema, const ModelOptions& chosen, detail::Factors factors,
        detail::Uncertainty uncertainty = {})
      : options_(chosen),
        chosen_(chosen),
        schema_(std::move(schema)),
        factors_(std::move(factors)),
        uncertainty_(std::move(uncertainty)) {}

  /// If this throws, the model is unchanged.
  FitReport fit(const Data& data, const FitOptions& options = {}) {
    auto [factors, uncertainty, report] = detail::fit<void>(data, options_, options);
    schema_ = Schema(data.schema());
    factors_ = std::move(factors);
    uncertainty_ = std::move(uncertainty);
    chosen_ = report.chosen;
    return std::move(report);
  }

  Prediction predict(std::string_view relation, const Ids& ids) const {
    const int r = schema().relation(relation);
    return predict(r, {static_cast<int>(ids.size()), schema_.locate(r, ids), {0}, {1}})[0];
  }

  /// For the cells of `queries`, relation by relation, in the order in which they were added.
  std::vector<Prediction> predict(const Data& queries) const {
    const std::vector<Cells> cells = detail::aligned(queries, schema());
    std::vector<Prediction> all;
    for (const std::string& name : queries.schema().relation_names()) {
      const int r = schema_.relation(name);
      const std::vector<Prediction> some = predict(r, cells[r]);
      all.insert(all.end(), some.begin(), some.end());
    }
    return all;
  }

  /// For cells given as positions in schema().
  std::vector<Prediction> predict(int r, const Cells& cells) const {
    const Loss loss = schema().relations().at(r).loss;
    const Eigen::VectorXf scores = detail::scores_of(factors_, r, cells);
    std::vector<Prediction> result(cells.size());
    for (Index e = 0; e < cells.size(); ++e) {
      result[e] = {
          chosen_.method == Method::softmax ? scores[e] : detail::expectation(loss, scores[e]),
          scores[e], detail::has_unseen(cells[e], cells.arity)};
    }
    if (uncertainty_.variances.empty()) return result;
    const Eigen::VectorXd variances = uncertainty_.of_scores(factors_, r, cells);
    for (Index e = 0; e < cells.size(); ++e) {
      std::tie(result[e].value, result[e].variance) =
          detail::predictive(loss, scores[e], variances[e], uncertainty_.noise[r]);
    }
    return result;
  }

  /// One row for each of ids(type). From gibbs, the mean of the last run of draws.
  RowMatrix<float> embeddings(std::string_view type) const {
    const Index columns = factors().columns() / factors_.runs();
    return factors_.blocks[schema_.type(type)].middleCols(factors_.columns() - columns, columns);
  }

  const Names& ids(std::string_view type) const { return schema().ids(schema_.type(type)); }

  /// The options that were asked for, and those that the last fit settled on.
  const ModelOptions& options() const { return options_; }
  const ModelOptions& chosen() const { return chosen_; }

  const Schema& schema() const {
    detail::require(!factors_.blocks.empty(), "the model is not fitted: call fit, or load one");
    return schema_;
  }

  const detail::Factors& factors() const {
    schema();
    return factors_;
  }

  const detail::Uncertainty& uncertainty() const { return uncertainty_; }

 private:
  ModelOptions options_;
  ModelOptions chosen_;
  Schema schema_;
  detail::Factors factors_;
  detail::Uncertainty uncertainty_;
};

}  // namespace sca::relational
