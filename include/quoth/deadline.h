// Limits how long a call may run.
#pragma once

#include <chrono>
#include <functional>
#include <optional>

namespace quoth {

/// An optional time. Work stops soon after it, or soon after a cancellation, with a Timeout.
struct Deadline : std::optional<std::chrono::steady_clock::time_point> {
  using Time = std::optional<std::chrono::steady_clock::time_point>;
  using Time::Time;
  // NOLINTNEXTLINE(google-explicit-constructor): it stands in for its base.
  Deadline(const Time& time) : Time(time) {}

  friend bool operator==(const Deadline& left, const Deadline& right) {
    return static_cast<const Time&>(left) == static_cast<const Time&>(right) &&
           left.is_cancelled == right.is_cancelled;
  }

  /// If set, the calling thread and the worker threads poll it, and stop once it returns true. It
  /// must outlive the call.
  const std::function<bool()>* is_cancelled = nullptr;
};

}  // namespace quoth
