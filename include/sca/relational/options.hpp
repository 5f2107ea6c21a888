#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "sca/relational/data.hpp"
#include "sca/support/progress.hpp"

namespace sca::relational {

enum class Method {
  als,       ///< Alternating least squares. Other losses are bounded by parabolas.
  em,        ///< The same, with missing cells filled in by their present scores.
  lbfgs,     ///< The exact loss. Bernoulli and Poisson zeros are all visited.
  sgd,       ///< Minibatches, with unlisted zeros sampled.
  softmax,   ///< Minibatches of links, each ranked against its rivals. The default for graphs.
  convex,    ///< Trace norms in place of a rank, solved with a certificate.
  vb,        ///< Variational Bayes. It finds the rank, and which columns are shared.
  gibbs,     ///< Gibbs sampling. It averages the predictions of many draws.
  implicit,  ///< Weighted least squares on who chose what. The default for recommending.
};

/// The matrix C in the score u'Cv, which tells relations on the same types apart.
enum class Core {
  identity,
  diagonal,  ///< DistMult.
  complex,   ///< ComplEx: each two columns are one complex number.
  full,      ///< RESCAL.
};

inline constexpr std::string_view loss_names[] = {"gaussian", "bernoulli", "poisson"};
inline constexpr std::string_view unlisted_names[] = {"missing", "zero"};
inline constexpr std::string_view method_names[] = {"als",    "em", "lbfgs", "sgd",     "softmax",
                                                    "convex", "vb", "gibbs", "implicit"};
inline constexpr std::string_view core_names[] = {"identity", "diagonal", "complex", "full"};

/// What kind of model to fit. Fitting chooses whatever is left unset.
struct ModelOptions {
  std::optional<int> rank{};  ///< The columns that all types share.
  int private_rank = 0;       ///< Further columns for each relation, which only its types have.
  std::optional<Method> method{};
  /// For each matrix that relates a type to itself, or has the same two types as another.
  std::optional<Core> core{};
  std::optional<double> ridge{};
  /// Whether rankings of ratings or counts also learn from which cells are listed at all. By
  /// default they do if `method` is unset.
  std::optional<bool> choices{};

  friend bool operator==(const ModelOptions&, const ModelOptions&) = default;
};

struct FitOptions {
  std::uint64_t seed = 0;
  int threads = 0;      ///< 0 is all. The result is the same for any number.
  bool holdout = true;  ///< Choose the ridge and when to stop on a tenth of the cells, then refit.
  Data validation{};    ///< Replaces the holdout. It is never trained on.
  std::optional<int> max_iterations{};  ///< Sweeps, steps or epochs, for each ridge that is tried.
  ProgressCallback progress{};
  bool warm_start = false;  ///< Go on from the model as it is, with the options that it chose.
};

namespace detail {

inline constexpr int max_rank = 8192;
inline constexpr int max_bayesian_rank = 512;

inline bool is_bayesian(std::optional<Method> method) {
  return method == Method::vb || method == Method::gibbs;
}

inline void check(const ModelOptions& options) {
  const int rank = options.rank.value_or(2);
  require(rank >= 1 && rank <= max_rank, "rank is ", rank, ", but must be from 1 to ", max_rank,
          ", or unset for the default");
  require(options.private_rank >= 0 && options.private_rank <= max_rank, "private_rank is ",
          options.private_rank, ", but must be from 0 to ", max_rank);
  const double ridge = options.ridge.value_or(0);
  require(ridge >= 0 && ridge <= 1e18, "ridge is ", ridge,
          ", but must be from 0 to 1e18, or unset to have it chosen");
  require(options.core != Core::complex || (rank % 2 == 0 && options.private_rank % 2 == 0),
          "a complex core takes columns in twos, so rank and private_rank must be even");
  require((options.method != Method::als && options.method != Method::em) ||
              (options.core != Core::diagonal && options.core != Core::complex),
          "als and em fit no diagonal or complex core: use lbfgs or sgd");
  require(
      options.method != Method::implicit ||
          (options.private_rank == 0 && options.core.value_or(Core::identity) == Core::identity),
      "implicit fits no core and no private columns: use softmax or als");
  if (!is_bayesian(options.method)) return;
  require(ridge == 0 && options.private_rank == 0,
          "vb and gibbs learn the ridge and which columns are private: leave both unset");
  require(options.core != Core::complex && options.core != Core::full,
          "vb and gibbs fit no complex or full core: to keep a relation's direction, give its two "
          "ends different types, or use sgd");
  require(rank <= max_bayesian_rank, "rank is ", rank, ", but vb and gibbs take at most ",
          max_bayesian_rank);
}

}  // namespace detail
}  // namespace sca::relational
