#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

#include "sca/data/coordinates.hpp"
#include "sca/data/pairs.hpp"
#include "sca/similarity/inference.hpp"
#include "sca/support/parallel.hpp"
#include "sca/support/progress.hpp"
#include "sca/support/team.hpp"

namespace sca {

enum class Recipe {
  standard,  ///< From plain distance up to gated mixtures, as far as validation gains.
  paper,     ///< The paper's model, by EM alone.
};

/// Added to the mean loss of a pair. They see scaled features, so units do not matter.
struct Penalties {
  double ridge = 0;         ///< Times the sum of the traces of M, and the squared gate weights.
  double disjointness = 0;  ///< Times the paper's equation 9: components avoid shared features.
  double sparsity = 0;      ///< Times the sum of the lengths of L's columns: features drop out.
};

/// What kind of model to fit. Fitting chooses whatever is left unset.
struct ModelOptions {
  std::optional<int> components{};
  /// The rows of a full metric's factor, capped at the number of features. If it is set, there are
  /// no scales beside the factor, but for 0, which is scales alone.
  std::optional<int> rank{};
  std::optional<bool> gates{};
  std::optional<Scaling> scaling{};
  std::optional<double> ridge{};  ///< This and the next two are described in Penalties.
  double disjointness = 0;
  double sparsity = 0;
  bool noisy = true;  ///< Whether components may fail. If not, they are joined by a plain OR.
  Recipe recipe = Recipe::standard;

  friend bool operator==(const ModelOptions&, const ModelOptions&) = default;
};

/// The paper's model and training: no gates, no calibration, no ridge and no validation.
inline ModelOptions paper_recipe(int components) {
  return {.components = components, .recipe = Recipe::paper};
}

/// What fitting sets aside to make its choices on.
enum class Holdout {
  items,    ///< The model will score new items.
  pairs,    ///< The items are fixed, and the model will score new pairs of them.
  none,     ///< Train once on everything, with a default for each unset option.
  classes,  ///< The model will score items of new classes, such as new people.
};

struct FitOptions {
  std::uint64_t seed = 0;
  int threads = 0;                    ///< 0 is all. The result is the same for any number.
  std::optional<Holdout> holdout{};   ///< By default, what suits the evidence.
  Pairs validation{};                 ///< Replaces the holdout. It is never trained on.
  std::optional<double> base_rate{};  ///< The true share of similar pairs, if they were sampled.
  int max_iterations = 200;           ///< Of each run of L-BFGS, or rounds of the paper's EM.
  bool warm_start = false;            ///< Go on from the fitted model, keeping its shape.
  ProgressCallback progress{};
  Team* team = nullptr;  ///< The processes that share the fit. mpi::fit sets it.
};

namespace detail {

inline Penalties penalties_of(const ModelOptions& options) {
  return {options.ridge.value_or(0), options.disjointness, options.sparsity};
}

inline void check(const Penalties& penalties) {
  for (const double weight : {penalties.ridge, penalties.disjointness, penalties.sparsity}) {
    require(weight >= 0 && std::isfinite(weight), "a penalty is ", weight,
            ", but ridge, disjointness and sparsity must be finite and 0 or more");
  }
}

inline void check(const ModelOptions& options) {
  const int components = options.components.value_or(1);
  require(components >= 1 && components <= max_components, "components is ", components,
          ", but must be from 1 to ", max_components, ", or unset to have it chosen");
  require(options.rank.value_or(1) >= 0, "rank is ", options.rank.value_or(1),
          ", but must be 0 or more, or unset to have it chosen");
  check(penalties_of(options));
  if (options.recipe == Recipe::paper) {
    require(options.components.has_value(), "the paper's recipe needs the number of components");
    require(!options.gates.value_or(false), "the paper's recipe has no gates");
    require(options.rank != 0, "the paper's recipe needs a rank of 1 or more");
  }
}

inline void check(const FitOptions& options, Index items) {
  thread_count(options.threads);
  require(options.max_iterations >= 1, "max_iterations is ", options.max_iterations,
          ", but must be 1 or more");
  const double rate = options.base_rate.value_or(0.5);
  require(rate > 0 && rate < 1, "base_rate is ", rate, ", but must be between 0 and 1");
  require(options.validation.empty() || options.validation.has_both_labels(),
          "the validation set needs both similar and dissimilar pairs");
  check_rows(options.validation, items, "validation pair ");
}

/// These refuse what nothing can be learned from. The first faulty cell or pair is named.
inline void check(const ItemView& items) {
  require(items.rows() > 0 && items.cols() > 0, "the items are ", items.rows(), " x ", items.cols(),
          ": give one row an item, and at least one feature");
  for_each_row(items, [](Index, const ItemView::Row&) {});
}

inline void check(const Pairs& pairs, Index items) {
  require(!pairs.empty(), "there are no pairs: add some similar and some dissimilar pairs");
  check_rows(pairs, items);
  require(pairs.weight(true) > 0, "there are no similar pairs: add some, with a weight above 0");
  require(pairs.weight(false) > 0,
          "there are no dissimilar pairs: add some, or fit from links to have them sampled");
}

}  // namespace detail
}  // namespace sca
