#pragma once

#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "sca/relational/certificate.hpp"
#include "sca/relational/options.hpp"
#include "sca/support/eigen.hpp"

namespace sca::relational {

/// A ridge that was tried.
struct TriedRidge {
  double ridge = 0;
  int iterations = 0;
  double validation_loss = 0;  ///< The mean loss, or 1 less softmax's MRR or implicit's NDCG.
};

/// A column of the embeddings, and the relations that share it. If there is one, it is private.
struct Factor {
  Index column = 0;
  std::vector<std::string> relations{};
};

struct FitReport {
  StopReason stop = StopReason::converged;
  ModelOptions chosen{};  ///< With nothing left unset.
  /// After each iteration of the last run: loss plus penalty, vb's bound, or the loss of a draw.
  std::vector<double> history{};
  std::vector<TriedRidge> candidates{};
  bool ridge_at_limit = false;  ///< Whether the search gave up while the loss was still falling.
  std::optional<double> validation_loss{};   ///< The least among the candidates.
  std::optional<Certificate> certificate{};  ///< From the convex method.
  std::vector<Factor> factors{};             ///< From vb.
  double seconds = 0;
};

namespace detail {

inline void print_sharing(std::ostream& out, const std::vector<Factor>& factors) {
  constexpr std::size_t most_named = 6;
  std::map<std::string, int> counts;
  for (const auto& [column, relations] : factors) {
    std::string users = relations.size() == 1 ? "Only in " : "Shared by ";
    if (relations.size() > most_named) users += std::to_string(relations.size()) + " relations";
    for (std::size_t k = 0; k < relations.size() && relations.size() <= most_named; ++k) {
      users.append(k > 0 ? ", " : "").append(relations[k]);
    }
    ++counts[users];
  }
  for (const auto& [users, count] : counts) {
    out << users << ": " << count << (count == 1 ? " factor.\n" : " factors.\n");
  }
}

}  // namespace detail

/// A summary of a few lines.
inline std::ostream& operator<<(std::ostream& out, const FitReport& report) {
  const ModelOptions& chosen = report.chosen;
  const Method method = chosen.method.value_or(Method::als);
  const std::streamsize precision = out.precision(3);
  out << "Method " << method_names[static_cast<int>(method)] << ", rank " << chosen.rank.value_or(0)
      << ", core " << core_names[static_cast<int>(chosen.core.value_or(Core::identity))];
  if (detail::is_bayesian(method)) {
    out << ". Its priors were learned, so nothing was held out.\n";
  } else if (out << ", ridge " << chosen.ridge.value_or(0) << ".\n"; !report.validation_loss) {
    out << "Nothing was held out, so nothing was validated.\n";
  } else if (method == Method::softmax) {
    out << "On held-out links: mean reciprocal rank " << 1 - *report.validation_loss << ".\n";
  } else if (method == Method::implicit) {
    out << "On held-out links: NDCG " << 1 - *report.validation_loss << ".\n";
  } else {
    out << "On held-out cells: mean loss " << *report.validation_loss << ".\n";
  }
  if (report.ridge_at_limit) {
    out << "The search for a ridge reached its limit while the held-out loss was still falling.\n";
  }
  if (chosen.choices == true) out << "Rankings also learned from which cells are listed.\n";
  detail::print_sharing(out, report.factors);
  if (report.certificate) out << *report.certificate;
  if (method == Method::gibbs && report.stop != StopReason::cancelled) {
    out << "Sampled for ";
  } else {
    out << "Stopped as " << to_string(report.stop) << ", after ";
  }
  out << report.history.size() << (report.history.size() == 1 ? " iteration; " : " iterations; ")
      << report.seconds << " s in all.\n";
  out.precision(precision);
  return out;
}

}  // namespace sca::relational
