// UTF-8 text: checking it, walking it, and converting between bytes and code points.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace quoth {

struct CodePoint {
  char32_t value;
  int bytes;
};

// Throws, with `name` and the position of the first bad byte. `offset` is where `text` begins
// in its file. NUL counts as bad: it marks UTF-16 and binary files.
void check_utf8(std::string_view text, std::string_view name, std::size_t offset = 0);

// For text fields of structured data, where NUL does not mean a binary file. Offsets are unchanged.
std::string replace_nul_with_space(std::string text);

// The rest of this file takes checked text.
CodePoint decode_multibyte(std::string_view text, std::size_t index);

inline CodePoint decode_code_point(std::string_view text, std::size_t index) {
  const auto byte = static_cast<unsigned char>(text[index]);
  return byte < 0x80 ? CodePoint{byte, 1} : decode_multibyte(text, index);
}

std::size_t count_code_points(std::string_view text);
// Where a code point begins; nothing if the text has too few.
std::optional<std::size_t> find_byte_offset(std::string_view text, std::size_t code_points);

// The last code point boundary at or before `offset`, which may exceed the size of `text`.
std::size_t find_code_point_start(std::string_view text, std::size_t offset);

void append_utf8(std::string& text, char32_t code_point);
bool is_ascii(std::string_view text);
// As Python's str.isspace.
bool is_space(char32_t code_point);
std::string_view trim(std::string_view text);
// Trims, and turns each run of white space into one space.
std::string collapse_spaces(std::string_view text);
std::string to_lower(std::string_view text);

// Where the user-perceived character that begins at `index` ends.
std::size_t find_grapheme_end(std::string_view text, std::size_t index);

enum class Composition : bool { nfc, nfkc };
// A grapheme with hundreds of accents is left as it is, since ordering them takes quadratic time.
std::string compose(std::string_view grapheme, Composition form);

}  // namespace quoth
