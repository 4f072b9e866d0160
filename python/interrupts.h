// Lets Python's signal handlers, and so Ctrl-C, interrupt native calls.
#pragma once

#include <nanobind/nanobind.h>

#include <atomic>
#include <future>
#include <optional>
#include <thread>

#include "quoth/deadline.h"

namespace quoth::python {

constexpr std::chrono::milliseconds kSignalPollInterval{100};

// Returns call(deadline), with the GIL released. If a signal handler raises, the deadline cancels
// the call, and that exception propagates.
template <class Call>
auto call_cancellably(const Call& call) {
  using Clock = std::chrono::steady_clock;
  const auto caller = std::this_thread::get_id();
  auto next_poll = Clock::now() + kSignalPollInterval;
  std::optional<nanobind::python_error> interruption;
  std::atomic<bool> is_interrupted = false;
  const std::function<bool()> poll_signals = [&] {
    // Python runs handlers only on its main thread, which no worker is.
    if (std::this_thread::get_id() == caller && !is_interrupted && Clock::now() >= next_poll) {
      const nanobind::gil_scoped_acquire gil;
      if (PyErr_CheckSignals() != 0) interruption.emplace();
      is_interrupted = interruption.has_value();
      next_poll = Clock::now() + kSignalPollInterval;
    }
    return is_interrupted.load();
  };
  Deadline deadline;
  deadline.is_cancelled = &poll_signals;
  try {
    auto result = [&] {
      const nanobind::gil_scoped_release no_gil;
      return call(deadline);
    }();
    if (!interruption) return result;
  } catch (...) {
    if (!interruption) throw;
  }
  throw std::move(*interruption);
}

// For a call that takes no deadline, such as a download. It runs on a thread of its own, where it
// finishes unobserved if a signal handler raises. So it must own all that it uses.
template <class Call>
auto call_in_background(Call call) {
  std::packaged_task<decltype(call())()> task(std::move(call));
  auto result = task.get_future();
  std::thread(std::move(task)).detach();
  const auto wait_for_result = [&] {
    const nanobind::gil_scoped_release no_gil;
    return result.wait_for(kSignalPollInterval) == std::future_status::ready;
  };
  while (!wait_for_result()) {
    if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
  }
  return result.get();
}

}  // namespace quoth::python
