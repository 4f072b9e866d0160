// The check that long loops make between units of work.
#pragma once

#include "base/fail.h"
#include "quoth/deadline.h"

namespace quoth {

// Throws Timeout if the deadline has passed or the call was cancelled.
inline void check_deadline(const Deadline& deadline) {
  if (deadline && std::chrono::steady_clock::now() > *deadline)
    fail<Timeout>("the deadline passed; send less text");
  if (deadline.is_cancelled != nullptr && (*deadline.is_cancelled)())
    fail<Timeout>("the call was cancelled");
}

}  // namespace quoth
