// The escape sequences of ECMA-48, with which programs colour and link what they print.
#include <algorithm>

#include "documents/formats/formats.h"

namespace quoth {
namespace {

constexpr char kEscape = '\x1b';

// The length of the sequence that `text` begins with, or 0 if it is not a whole one.
std::size_t get_sequence_length(std::string_view text) {
  const auto is_in_range = [&](std::size_t offset, char low, char high) {
    return offset < text.size() && text[offset] >= low && text[offset] <= high;
  };
  if (is_in_range(1, ']', ']')) {
    const std::size_t end = std::min(text.size(), text.find_first_of("\a\x1b\r\n", 2));
    if (is_in_range(end, '\a', '\a')) return end + 1;
    return text.substr(end).starts_with("\x1b\\") ? end + 2 : 0;
  }
  const bool has_parameters = is_in_range(1, '[', '[');
  std::size_t offset = has_parameters ? 2 : 1;
  while (is_in_range(offset, '!', has_parameters ? '?' : '/')) ++offset;
  // A stray escape must not take the first letter of a word with it.
  return offset > 1 && is_in_range(offset, '@', '~') ? offset + 1 : 0;
}

}  // namespace

bool remove_terminal_codes(std::string& text) {
  std::string stripped;
  std::size_t copy_offset = 0;
  for (std::size_t offset = text.find(kEscape); offset != std::string::npos;) {
    const std::size_t length = get_sequence_length(std::string_view(text).substr(offset));
    if (length > 0) {
      stripped.reserve(text.size());
      stripped.append(text, copy_offset, offset - copy_offset);
      copy_offset = offset + length;
    }
    offset = text.find(kEscape, std::max(copy_offset, offset + 1));
  }
  if (copy_offset == 0) return false;
  text = std::move(stripped.append(text, copy_offset));
  return true;
}

}  // namespace quoth
