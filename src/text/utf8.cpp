#include "text/utf8.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "base/fail.h"

namespace quoth {
namespace {

bool begins_code_point(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

}  // namespace

std::string replace_nul_with_space(std::string text) {
  std::ranges::replace(text, '\0', ' ');
  return text;
}

CodePoint decode_multibyte(std::string_view text, std::size_t index) {
  utf8proc_int32_t value = 0;
  const auto bytes = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(&text[index]),
                                      static_cast<utf8proc_ssize_t>(text.size() - index), &value);
  return {static_cast<char32_t>(value), static_cast<int>(bytes)};
}

void check_utf8(std::string_view text, std::string_view name, std::size_t offset) {
  for (std::size_t index = 0; index < text.size();) {
    const CodePoint next = decode_code_point(text, index);
    if (next.bytes <= 0 || next.value == 0) {
      fail("{} is not UTF-8 text (byte {} is 0x{:02X}); save it as UTF-8", name, offset + index,
           static_cast<unsigned char>(text[index]));
    }
    index += next.bytes;
  }
}

std::size_t count_code_points(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return begins_code_point(byte); });
}

std::optional<std::size_t> find_byte_offset(std::string_view text, std::size_t code_points) {
  for (std::size_t index = 0; index <= text.size(); ++index) {
    if ((index == text.size() || begins_code_point(text[index])) && code_points-- == 0)
      return index;
  }
  return std::nullopt;
}

std::size_t find_code_point_start(std::string_view text, std::size_t offset) {
  if (offset >= text.size()) return text.size();
  while (offset > 0 && !begins_code_point(text[offset])) --offset;
  return offset;
}

void append_utf8(std::string& text, char32_t code_point) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto count = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code_point), bytes.data());
  text.append(bytes.begin(), bytes.begin() + count);
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

bool is_space(char32_t code_point) {
  if (code_point < 0x80) {
    return (code_point >= '\t' && code_point <= '\r') || (code_point >= 0x1C && code_point <= ' ');
  }
  const auto category = utf8proc_category(static_cast<utf8proc_int32_t>(code_point));
  return code_point == 0x85 || category == UTF8PROC_CATEGORY_ZS ||
         category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(decode_code_point(text, 0).value)) {
    text.remove_prefix(decode_code_point(text, 0).bytes);
  }
  for (std::size_t index = text.size(); index-- > 0;) {
    if (!begins_code_point(text[index])) continue;
    if (!is_space(decode_code_point(text, index).value)) break;
    text = text.substr(0, index);
  }
  return text;
}

std::string collapse_spaces(std::string_view text) {
  text = trim(text);
  std::string collapsed;
  for (std::size_t index = 0; index < text.size();) {
    const CodePoint next = decode_code_point(text, index);
    if (!is_space(next.value)) {
      collapsed += text.substr(index, next.bytes);
    } else if (collapsed.back() != ' ') {
      collapsed += ' ';
    }
    index += next.bytes;
  }
  return collapsed;
}

std::string to_lower(std::string_view text) {
  std::string lower;
  for (std::size_t index = 0; index < text.size();) {
    const auto [value, bytes] = decode_code_point(text, index);
    if (bytes == 1) {
      lower += static_cast<char>(value >= 'A' && value <= 'Z' ? value + ('a' - 'A') : value);
    } else {
      append_utf8(lower, utf8proc_tolower(static_cast<utf8proc_int32_t>(value)));
    }
    index += bytes;
  }
  return lower;
}

std::size_t find_grapheme_end(std::string_view text, std::size_t index) {
  CodePoint last = decode_code_point(text, index);
  utf8proc_int32_t state = 0;
  for (index += last.bytes; index < text.size(); index += last.bytes) {
    const CodePoint next = decode_code_point(text, index);
    if (utf8proc_grapheme_break_stateful(static_cast<utf8proc_int32_t>(last.value),
                                         static_cast<utf8proc_int32_t>(next.value), &state))
      break;
    last = next;
  }
  return index;
}

std::string compose(std::string_view grapheme, Composition form) {
  constexpr std::size_t kMaxBytes = 256;
  if (grapheme.size() > kMaxBytes || is_ascii(grapheme)) return std::string(grapheme);
  const int options =
      UTF8PROC_STABLE | UTF8PROC_COMPOSE | (form == Composition::nfkc ? UTF8PROC_COMPAT : 0);
  utf8proc_uint8_t* mapped = nullptr;
  const auto size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(grapheme.data()), std::ssize(grapheme),
                   &mapped, static_cast<utf8proc_option_t>(options));
  if (size < 0) throw std::bad_alloc();
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(mapped, &std::free);
  return {mapped, mapped + size};
}

}  // namespace quoth
