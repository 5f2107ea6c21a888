#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/string_view.h>

#include <chrono>
#include <optional>

#include "arrays.hpp"
#include "sca/support/checkpoint.hpp"
#include "sca/support/progress.hpp"

// Long work: it lets other Python threads run, ends on Ctrl-C and tells of its progress.
namespace sca::python {

/// Taking the GIL may mean a wait of 5 ms for a busy thread, so work takes it only this often.
inline constexpr std::chrono::duration<double> patience{0.1};

/// Returns work(), which must touch no Python object.
template <class Work>
auto without_gil(const Work& work) {
  using Clock = std::chrono::steady_clock;
  auto checked = Clock::now();
  const Checkpoint checkpoint([&checked] {
    if (Clock::now() - checked < patience) return;
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    checked = Clock::now();
  });
  const nb::gil_scoped_release released;
  return work();
}

/// `listener`, if any, must outlive the result. It cancels the fit by returning false.
inline ProgressCallback progress_for(const std::optional<nb::callable>& listener) {
  return [&listener, due = 0.0](const Progress& progress) mutable {
    Checkpoint::pass();
    if (!listener || progress.seconds < due) return true;
    due = progress.seconds + patience.count();
    const nb::gil_scoped_acquire gil;
    return nb::cast<bool>((*listener)(progress.stage, progress.fraction, progress.loss,
                                      progress.evaluations, progress.seconds));
  };
}

}  // namespace sca::python
