// Moves a decoded span's boundaries, so that it reads as an answer.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "text/tokenizer.h"

namespace quoth {

// Word indices, both inclusive.
struct WordSpan {
  std::size_t first;
  std::size_t last;

  [[nodiscard]] std::size_t size() const { return last - first + 1; }
};

// Whether a word or two cannot answer it: a yes-or-no, "why" or "how do I" question, in English.
bool expects_clause(std::string_view question);

struct BoundaryOptions {
  // Only a web or mail address may extend a span past this.
  std::size_t max_words;
  bool expects_clause = false;
};

// The result has no decoration or separator at an edge, no unmatched bracket or quotation mark and
// no partial address, and is not bare punctuation, wherever the text allows that.
WordSpan adjust_boundaries(std::string_view text, std::span<const ByteRange> words, WordSpan span,
                           BoundaryOptions options);

}  // namespace quoth
