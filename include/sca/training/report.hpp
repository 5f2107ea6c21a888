#pragma once

#include <optional>
#include <ostream>
#include <string_view>
#include <utility>
#include <vector>

#include "sca/evaluation/evaluation.hpp"
#include "sca/training/options.hpp"

namespace sca {

/// The state after an iteration. Training lowers loss + penalty.
struct Step {
  double loss = 0;  ///< The negative log-likelihood, averaged over the judgements' weights.
  double penalty = 0;
};

/// The kinds of model that the default climbs through, from simple to rich.
enum class Rung {
  plain,
  weights,
  metric,
  weight_mixture,
  sparse_mixture,
  dense_mixture,
  gates,
  // For tables, whose components weigh views of their fields.
  fields,
  rules,
  rules_and_values
};

inline std::string_view to_string(Rung rung) {
  constexpr std::string_view names[] = {"plain distance",
                                        "a weight for each feature",
                                        "one full metric",
                                        "components that weigh features",
                                        "full metrics on a few features each",
                                        "full metrics on all features",
                                        "components with gates",
                                        "a weight for each field",
                                        "components that weigh fields",
                                        "components that weigh fields and single words"};
  return names[std::to_underlying(rung)];
}

/// A model that was tried.
struct Candidate {
  ModelOptions options{};
  double validation_loss = 0;
  Rung rung = Rung::plain;
};

/// The measure that suits a kind of evidence. Each is at most 1, and more is better.
enum class Measure {
  average_precision,
  class_accuracy,
  precision_at_1,
  rank_correlation,
  in_order
};

inline std::string_view to_string(Measure measure) {
  constexpr std::string_view names[] = {"average precision", "class accuracy", "precision at 1",
                                        "rank correlation", "share of comparisons in order"};
  return names[std::to_underlying(measure)];
}

/// The chosen model beside plain distance, on what was held out.
struct Gain {
  Measure measure = Measure::average_precision;
  double model = 0;
  double plain = 0;
};

inline constexpr std::string_view holdout_names[] = {"items", "pairs", "none", "classes"};

inline std::string_view to_string(Holdout holdout) {
  return holdout_names[std::to_underlying(holdout)];
}

struct FitReport {
  StopReason stop = StopReason::converged;
  ModelOptions chosen{};  ///< With nothing left unset.
  Holdout holdout = Holdout::none;
  /// The chosen model's path from its start. Its last stage is on all the pairs, held out or not.
  std::vector<Step> history{};
  std::vector<Candidate> candidates{};
  /// The chosen model on held-out pairs, before it was trained on them too. It is a little
  /// optimistic, as those pairs made the choice, and so is `gain`.
  std::optional<Evaluation> validation{};
  std::optional<Gain> gain{};
  std::optional<Rung> rung{};  ///< How far the default climbed.
  int evaluations = 0;         ///< Passes over the training pairs, by all candidates together.
  double seconds = 0;
};

/// A summary of a few lines.
inline std::ostream& operator<<(std::ostream& out, const FitReport& report) {
  const ModelOptions& chosen = report.chosen;
  const std::streamsize precision = out.precision(3);
  out << "Components " << chosen.components.value_or(0) << ", rank " << chosen.rank.value_or(0)
      << ", gates " << (chosen.gates.value_or(false) ? "on" : "off") << ", ridge "
      << chosen.ridge.value_or(0) << ", scaling "
      << to_string(chosen.scaling.value_or(Scaling::standardize)) << ".\n";
  if (report.rung == Rung::plain) {
    out << "Nothing was learned that does better than plain distance, so the model is plain "
           "distance with calibrated probabilities.\n";
  } else if (report.rung) {
    out << "The model is " << to_string(*report.rung) << ".\n";
  }
  if (const auto& gain = report.gain) {
    out << "On held-out " << to_string(report.holdout) << ": " << to_string(gain->measure) << ' '
        << gain->model << ", where plain distance has " << gain->plain << ".\n";
  }
  if (report.validation) {
    out << "Their pairs have AUC " << report.validation->auc() << " and log-loss "
        << report.validation->log_loss() << ".\n";
  }
  if (report.holdout == Holdout::none) out << "Nothing was held out, so nothing was validated.\n";
  out << "Stopped as " << to_string(report.stop) << ", after " << report.evaluations
      << " evaluations in " << report.seconds << " s.\n";
  out.precision(precision);
  return out;
}

}  // namespace sca
