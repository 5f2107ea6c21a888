#pragma once

#include <memory>
#include <variant>

#include "sca/data/lists.hpp"
#include "sca/training/objective.hpp"

namespace sca::detail {

/// What a model is trained or validated on. Each kind has a loss, in loss.hpp.
using Judgements = std::variant<Pairs, Lists>;

/// The pairs whose log-odds the loss needs. Any kind but Pairs has them as its pairs().
inline const Pairs& pairs_of(const Judgements& judgements) {
  const auto of = []<class Kind>(const Kind& kind) {
    if constexpr (std::same_as<Kind, Pairs>) {
      return &kind;
    } else {
      return &kind.pairs();
    }
  };
  return *std::visit(of, judgements);
}

/// What an E-step finds.
struct Expectation {
  double loss = 0;
  Eigen::VectorXd reliabilities;  ///< Their exact EM update.
  /// It holds the posteriors, and refers to the likelihood.
  std::unique_ptr<ExpectedLoss> expected_loss;
};

/// The loss of some judgements, averaged over their weights, and what else fitting asks about them.
/// The interface hides the metric, so that the trainers and the search are compiled only once.
class Likelihood : public Objective {
 public:
  virtual Index features() const = 0;

  /// The log-odds of each of the judgements' pairs.
  virtual Eigen::VectorXd log_odds(const Parameters& parameters) = 0;

  /// The E-step, for labelled pairs and a model with no gates and no calibration.
  virtual Expectation expect(const Parameters& parameters) = 0;

  /// Each component's median distance over the pairs where it is not 0.
  virtual Eigen::VectorXd median_distances(const Parameters& parameters) = 0;

  /// What each component alone explains of the similar pairs: its mean squared share. That is small
  /// for a dead component, and for one that only repeats another.
  virtual Eigen::VectorXd own_shares(const Parameters& parameters) = 0;

  /// directions C, where C sums u v' + v u' over the pairs, with the signed weights, after the
  /// two labels are balanced. Its leading directions are those along which similar items agree.
  virtual Eigen::MatrixXd agreement(const Eigen::MatrixXd& directions) = 0;

  /// directions X', over the items that the pairs name.
  virtual Eigen::MatrixXd project(const Eigen::MatrixXd& directions) = 0;
};

}  // namespace sca::detail
