#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace sca {

/// Where a fit has got to.
struct Progress {
  std::string_view stage;
  double fraction = 0;  ///< An estimate of the share that is done. It never falls.
  double loss = 0;      ///< On the pairs that this stage trains on.
  int evaluations = 0;
  double seconds = 0;
};

/// Called after each iteration, on the thread that called fit. Return false to cancel.
using ProgressCallback = std::function<bool(const Progress&)>;

enum class StopReason { converged, validation, iteration_limit, cancelled };

inline std::string_view to_string(StopReason reason) {
  constexpr std::string_view names[] = {"the loss converged", "validation stopped improving",
                                        "the iteration limit was reached", "it was cancelled"};
  return names[static_cast<int>(reason)];
}

namespace detail {

/// Counts the work of one fit, tells the callback, and remembers if it cancelled.
class Monitor {
 public:
  explicit Monitor(ProgressCallback callback = {}) : callback_(std::move(callback)) {}

  /// A stage's length is unknown, so the fraction only approaches `fraction_at_end`.
  void begin(std::string stage, double fraction_at_end) {
    stage_ = std::move(stage);
    ceiling_ = fraction_at_end;
  }

  void count_evaluation() { ++evaluations_; }

  /// Ends an iteration, and returns whether to go on.
  bool proceed(double loss) {
    if (ceiling_ > fraction_) fraction_ += (ceiling_ - fraction_) / 25;
    if (callback_ && !cancelled_) {
      cancelled_ = !callback_({stage_, fraction_, loss, evaluations_, seconds()});
    }
    return !cancelled_;
  }

  bool cancelled() const { return cancelled_; }
  int evaluations() const { return evaluations_; }
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;

  ProgressCallback callback_;
  Clock::time_point start_ = Clock::now();
  std::string stage_ = "fitting";
  double ceiling_ = 1;
  double fraction_ = 0;
  int evaluations_ = 0;
  bool cancelled_ = false;
};

}  // namespace detail
}  // namespace sca
