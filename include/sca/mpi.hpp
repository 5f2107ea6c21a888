#pragma once

#include <mpi.h>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "sca/model.hpp"
#include "sca/training/joint_trainer.hpp"
#include "sca/training/objective/kernels.hpp"

// Training on several MPI ranks. It is opt-in: link MPI::MPI_CXX.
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

/// Keeps the ranks in step. Before each message they all say how they stand, so that a failure on
/// one of them ends them all, and none waits for ever.
class Ranks final : public Team {
 public:
  explicit Ranks(MPI_Comm communicator) : communicator_(communicator) {
    check_status(MPI_Comm_size(communicator, &size_));
    check_status(MPI_Comm_rank(communicator, &rank_));
  }

  int size() const override { return size_; }
  int rank() const override { return rank_; }

  void sum(std::span<double> values) override {
    meet(length_of(values.size()));
    check_status(MPI_Allreduce(MPI_IN_PLACE, values.data(), length_of(values.size()), MPI_DOUBLE,
                               MPI_SUM, communicator_));
  }

  std::vector<double> join(std::span<const double> own) override {
    std::vector<int> lengths(size_);
    std::vector<int> starts(size_);
    const int length = length_of(own.size());
    meet(joining);
    check_status(MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, communicator_));
    std::vector<double> all(length_of(std::reduce(lengths.begin(), lengths.end(), std::size_t{0})));
    std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
    meet(joining);  // The allocation may have failed.
    check_status(MPI_Allgatherv(own.data(), length, MPI_DOUBLE, all.data(), lengths.data(),
                                starts.data(), MPI_DOUBLE, communicator_));
    return all;
  }

  /// Returns on every rank, or throws on every rank.
  void run(const std::function<void()>& work) {
    try {
      work();
    } catch (...) {
      if (!ended_) exchange({.failed = 1});
      throw;
    }
    meet(finished);
  }

  /// A callback that cancels on all the ranks at once, when `own` does on any.
  ProgressCallback shared(ProgressCallback own) {
    return [this, callback = std::move(own)](const Progress& progress) {
      cancelling_ = cancelling_ || (callback && !callback(progress));
      return !cancelled_;
    };
  }

 private:
  /// What a rank is about to do, if it is not to sum so many values.
  static constexpr int joining = -1;
  static constexpr int finished = -2;

  struct Standing {
    int failed = 0, cancelling = 0, step = 0, minus_step = 0;
  };

  static int length_of(std::size_t count) {
    require(std::in_range<int>(count), "a message of ", count, " numbers is too large for MPI");
    return static_cast<int>(count);
  }

  /// The greatest of each number over the ranks.
  Standing exchange(Standing standing) const {
    check_status(MPI_Allreduce(MPI_IN_PLACE, &standing, sizeof standing / sizeof(int), MPI_INT,
                               MPI_MAX, communicator_));
    return standing;
  }

  void meet(int step) {
    const Standing all = exchange({0, cancelling_, step, -step});
    ended_ = all.failed != 0 || all.step != -all.minus_step;
    require(all.failed == 0, "training failed on another rank, which has the cause");
    require(!ended_,
            "the ranks are out of step: they need the same input and options, and the "
            "same kind of processor");
    cancelled_ = all.cancelling != 0;
  }

  MPI_Comm communicator_;
  int size_ = 1;
  int rank_ = 0;
  bool cancelling_ = false;
  bool cancelled_ = false;
  bool ended_ = false;
};

inline void add_items(const ItemView& items, Fingerprint& print) {
  if (!has_fields(items)) {
    for_each_row(items, [&](Index row, const ItemView::Row& cells) {
      for (const auto& [column, value] : cells) print.add(row * items.cols() + column, value);
    });
    return;
  }
  for (Index row = 0; row < items.rows(); ++row) {
    for (Index field = 0; field < items.table()->fields(); ++field) {
      for (const char letter : items.table()->cell(items.source_row(row), field))
        print.add(field, letter);
    }
  }
}

}  // namespace detail

struct Options {
  int threads = 1;  ///< On each rank. 0 is all.
  int max_iterations = 100;
  ProgressCallback progress{};  ///< If it cancels or throws on one rank, all ranks stop.
};

/// Does what model.fit does, with its heavy work divided among the ranks. Every rank calls this
/// with the same items, evidence and options, and gets the same model. `threads` are on each rank.
/// If one rank fails, all throw, and no model changes. `model` is an SCAModel or a RuntimeModel.
template <class Model, Supervision Source>
FitReport fit(Model& model, const ItemView& items, const Source& source, MPI_Comm communicator,
              FitOptions options = {.threads = 1}) {
  using namespace detail;
  Ranks ranks(communicator);
  options.progress = ranks.shared(std::move(options.progress));
  options.team = &ranks;
  Model fitted = model;
  FitReport report;
  ranks.run([&] {
    check_thread_level(options.threads);
    Fingerprint print;
    add_items(items, print);
    require(print.is_shared_by(ranks), "the ranks must all have the same items");
    report = fitted.fit(items, source, options);
    print.add(report.evaluations, report.history.empty() ? 0 : report.history.back().loss);
    require(print.is_shared_by(ranks), "the ranks must all have the same evidence and options");
  });
  model = std::move(fitted);
  return report;
}

/// Trains a fitted model further on the pairs of all ranks. Every rank calls this with the same
/// model, items and max_iterations, and with its own share of the pairs, and gets the same result.
/// If one rank fails, all throw, and no model changes.
template <class MetricType, class Local>
FitReport train(SCAModel<MetricType, Local>& model, const ItemView& items, const Pairs& share,
                MPI_Comm communicator, const Options& options = {}) {
  using namespace detail;
  Ranks ranks(communicator);
  Monitor monitor(ranks.shared(options.progress));
  const KernelsOf<MetricType, Local> kernels(options.threads);
  ModelOptions chosen = model.chosen();
  chosen.recipe = Recipe::standard;
  std::optional<Space> space;
  Trial trial;
  ranks.run([&] {
    check(FitOptions{.threads = options.threads, .max_iterations = options.max_iterations},
          items.rows());
    check_thread_level(options.threads);
    space = kernels.space_of(model, items, model.chosen().scaling);
    const Parameters start = kernels.parameters_of(model, *space);
    trial = {start, restraints_for(penalties_of(chosen), start)};
    const double weight = share.weight(true) + share.weight(false);
    const auto own = weight > 0 ? kernels.likelihood(*space, share) : nullptr;

    std::array weights{share.weight(true), share.weight(false)};
    ranks.sum(weights);
    require(std::ranges::min(weights) > 0,
            "the ranks together need both similar and dissimilar pairs");
    Fingerprint print;
    for (const double value : flatten(start, Moving::everything))
      print.add(options.max_iterations, value);
    add_items(items, print);
    require(print.is_shared_by(ranks),
            "the ranks must start from the same model, items and max_iterations");

    SharedLoss loss(own.get(), weight / (weights[0] + weights[1]), ranks);
    JointTrainer(loss, std::nullopt, monitor)(trial, options.max_iterations);
  });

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
