#include "shared/progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <format>
#include <iostream>

namespace sca::cli {
namespace {

constexpr const char* erase_line = "\r\033[K";

std::atomic<std::time_t> interrupted_at = 0;
std::atomic<int> caught_signal = SIGINT;

void on_interrupt(int number) {
  caught_signal = number;
  const std::time_t now = std::time(nullptr);
  // Wrappers such as timeout deliver one interrupt twice, which must not lose the model.
  if (std::time_t first = 0;
      !interrupted_at.compare_exchange_strong(first, now) && now > first + 1) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressDisplay::ProgressDisplay(bool quiet) : quiet_(quiet), terminal_(isatty(STDERR_FILENO)) {}

ProgressDisplay::~ProgressDisplay() {
  if (terminal_ && !quiet_) std::cerr << erase_line;
}

void ProgressDisplay::show(const Progress& progress) {
  if (quiet_ || (terminal_ ? progress.seconds < shown_at_ + 0.1 : progress.stage == stage_)) return;
  stage_ = progress.stage;
  shown_at_ = progress.seconds;
  const std::string status =
      std::format("{:3.0f}% {:6.1f} s  {}", 100 * progress.fraction, progress.seconds, stage_);
  if (!terminal_) {
    std::cerr << status + '\n';
    return;
  }
  constexpr int length = 20;
  std::string bar(std::clamp(static_cast<int>(progress.fraction * length), 0, length), '#');
  bar.resize(length, '.');
  const std::string line = std::format("[{}] {}, loss {:.4f}", bar, status, progress.loss);
  std::cerr << erase_line + line.substr(0, terminal_width() - 1);
}

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, on_interrupt);
}

void end_as_interrupted() {
  std::signal(caught_signal, SIG_DFL);
  std::raise(caught_signal);
  std::_Exit(128 + caught_signal);  // The first process of a container outlives its own signals.
}

bool interrupted() { return interrupted_at != 0; }

}  // namespace sca::cli
