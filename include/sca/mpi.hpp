#pragma once

#include <mpi.h>

#include <bit>
#include <cstdint>
#include <exception>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "sca/model.hpp"
#include "sca/support/random.hpp"
#include "sca/training/joint_trainer.hpp"
#include "sca/training/objective/kernels.hpp"

// Training on pairs that are spread over MPI ranks. It is opt-in: link MPI::MPI_CXX.
namespace sca::mpi {
namespace detail {

using namespace sca::detail;

/// MPI returns a failure only under an error handler that does not abort.
inline void check_status(int status) {
  if (status == MPI_SUCCESS) return;
  std::string text(MPI_MAX_ERROR_STRING, ' ');
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  fail("MPI failed: ", text.substr(0, length));
}

inline void check_thread_level(int threads) {
  int level = MPI_THREAD_SINGLE;
  check_status(MPI_Query_thread(&level));
  require(thread_count(threads) == 1 || level >= MPI_THREAD_FUNNELED,
          "training on several threads needs MPI_Init_thread with MPI_THREAD_FUNNELED or more: ask "
          "for that, or set threads to 1");
}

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
    check_status(MPI_Allreduce(MPI_IN_PLACE, message.data(), static_cast<int>(message.size()),
                               MPI_DOUBLE, MPI_SUM, communicator_));
    if (failure_) std::rethrow_exception(failure_);
    require(message[values.size()] == 0, "training failed on another rank, which has the cause");
    cancelled_ = message[values.size() + 1] > 0;
    return message.head(values.size());
  }

  /// Whether every rank has this value.
  bool all_have(double value) const {
    double extremes[] = {value, -value};
    check_status(MPI_Allreduce(MPI_IN_PLACE, extremes, 2, MPI_DOUBLE, MPI_MAX, communicator_));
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
    hash = scramble(hash ^ std::bit_cast<std::uint64_t>(value));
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
class SharedLoss final : public Objective {
 public:
  SharedLoss(Objective* own, double share_of_weight, Team& team)
      : own_(own), share_(share_of_weight), team_(team) {}

  double operator()(const Parameters& parameters, Parameters& gradient) override {
    const Index size = flatten(parameters, Moving::everything).size();
    Eigen::VectorXd values = Eigen::VectorXd::Zero(size + 1);
    team_.attempt([&] {
      if (!own_) return;
      values[size] = (*own_)(parameters, gradient);
      values.head(size) = flatten(gradient, Moving::everything);
    });
    values = team_.sum(values * share_);
    unflatten(values, Moving::everything, gradient);
    return values[size];
  }

 private:
  Objective* own_;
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
  const KernelsOf<MetricType, Local> kernels(options.threads);
  std::optional<Space> space;
  Parameters start;
  std::unique_ptr<Likelihood> own;
  double digest = 0;
  team.attempt([&] {
    check(FitOptions{.threads = options.threads, .max_iterations = options.max_iterations},
          items.rows());
    check_thread_level(options.threads);
    space = kernels.space_of(model, items, model.chosen().scaling);
    start = kernels.parameters_of(model, *space);
    digest = fingerprint(start, items, options.max_iterations);
    if (weight > 0) own = kernels.likelihood(*space, share);
  });
  const Eigen::VectorXd weights =
      team.sum(Eigen::Vector2d(share.weight(true), share.weight(false)));
  require(weights.minCoeff() > 0, "the ranks together need both similar and dissimilar pairs");

  ModelOptions chosen = model.chosen();
  chosen.recipe = Recipe::standard;
  Trial trial{start, restraints_for(penalties_of(chosen), start)};
  require(team.all_have(digest),
          "the ranks must start from the same model, items and max_iterations");

  Monitor monitor([&](const Progress& progress) {
    team.attempt([&] {
      if (options.progress && !options.progress(progress)) team.ask_to_cancel();
    });
    return !team.cancelled();
  });
  SharedLoss loss(own.get(), weight / weights.sum(), team);
  JointTrainer(loss, std::nullopt, monitor)(trial, options.max_iterations);
  team.sum({});  // The last callback may have failed.

  drop_features(trial.restraints.penalties, trial.parameters);
  chosen.scaling = space->scaling;
  chosen.ridge = trial.restraints.penalties.ridge;
  chosen = kernels.with_shape_of(trial.parameters, chosen);
  model = SCAModel<MetricType, Local>::from_parameters(
      kernels.model_of(trial.parameters, *space, model), chosen, model.threshold());
  return {.stop = trial.stop,
          .chosen = chosen,
          .history = std::move(trial.history),
          .evaluations = monitor.evaluations(),
          .seconds = monitor.seconds()};
}

}  // namespace sca::mpi
