#include "text/tokenizer.h"

#include <utf8proc.h>

#include <cstdlib>
#include <memory>

#include "text/utf8.h"

namespace quoth {
namespace {

// Keeps answers short in scripts that are written without spaces.
constexpr int kMaxWordCharacters = 48;
// Normalising looks at no more than this, because reordering accents takes quadratic time.
constexpr std::size_t kMaxNormalizedBytes = 256;

enum class CharacterClass : std::uint8_t { space, letter, digit, other };

bool is_ideographic(char32_t value) {
  return (value >= 0x2E80 && value <= 0x9FFF) || (value >= 0xF900 && value <= 0xFAFF) ||
         (value >= 0xFF66 && value <= 0xFF9F) || (value >= 0x20000 && value <= 0x3FFFF);
}

bool is_invisible(char32_t value) {
  return utf8proc_category(static_cast<utf8proc_int32_t>(value)) == UTF8PROC_CATEGORY_CF;
}

CharacterClass classify_character(char32_t value) {
  if (value < 0x80) {
    if ((value | 0x20U) >= 'a' && (value | 0x20U) <= 'z') return CharacterClass::letter;
    if (value >= '0' && value <= '9') return CharacterClass::digit;
    return value <= ' ' || value == 0x7F ? CharacterClass::space : CharacterClass::other;
  }
  const auto category = utf8proc_category(static_cast<utf8proc_int32_t>(value));
  if (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) {
    return is_ideographic(value) ? CharacterClass::other : CharacterClass::letter;
  }
  if (category == UTF8PROC_CATEGORY_ND) return CharacterClass::digit;
  const bool is_blank = category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_CF;
  return is_blank ? CharacterClass::space : CharacterClass::other;
}

// A user-perceived character.
struct Grapheme {
  char32_t base = ' ';
  CharacterClass kind = CharacterClass::space;
  std::size_t end = 0;

  [[nodiscard]] bool is_alphanumeric() const {
    return kind == CharacterClass::letter || kind == CharacterClass::digit;
  }
  [[nodiscard]] bool is_apostrophe() const { return base == '\'' || base == U'’'; }
};

Grapheme read_grapheme(std::string_view text, std::size_t offset) {
  if (offset >= text.size()) return {.end = offset};
  CodePoint last = decode_code_point(text, offset);
  Grapheme grapheme{last.value, classify_character(last.value), offset + last.bytes};
  utf8proc_int32_t state = 0;
  while (grapheme.kind != CharacterClass::space && grapheme.end < text.size()) {
    const CodePoint next = decode_code_point(text, grapheme.end);
    if (next.bytes == 1) break;
    constexpr char32_t kSoftHyphen = 0xAD;
    if (next.value != kSoftHyphen &&
        utf8proc_grapheme_break_stateful(static_cast<utf8proc_int32_t>(last.value),
                                         static_cast<utf8proc_int32_t>(next.value), &state)) {
      break;
    }
    grapheme.end += next.bytes;
    last = next;
  }
  return grapheme;
}

bool is_possessive(std::string_view text, const Grapheme& mark) {
  if (!mark.is_apostrophe()) return false;
  const Grapheme next = read_grapheme(text, mark.end);
  return (next.base == 's' || next.base == 'S') && !read_grapheme(text, next.end).is_alphanumeric();
}

// The end of "U.S." or "e.g.", or `offset` if no such abbreviation begins there.
std::size_t find_abbreviation_end(std::string_view text, std::size_t offset) {
  std::size_t end = offset;
  while (end + 1 < text.size() && text[end + 1] == '.' && end - offset < kMaxWordCharacters &&
         classify_character(static_cast<unsigned char>(text[end])) == CharacterClass::letter) {
    end += 2;
  }
  return end - offset >= 4 && !read_grapheme(text, end).is_alphanumeric() ? end : offset;
}

bool is_word_joiner(std::string_view text, const Grapheme& before, const Grapheme& mark) {
  const bool is_in_number =
      before.kind == CharacterClass::digit && (mark.base == '.' || mark.base == ',');
  const bool is_in_word = before.kind == CharacterClass::letter && mark.is_apostrophe();
  return (is_in_number || is_in_word) && read_grapheme(text, mark.end).kind == before.kind &&
         !is_possessive(text, mark);
}

std::size_t find_word_end(std::string_view text, Grapheme last) {
  for (int length = 1; length < kMaxWordCharacters; ++length) {
    const Grapheme next = read_grapheme(text, last.end);
    if (!next.is_alphanumeric() && !is_word_joiner(text, last, next)) break;
    last = next;
  }
  return last.end;
}

utf8proc_int32_t normalize_punctuation(utf8proc_int32_t value, void* /*unused*/) {
  if (value == U'‘' || value == U'’') return '\'';
  if (value == U'“' || value == U'”') return '"';
  return value == U'‐' || value == U'‑' || value == U'−' ? '-' : value;
}

}  // namespace

std::vector<ByteRange> tokenize(std::string_view text) {
  std::vector<ByteRange> tokens;
  for (std::size_t offset = 0; offset < text.size();) {
    const Grapheme first = read_grapheme(text, offset);
    std::size_t end = first.end;
    if (first.is_alphanumeric()) {
      end = find_abbreviation_end(text, offset);
      if (end == offset) end = find_word_end(text, first);
    } else if (!tokens.empty() && tokens.back().end == offset && is_possessive(text, first)) {
      end = read_grapheme(text, end).end;
    }
    if (first.kind != CharacterClass::space) {
      tokens.push_back({static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(end)});
    }
    offset = end;
  }
  return tokens;
}

bool is_punctuation(std::string_view token) {
  const auto category =
      utf8proc_category(static_cast<utf8proc_int32_t>(decode_code_point(token, 0).value));
  return category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_NO;
}

bool is_decoration(std::string_view token) {
  const char32_t value = decode_code_point(token, 0).value;
  const auto kind = utf8proc_get_property(static_cast<utf8proc_int32_t>(value))->boundclass;
  return kind == UTF8PROC_BOUNDCLASS_EXTENDED_PICTOGRAPHIC ||
         kind == UTF8PROC_BOUNDCLASS_REGIONAL_INDICATOR || value == U'•' ||
         (value >= U'■' && value <= U'◿');
}

std::string normalize_token(std::string_view token) {
  if (is_ascii(token)) return std::string(token);
  std::string visible;
  for (std::size_t offset = 0; offset < token.size() && visible.size() < kMaxNormalizedBytes;) {
    const CodePoint next = decode_code_point(token, offset);
    if (!is_invisible(next.value)) visible += token.substr(offset, next.bytes);
    offset += next.bytes;
  }
  utf8proc_uint8_t* mapped = nullptr;
  const auto size = utf8proc_map_custom(
      reinterpret_cast<const utf8proc_uint8_t*>(visible.data()), std::ssize(visible), &mapped,
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT),
      normalize_punctuation, nullptr);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(mapped, &std::free);
  return size > 0 ? std::string(mapped, mapped + size) : visible;
}

}  // namespace quoth
