#pragma once

#include <functional>
#include <utility>

namespace sca {

/// While one lives, long work that its thread starts calls `check` between tasks, on that thread
/// alone. The check may throw, which abandons the work: this is how a host language gets Ctrl-C.
class Checkpoint {
 public:
  explicit Checkpoint(std::function<void()> check)
      : check_(std::move(check)), outer_(std::exchange(current_, this)) {}
  ~Checkpoint() { current_ = outer_; }
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;

  static void pass() {
    if (current_) current_->check_();
  }

 private:
  static inline thread_local const Checkpoint* current_ = nullptr;

  std::function<void()> check_;
  const Checkpoint* outer_;
};

}  // namespace sca
