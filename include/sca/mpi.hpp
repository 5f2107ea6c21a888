#pragma once

#include <mpi.h>

#include <bit>
#include <cstdint>
#include <exception>
#include <limits>
#include <memory>
#include <optional>
#include <utility>

#include "sca/model.hpp"

// Training on pairs that are spread over MPI ranks. It is opt-in: link MPI::MPI_CXX.
namespace sca::mpi {
namespace detail {

using namespace sca::detail;

/// Keeps the ranks in step. A failure waits here for the next sum, which ends all ranks at once.
class Team {
 public:
  explicit Team(MPI_Comm communicator) : communicator_(communicator) {}

  template <class Work>
  void attempt(const Work& work) {
    try {
      if (!failure_) work();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  void ask_to_cancel() { cancelling_ = true; }
  bool cancelled() const { return cancelled_; }

  /// One all-reduce.
  Eigen::VectorXd sum(const Eigen::VectorXd& values) {
    Eigen::VectorXd message(values.size() + 2);
    message << values, failure_ ? 1 : 0, cancelling_ ? 1 : 0;
    require(message.size() <= std::numeric_limits<int>::max(), "the model is too large for MPI");
    MPI_Allreduce(MPI_IN_PLACE, message.data(), static_cast<int>(message.size()), MPI_DOUBLE,
                  MPI_SUM, communicator_);
    if (failure_) std::rethrow_exception(failure_);
    require(message[values.size()] == 0, "training failed on another rank, which has the cause");
    cancelled_ = message[values.size() + 1] > 0;
    return message.head(values.size());
  }

  /// Whether every rank has this value.
  bool all_have(double value) const {
    double extremes[] = {value, -value};
    MPI_Allreduce(MPI_IN_PLACE, extremes, 2, MPI_DOUBLE, MPI_MAX, communicator_);
    return extremes[0] == -extremes[1];
  }

 private:
  MPI_Comm communicator_;
  std::exception_ptr failure_;
  bool cancelling_ = false;
  bool cancelled_ = false;
};

/// A hash, of as many bits as a double holds.
inline double fingerprint(const Parameters& parameters, const ItemView& items, int iterations) {
  std::uint64_t hash = iterations;
  const auto mix = [&](double value) {
    hash = std::rotl(hash ^ std::bit_cast<std::uint64_t>(value), 29) * 0x9e3779b97f4a7c15U;
  };
  for (const double value : flatten(parameters, Moving::everything)) mix(value);
  for_each_row(items, [&](Index row, const ItemView::Row& cells) {
    for (const auto& [column, value] : cells) {
      mix(static_cast<double>(row * items.cols() + column));
      mix(value);
    }
  });
  return static_cast<double>(hash >> 11U);
}

/// The loss of all the ranks' pairs. `own` is null on a rank that has none.
class SharedLoss final : public Loss {
 public:
  SharedLoss(Loss* own, double share_of_weight, Team& team)
      : own_(own), share_(share_of_weight), team_(team) {}

  double loss(const Parameters& parameters, Parameters* gradient) override {
    const Index size = flatten(parameters, Moving::everything).size();
    Eigen::VectorXd values = Eigen::VectorXd::Zero(size + 1);
    team_.attempt([&] {
      if (!own_) return;
      values[size] = own_->loss(parameters, gradient);
      if (gradient) values.head(size) = flatten(*gradient, Moving::everything);
    });
    values = team_.sum(values * share_);
    if (gradient) unflatten(values, Moving::everything, *gradient);
    return values[size];
  }

 private:
  Loss* own_;
  double share_;
  Team& team_;
};

}  // namespace detail

struct Options {
  int threads = 1;  ///< On each rank. 0 is all.
  int max_iterations = 100;
  ProgressCallback progress{};  ///< If it cancels or throws on one rank, all ranks stop.
};

/// Trains a fitted model further on the pairs of all ranks. Every rank calls this with the same
/// model, items and max_iterations, and with its own share of the pairs, and gets the same result.
/// If one rank fails, all throw, and no model changes.
template <class MetricType, class Local>
FitReport train(SCAModel<MetricType, Local>& model, const ItemView& items, const Pairs& share,
                MPI_Comm communicator, const Options& options = {}) {
  using namespace detail;
  Team team(communicator);
  const double weight = share.weight(true) + share.weight(false);
  std::optional<Workspace<MetricType, Local>> space;
  std::unique_ptr<Likelihood> own;
  double digest = 0;
  team.attempt([&] {
    check(FitOptions{.threads = options.threads, .max_iterations = options.max_iterations},
          items.rows());
    space.emplace(model, items, model.chosen().scaling);
    digest = fingerprint(space->parameters(), items, options.max_iterations);
    if (weight > 0) own = space->likelihood(share, options.threads);
  });
  const Eigen::VectorXd weights =
      team.sum(Eigen::Vector2d(share.weight(true), share.weight(false)));
  require(weights.minCoeff() > 0, "the ranks together need both similar and dissimilar pairs");

  ModelOptions chosen = model.chosen();
  chosen.recipe = Recipe::standard;
  Trial trial{space->parameters(), penalties_of(chosen)};
  require(team.all_have(digest),
          "the ranks must start from the same model, items and max_iterations");

  Monitor monitor([&](const Progress& progress) {
    team.attempt([&] {
      if (options.progress && !options.progress(progress)) team.ask_to_cancel();
    });
    return !team.cancelled();
  });
  SharedLoss loss(own.get(), weight / weights.sum(), team);
  Refinement{loss, nullptr, monitor}(trial, options.max_iterations);
  team.sum({});  // The last callback may have failed.

  drop_features(trial.penalties, trial.parameters);
  chosen.scaling = space->scaling();
  chosen = describe(chosen, trial);
  model = SCAModel<MetricType, Local>::from_parameters(space->model(trial.parameters), chosen);
  return {.stop = trial.stop,
          .chosen = chosen,
          .history = std::move(trial.history),
          .evaluations = monitor.evaluations(),
          .seconds = monitor.seconds()};
}

}  // namespace sca::mpi
