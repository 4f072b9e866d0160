#include "text/subwords/normalizers.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "text/subwords/character_map.h"
#include "text/subwords/pattern.h"
#include "text/utf8.h"

namespace quoth::subwords {
namespace {

utf8proc_category_t get_category(char32_t value) {
  return utf8proc_category(static_cast<utf8proc_int32_t>(value));
}

// Unicode's White_Space, which leaves out the four ASCII separators that Python counts.
bool is_white_space(char32_t value) { return is_space(value) && (value < 0x1C || value > 0x1F); }

// change(character, out) appends what each character becomes.
template <class Change>
Normalizer make_character_normalizer(Change change) {
  return [change](const AlignedText& source) {
    AlignedText out;
    out.origins.reserve(source.text.size());
    for (std::size_t offset = 0; offset < source.text.size();) {
      const CodePoint next = decode_code_point(source.text, offset);
      change(next.value, out.text);
      out.origins.resize(out.text.size(), source.origins[offset]);
      offset += next.bytes;
    }
    return out;
  };
}

// The nth new character comes from the nth old one, or from the last.
void replace_characters(const AlignedText& source, std::size_t begin, std::size_t end,
                        std::string_view replacement, AlignedText& out) {
  while (!replacement.empty()) {
    const int bytes = decode_code_point(replacement, 0).bytes;
    out.append(replacement.substr(0, bytes), source.origins[begin]);
    replacement.remove_prefix(bytes);
    if (const std::size_t next = begin + decode_code_point(source.text, begin).bytes; next < end)
      begin = next;
  }
}

void remove_controls(char32_t value, std::string& out) {
  const auto category = get_category(value);
  const bool is_control = value == U'\uFFFD' || category == UTF8PROC_CATEGORY_CC ||
                          category == UTF8PROC_CATEGORY_CF || category == UTF8PROC_CATEGORY_CO;
  if (!is_control || value == '\t' || value == '\n' || value == '\r')
    append_utf8(out, is_white_space(value) ? ' ' : value);
}

void isolate_chinese(char32_t value, std::string& out) {
  constexpr auto kBlocks = std::to_array<std::array<char32_t, 2>>({{0x3400, 0x4DBF},
                                                                   {0x4E00, 0x9FFF},
                                                                   {0xF900, 0xFAFF},
                                                                   {0x20000, 0x2A6DF},
                                                                   {0x2A700, 0x2B81F},
                                                                   {0x2B920, 0x2CEAF},
                                                                   {0x2F800, 0x2FA1F}});
  const bool is_chinese = std::ranges::any_of(
      kBlocks, [=](const auto& block) { return value >= block[0] && value <= block[1]; });
  if (is_chinese) out += ' ';
  append_utf8(out, value);
  if (is_chinese) out += ' ';
}

void strip_accents(char32_t value, std::string& out) {
  std::array<utf8proc_int32_t, 4> parts{};
  const auto count = utf8proc_decompose_char(static_cast<utf8proc_int32_t>(value), parts.data(),
                                             parts.size(), UTF8PROC_DECOMPOSE, nullptr);
  for (const utf8proc_int32_t part : std::span(parts).first(count)) {
    if (utf8proc_category(part) != UTF8PROC_CATEGORY_MN) append_utf8(out, part);
  }
}

void convert_to_lowercase(char32_t value, std::string& out) {
  append_utf8(out, utf8proc_tolower(static_cast<utf8proc_int32_t>(value)));
  if (value == U'İ') out += "\u0307";
}

Normalizer make_unicode_normalizer(Composition form) {
  return [form](const AlignedText& source) {
    if (is_ascii(source.text)) return source;
    AlignedText out;
    for (std::size_t offset = 0, end = 0; offset < source.text.size(); offset = end) {
      end = find_grapheme_end(source.text, offset);
      replace_characters(source, offset, end,
                         compose(std::string_view(source.text).substr(offset, end - offset), form),
                         out);
    }
    return out;
  };
}

// As the tokenizers library applies it: to a short grapheme whole, or else to each character.
Normalizer make_precompiled_normalizer(std::string_view stored) {
  return [map = CharacterMap(stored)](const AlignedText& source) {
    constexpr std::size_t kMaxGraphemeBytes = 5;
    const std::string_view text = source.text;
    AlignedText out;
    for (std::size_t offset = 0; offset < text.size();) {
      const std::size_t end = find_grapheme_end(text, offset);
      if (const auto replacement = map.find(text.substr(offset, end - offset));
          replacement && end - offset <= kMaxGraphemeBytes) {
        replace_characters(source, offset, end, *replacement, out);
        offset = end;
      }
      while (offset < end) {
        const std::string_view character =
            text.substr(offset, decode_code_point(text, offset).bytes);
        out.append(map.find(character).value_or(character), source.origins[offset]);
        offset += character.size();
      }
    }
    return out;
  };
}

Normalizer make_replace_normalizer(Pattern pattern, std::string replacement) {
  return
      [pattern = std::move(pattern), content = std::move(replacement)](const AlignedText& source) {
        std::vector<ByteRange> matches;
        pattern.find_all(source.text, {0, static_cast<std::uint32_t>(source.text.size())}, matches);
        AlignedText out;
        std::size_t copied_end = 0;
        for (const ByteRange match : matches) {
          out.append(source, copied_end, match.begin);
          out.append(content, source.origins[match.end - 1]);
          copied_end = match.end;
        }
        out.append(source, copied_end, source.text.size());
        return out;
      };
}

Normalizer make_strip_normalizer(bool left, bool right) {
  return [=](const AlignedText& source) {
    std::size_t begin = source.text.size();
    std::size_t end = 0;
    for (std::size_t offset = 0; offset < source.text.size();) {
      const CodePoint next = decode_code_point(source.text, offset);
      if (!is_white_space(next.value))
        std::tie(begin, end) = std::pair(std::min(begin, offset), offset + next.bytes);
      offset += next.bytes;
    }
    AlignedText out;
    if (begin < end) out.append(source, left ? begin : 0, right ? end : source.text.size());
    return out;
  };
}

void add_normalizers(const Json& description, std::vector<Normalizer>& steps) {
  if (description.is_null()) return;
  const std::string type = description.at("type");
  if (type == "Sequence") {
    for (const Json& inner : description.at("normalizers")) add_normalizers(inner, steps);
  } else if (type == "BertNormalizer") {
    const bool lower = description.at("lowercase");
    const Json& accents = description.at("strip_accents");
    if (description.at("clean_text")) steps.push_back(make_character_normalizer(remove_controls));
    if (description.at("handle_chinese_chars"))
      steps.push_back(make_character_normalizer(isolate_chinese));
    if (accents.is_null() ? lower : accents.get<bool>())
      steps.push_back(make_character_normalizer(strip_accents));
    if (lower) steps.push_back(make_character_normalizer(convert_to_lowercase));
  } else if (type == "Lowercase") {
    steps.push_back(make_character_normalizer(convert_to_lowercase));
  } else if (type == "NFC" || type == "NFKC") {
    steps.push_back(make_unicode_normalizer(type == "NFC" ? Composition::nfc : Composition::nfkc));
  } else if (type == "Strip") {
    steps.push_back(
        make_strip_normalizer(description.at("strip_left"), description.at("strip_right")));
  } else if (type == "Replace") {
    const Json& pattern = description.at("pattern");
    steps.push_back(make_replace_normalizer(
        pattern.contains("String")
            ? Pattern(pattern.at("String").get<std::string>(), Pattern::Syntax::literal)
            : Pattern(pattern.at("Regex").get<std::string>()),
        description.at("content")));
  } else if (type == "Precompiled") {
    const Json::binary_t& stored = description.at("precompiled_charsmap").get_binary();
    if (!stored.empty())
      steps.push_back(make_precompiled_normalizer(
          {reinterpret_cast<const char*>(stored.data()), stored.size()}));
  } else {
    fail("its normalizer, {}, is not supported", type);
  }
}

}  // namespace

std::vector<Normalizer> parse_normalizers(const Json& description) {
  std::vector<Normalizer> steps;
  add_normalizers(description, steps);
  return steps;
}

AlignedText align_text(std::string_view text) {
  AlignedText out{std::string(text), {}};
  out.origins.reserve(text.size());
  for (std::uint32_t offset = 0; offset < text.size(); offset = out.origins.size()) {
    const std::uint32_t end = offset + decode_code_point(text, offset).bytes;
    out.origins.resize(end, {offset, end});
  }
  return out;
}

AlignedText normalize_text(std::string_view text) {
  const Normalizer collapse_spaces =
      make_character_normalizer([](char32_t value, std::string& out) {
        if (is_space(value)) {
          if (!out.empty() && out.back() != ' ') out += ' ';
        } else if (value != U'\uFEFF' && value != U'\u00AD') {
          append_utf8(out, value);
        }
      });
  return make_unicode_normalizer(Composition::nfc)(
      make_strip_normalizer(false, true)(collapse_spaces(align_text(text))));
}

}  // namespace quoth::subwords
