#pragma once

#include <optional>
#include <ostream>
#include <string_view>
#include <vector>

#include "sca/evaluation/evaluation.hpp"
#include "sca/training/options.hpp"

namespace sca {

/// The state after an iteration. Training lowers loss + penalty.
struct Step {
  double loss = 0;  ///< The negative log-likelihood, averaged over the pairs' weights.
  double penalty = 0;
};

/// A model that was tried.
struct Candidate {
  ModelOptions options{};
  double validation_loss = 0;
};

struct FitReport {
  StopReason stop = StopReason::converged;
  ModelOptions chosen{};  ///< With nothing left unset.
  Holdout holdout = Holdout::none;
  /// The chosen model's path from its start. Its last stage is on all the pairs, held out or not.
  std::vector<Step> history{};
  std::vector<Candidate> candidates{};
  /// The chosen model on the held-out pairs, before it was trained on them too. It is a little
  /// optimistic, as those pairs made the choice.
  std::optional<Evaluation> validation{};
  int evaluations = 0;  ///< Passes over the training pairs, by all candidates together.
  double seconds = 0;
};

inline std::string_view to_string(Scaling scaling) {
  return detail::scaling_names[static_cast<int>(scaling)];
}

/// A summary of a few lines.
inline std::ostream& operator<<(std::ostream& out, const FitReport& report) {
  const ModelOptions& chosen = report.chosen;
  const std::streamsize precision = out.precision(3);
  out << "Components " << chosen.components.value_or(0) << ", rank " << chosen.rank.value_or(0)
      << ", gates " << (chosen.gates.value_or(false) ? "on" : "off") << ", ridge "
      << chosen.ridge.value_or(0) << ", scaling "
      << to_string(chosen.scaling.value_or(Scaling::standardize)) << ".\n";
  if (report.validation) {
    out << (report.holdout == Holdout::items ? "On held-out items" : "On held-out pairs")
        << ": accuracy " << report.validation->accuracy() << ", AUC " << report.validation->auc()
        << ", log-loss " << report.validation->log_loss() << ".\n";
  } else {
    out << "Nothing was held out, so nothing was validated.\n";
  }
  out << "Stopped as " << to_string(report.stop) << ", after " << report.evaluations
      << " evaluations in " << report.seconds << " s.\n";
  out.precision(precision);
  return out;
}

}  // namespace sca
