#pragma once

#include <string>

#include "sca/support/progress.hpp"

namespace sca::cli {

/// Shows a fit on standard error: a bar on a terminal, and otherwise a line for each stage.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(bool quiet);
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay();

  void show(const Progress& progress);

 private:
  bool quiet_;
  bool terminal_;
  std::string stage_;
  double shown_at_ = -1;
};

/// From now on, Ctrl-C and SIGTERM only set interrupted(). A later one ends the program.
void catch_interrupts();
bool interrupted();

/// Ends the program by the signal that it caught, so that a shell stops its script too.
[[noreturn]] void end_as_interrupted();

}  // namespace sca::cli
