#pragma once

#include <optional>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "sca/relational/detail/newcomers/admit.hpp"
#include "sca/relational/detail/scoring/fitted.hpp"
#include "sca/relational/detail/scoring/losses.hpp"
#include "sca/relational/detail/scoring/rankings.hpp"

// With sca::precompiled, a user's files need not even read the engines.
#ifndef SCA_PRECOMPILED
#include "sca/relational/detail/fit.hpp"
#endif

namespace sca::relational {
namespace detail {

template <class>
Fitted fit(const Data&, const ModelOptions&, const FitOptions&, const Earlier*);

#ifdef SCA_PRECOMPILED
extern template Fitted fit<void>(const Data&, const ModelOptions&, const FitOptions&,
                                 const Earlier*);
#endif

}  // namespace detail

struct Prediction {
  /// The expected value: a number, a probability or a rate. A number keeps to the range of the
  /// relation's values.
  double value = 0;
  double score = 0;     ///< Rank by this, as probabilities tie at 1.
  bool unseen = false;  ///< Whether an id is new, so that only the mean and known biases count.
  /// From vb and gibbs: that of a new observation of weight 1, noise included.
  std::optional<double> variance{};
};

struct Neighbor {
  std::string id;
  double similarity = 0;  ///< The cosine of the two embeddings.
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
      : Model(std::move(schema), {std::move(factors), std::move(uncertainty), {.chosen = chosen}}) {
  }

  Model(Schema schema, detail::Fitted fitted)
      : options_(fitted.report.chosen), schema_(std::move(schema)), fitted_(std::move(fitted)) {
    fitted_.readouts.resize(schema_.relations().size());
  }

  /// If this throws, the model is unchanged.
  FitReport fit(const Data& data, const FitOptions& options = {}) {
    const detail::Earlier earlier{options.warm_start ? schema() : schema_, fitted_};
    detail::Fitted fitted =
        detail::fit<void>(data, options_, options, options.warm_start ? &earlier : nullptr);
    schema_ = Schema(data.schema());
    fitted_ = std::move(fitted);
    return std::exchange(fitted_.report, {.chosen = fitted_.report.chosen});
  }

  /// Takes in the entities of `data` that the model lacks, from their cells with those that it has.
  /// Nothing else moves. Returns how many were added.
  Index fold_in(const Data& data, int threads = 0) {
    // One newcomer may be all that ties another to the model.
    for (Index total = 0;;) {
      const detail::NewCells found =
          detail::new_cells(data, detail::aligned(data, schema()), schema_);
      if (found.empty()) return total;
      for (int type = 0; type < fitted_.factors.types(); ++type) {
        total += detail::admit(found, type, schema_, fitted_, threads);
      }
    }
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

  /// For cells given as positions in schema(). A `newcomer` stands for the unseen ids of its type.
  std::vector<Prediction> predict(int r, const Cells& cells,
                                  const detail::Newcomer* newcomer = nullptr) const {
    const Loss loss = schema().relations().at(r).loss;
    const detail::Uncertainty& spread = fitted_.uncertainty;
    const detail::Readout& readout = fitted_.readouts[r];
    const Eigen::VectorXf scores = newcomer ? detail::scores_with(*newcomer, factors(), r, cells)
                                            : detail::scores_of(factors(), r, cells);
    const Eigen::VectorXd variances =
        spread.variances.empty() ? Eigen::VectorXd() : spread.of_scores(factors(), r, cells);
    std::vector<Prediction> result(cells.size());
    for (Index e = 0; e < cells.size(); ++e) {
      Prediction& found = result[e] = {scores[e], scores[e],
                                       !newcomer && detail::has_unseen(cells[e], cells.arity)};
      if (!readout.calibration.empty()) {
        found.value = detail::sigmoid(readout.calibration(scores[e]));
        continue;
      }
      if (variances.size() > 0) {
        std::tie(found.value, found.variance) =
            detail::predictive(loss, scores[e], variances[e], spread.noise[r]);
      } else if (chosen().method != Method::softmax) {
        found.value = detail::expectation(loss, scores[e]);
      }
      found.value = std::clamp<double>(found.value, readout.least, readout.most);
    }
    return result;
  }

  /// The `count` other entities of a type that are most like this one, best first.
  std::vector<Neighbor> similar(std::string_view type, std::string_view id, Index count) const {
    const auto own = ids(type).find(id);
    detail::require(own.has_value(), "there is no ", type, " \"", id, '"');
    detail::require(count >= 0, "count is ", count, ", but must be 0 or more");
    const int t = schema_.type(type);
    // Who picks what tells more about likeness than ratings do.
    const bool chosen = fitted_.has_choice_factors() && fitted_.choices->mean_cells[t] > 0;
    Eigen::ArrayXf all =
        detail::cosines((chosen ? fitted_.choices->factors : factors()).blocks[t], *own);
    all[*own] = detail::left_out;
    std::vector<Neighbor> result;
    for (const std::int32_t other : detail::best_of({all.data(), all.size()}, count)) {
      result.push_back({ids(type)[other], all[other]});
    }
    return result;
  }

  /// One row for each of ids(type). From gibbs, the mean of the last run of draws.
  RowMatrix<float> embeddings(std::string_view type) const {
    const Index columns = factors().columns() / factors().runs();
    return factors().blocks[schema_.type(type)].middleCols(factors().columns() - columns, columns);
  }

  const Names& ids(std::string_view type) const { return schema().ids(schema_.type(type)); }

  /// The options that were asked for, and those that the last fit settled on.
  const ModelOptions& options() const { return options_; }
  const ModelOptions& chosen() const { return fitted_.report.chosen; }

  const Schema& schema() const {
    detail::require(!fitted_.factors.blocks.empty(),
                    "the model is not fitted: call fit, or load one");
    return schema_;
  }

  const detail::Fitted& fitted() const {
    schema();
    return fitted_;
  }
  const detail::Factors& factors() const { return fitted().factors; }
  const detail::Uncertainty& uncertainty() const { return fitted_.uncertainty; }

 private:
  ModelOptions options_;
  Schema schema_;
  detail::Fitted fitted_;
};

}  // namespace sca::relational
