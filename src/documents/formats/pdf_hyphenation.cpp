#include "documents/formats/pdf_hyphenation.h"

#include <algorithm>

#include "documents/formats/markup.h"
#include "documents/formats/pdf_words.h"
#include "text/utf8.h"

namespace quoth {
namespace {

bool is_word_byte(unsigned char byte) {
  return std::isalpha(byte) != 0 || byte >= 0x80 || byte == '-';
}

std::string_view get_first_word(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, is_word_byte)};
}

// English words that form hyphenated compounds far more often than closed ones.
bool is_common_compound(std::string_view head, std::string_view tail) {
  if (tail == "time") return is_any_of(head, {"part", "full", "real", "one", "first", "half"});
  return is_any_of(tail, {"based", "related", "specific", "term", "owned", "party", "year", "level",
                          "scale", "quality", "oriented", "driven", "friendly", "free"}) ||
         (tail.size() >= 5 &&
          is_any_of(head, {"self", "well", "cross", "half", "full", "third", "two", "three"}));
}

}  // namespace

bool ends_with_hyphen(std::string_view line) {
  return line.size() > 1 && line.ends_with('-') && line[line.size() - 2] != ' ';
}

Dehyphenator::Dehyphenator(std::span<const PdfPage> pages) {
  for (const PdfPage& page : pages) {
    for (const PdfLine& line : page) {
      for (std::string_view rest = line.text; !rest.empty();) {
        const std::string_view word = get_first_word(rest);
        if (word.size() > 3) words_.insert(to_lower(word));
        rest.remove_prefix(std::max<std::size_t>(word.size(), 1));
      }
    }
  }
}

bool Dehyphenator::keeps_hyphen(std::string_view line, std::string_view next_line) const {
  line.remove_suffix(1);
  const std::string head = to_lower(line.substr(
      std::find_if_not(line.rbegin(), line.rend(), is_word_byte).base() - line.begin()));
  const std::string tail = to_lower(get_first_word(next_line));
  if (head.empty() || tail.empty()) return true;
  if (words_.contains(head + tail)) return false;
  return !starts_in_lower_case(next_line) || words_.contains(head + '-' + tail) ||
         (head + tail).contains('-') || is_common_compound(head, tail);
}

std::string Dehyphenator::format_line(std::string_view line, std::string_view next_line) const {
  if (!ends_with_hyphen(line)) return std::string(line) + (line.ends_with("\u00AD") ? "" : " ");
  return std::string(keeps_hyphen(line, next_line) ? line : line.substr(0, line.size() - 1));
}

}  // namespace quoth
