// What `ask` and `search` say about their input.
#pragma once

#include <span>
#include <string>

#include "base/fail.h"
#include "cli/commands.h"
#include "cli/output.h"

namespace quoth::cli {

// Prints `warnings`. An input with no passages is a failure, since "No answer." would hide that.
inline void report_warnings(std::span<const std::string> warnings, std::size_t passage_count) {
  for (const std::string& warning : warnings) print_error(warning);
  if (passage_count > 0) return;
  if (warnings.empty()) fail("the input is empty: none of its files has any text");
  throw ReportedFailure();
}

}  // namespace quoth::cli
