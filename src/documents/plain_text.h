// Infers the blocks of text that has no markup.
#pragma once

#include <string_view>
#include <vector>

#include "quoth/documents.h"

namespace quoth {

// Blank lines separate paragraphs. A heading is underlined, or is a short line between blank lines
// that is numbered or in capitals.
std::vector<Block> find_plain_text_blocks(std::string_view text);

// Whether `line` is only words in capitals.
bool is_capitalized_heading(std::string_view line);

}  // namespace quoth
