// A result as people read it.
#pragma once

#include <string>

#include "quoth/result.h"

namespace quoth::cli {

// On a terminal, the span is highlighted in its sentence.
std::string format_result(const Result& result, bool list_others, bool calibrated);

}  // namespace quoth::cli
