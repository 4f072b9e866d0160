// Checks on what a caller asks for.
#pragma once

#include "base/deadline.h"
#include "quoth/reader.h"

namespace quoth {

// Each throws UsageError for a value that is out of range.
void check_options(const AskOptions& options);
void check_options(const PipelineOptions& options);

}  // namespace quoth
