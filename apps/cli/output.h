// Standard output and standard error.
#pragma once

#include <string>
#include <string_view>

#include "base/json.h"

namespace quoth::cli {

// Flushes, and throws if the text could not be written.
void print(std::string_view text);
void print_error(std::string_view message);

// One line with no control characters, so that a document cannot steer the terminal.
std::string format_for_terminal(std::string_view text);

// A JSON object as indented lines, for people.
std::string format_outline(const OrderedJson& details, int indent = 0);

}  // namespace quoth::cli
