// Finds paragraphs and sentences.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "text/tokenizer.h"

namespace quoth {

// The trimmed parts of `text` between blank lines, for any line ending. None is blank.
std::vector<std::string_view> split_paragraphs(std::string_view text);

// Removes the first line from `text` and returns it, with its line ending.
std::string_view take_line(std::string_view& text);
// The byte offset after `line_count` lines, or the size of `text` if it has fewer.
std::size_t find_line_offset(std::string_view text, int line_count);

// Counts words, up to `max_count`. Text with few spaces counts as one word for every 8 bytes.
std::size_t count_words(std::string_view text, std::size_t max_count = SIZE_MAX);
// A byte offset near `target_words`, within `max_words`, and above 0. It prefers the start of a
// sentence, then of a clause, a line or a word. `text` is trimmed and exceeds `max_words`.
std::size_t find_split_offset(std::string_view text, std::size_t target_words,
                              std::size_t max_words);

// With a full stop or the like, perhaps inside quotes or brackets.
bool ends_like_sentence(std::string_view text);

// LF, CRLF and CR each count once.
std::size_t count_line_breaks(std::string_view text);

bool starts_sentence(std::string_view text, std::span<const ByteRange> tokens, std::size_t index);

// The sentences that hold tokens `first` to `last`, cut short if they run on for very long.
ByteRange find_enclosing_sentences(std::string_view text, std::span<const ByteRange> tokens,
                                   std::size_t first, std::size_t last);

}  // namespace quoth
