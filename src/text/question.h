// What makes a question acceptable.
#pragma once

#include <string_view>
#include <vector>

#include "text/tokenizer.h"

namespace quoth {

// Throws UsageError for a question that is empty or too long. Nothing is ever cut off.
std::vector<ByteRange> tokenize_question(std::string_view question);

// As people often type it: in lower case, without its question mark.
std::string make_casual_question(std::string_view question);

}  // namespace quoth
