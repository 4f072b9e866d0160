// Turns the words that Poppler finds into the text of lines.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "documents/formats/pdf_page.h"

namespace quoth {

// Sets each line's text, box and font size from its words. Removes words that are drawn twice to
// simulate bold, line numbers in the margin, and then empty lines and blocks.
void assemble_lines(std::vector<PdfBlock>& blocks);

// `words` run from left to right. The result is in logical order, with "^" before a superscript.
std::string join_words(std::span<const PdfWord> words);

bool starts_in_lower_case(std::string_view text);
// Nothing unless all of `text` is a decimal number.
std::optional<int> parse_integer(std::string_view text);

}  // namespace quoth
