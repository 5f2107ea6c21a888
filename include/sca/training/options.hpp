#pragma once

#include <cstdint>
#include <optional>

#include "sca/data/coordinates.hpp"
#include "sca/data/pairs.hpp"
#include "sca/support/parallel.hpp"
#include "sca/support/progress.hpp"
#include "sca/training/penalties.hpp"

namespace sca {

enum class Recipe {
  standard,  ///< A few EM rounds, then joint L-BFGS with calibration, chosen by validation.
  paper,     ///< The paper's model, by EM alone.
};

/// What kind of model to fit. Fitting chooses whatever is left unset.
struct ModelOptions {
  std::optional<int> components{};
  std::optional<int> rank{};  ///< Of a full metric. It is capped at the number of features.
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
  items,  ///< The model will score new items.
  pairs,  ///< The items are fixed, and the model will score new pairs of them.
  none,   ///< Train once on everything, with a default for each unset option.
};

struct FitOptions {
  std::uint64_t seed = 0;
  int threads = 0;                    ///< 0 is all. The result is the same for any number.
  std::optional<Holdout> holdout{};   ///< By default items, or pairs when fitting from links.
  Pairs validation{};                 ///< Replaces the holdout. It is never trained on.
  std::optional<double> base_rate{};  ///< The true share of similar pairs, if they were sampled.
  int max_iterations = 200;           ///< Of each run of L-BFGS, or rounds of the paper's EM.
  bool warm_start = false;            ///< Go on from the fitted model, keeping its shape.
  ProgressCallback progress{};
};

namespace detail {

inline Penalties penalties_of(const ModelOptions& options) {
  return {options.ridge.value_or(0), options.disjointness, options.sparsity};
}

inline void check(const ModelOptions& options) {
  const int components = options.components.value_or(1);
  require(components >= 1 && components <= max_components, "components is ", components,
          ", but must be from 1 to ", max_components, ", or unset to have it chosen");
  require(options.rank.value_or(1) >= 1, "rank is ", options.rank.value_or(1),
          ", but must be 1 or more, or unset to have it chosen");
  check(penalties_of(options));
  if (options.recipe == Recipe::paper) {
    require(options.components.has_value(), "the paper's recipe needs the number of components");
    require(!options.gates.value_or(false), "the paper's recipe has no gates");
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

/// Refuses what nothing can be learned from. The first faulty cell or pair is named.
inline void check(const ItemView& items, const Pairs& pairs) {
  require(items.rows() > 0 && items.cols() > 0, "the items are ", items.rows(), " x ", items.cols(),
          ": give one row an item, and at least one feature");
  require(!pairs.empty(), "there are no pairs: add some similar and some dissimilar pairs");
  check_rows(pairs, items.rows());
  require(pairs.weight(true) > 0, "there are no similar pairs: add some, with a weight above 0");
  require(pairs.weight(false) > 0,
          "there are no dissimilar pairs: add some, or fit from links to have them sampled");
  for_each_row(items, [](Index, const ItemView::Row&) {});
}

}  // namespace detail
}  // namespace sca
