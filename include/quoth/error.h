// The exceptions that Quoth throws.
#pragma once

#include <stdexcept>

#include "quoth/export.h"

namespace quoth {

/// Any failure. The message names what was being read and how to cure it.
class QUOTH_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The caller asked for something that cannot be done, such as an empty question.
class QUOTH_API UsageError : public Error {
 public:
  using Error::Error;
};

/// The deadline passed before the answer was found.
class QUOTH_API Timeout : public Error {
 public:
  using Error::Error;
};

}  // namespace quoth
