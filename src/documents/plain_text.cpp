#include "documents/plain_text.h"

#include <algorithm>
#include <optional>

#include "text/heading_numbers.h"
#include "text/segments.h"
#include "text/utf8.h"

namespace quoth {
namespace {

constexpr std::size_t kMaxHeadingBytes = 80;
constexpr std::size_t kMaxHeadingWords = 10;

// 1 for a line of "=", 2 for one of "-", and so on. 0 if `line` is not an underline.
int get_underline_level(std::string_view line) {
  if (line.size() < 3 || line.find_first_not_of(line[0]) != std::string_view::npos) return 0;
  return static_cast<int>(std::string_view("=-~^").find(line[0]) + 1);
}

// 0 unless `line` is evidently a heading.
int infer_heading_level(std::string_view line) {
  if (line.size() > kMaxHeadingBytes || count_line_breaks(line) > 0 ||
      count_words(line) > kMaxHeadingWords)
    return 0;
  const std::optional<HeadingNumber> number = parse_heading_number(line);
  if (!number) return is_capitalized_heading(line) ? 2 : 0;
  if (number->title.empty()) return number->has_keyword ? number->level : 0;
  const bool is_sentence =
      ends_like_sentence(line) || std::string_view(",;:").contains(line.back());
  // "3 Mill Lane" and "J. Smith" are not headings.
  const bool is_evident = number->has_keyword || number->is_punctuated;
  return is_evident && !is_sentence && !number->title.contains(": ") ? number->level : 0;
}

bool is_list_item(std::string_view text) {
  const std::size_t digit_count = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::string_view marker = text.substr(digit_count, 2);
  return digit_count > 0 ? digit_count < 3 && (marker == ". " || marker == ") ")
                         : marker == "- " || marker == "* " || text.starts_with("•");
}

}  // namespace

// Digits, quotes and inner punctuation indicate a value or an exclamation instead.
bool is_capitalized_heading(std::string_view line) {
  return std::ranges::count_if(line, [](char byte) { return byte >= 'A' && byte <= 'Z'; }) >= 4 &&
         line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ &'-/,") == std::string_view::npos &&
         std::isupper(static_cast<unsigned char>(line.front())) != 0 && line.back() != ',' &&
         !parse_heading_number(line).value_or(HeadingNumber{}).has_keyword;
}

std::vector<Block> find_plain_text_blocks(std::string_view text) {
  std::vector<Block> blocks;
  const auto add_block = [&](std::string_view part, int heading_level) {
    if (part.empty()) return;
    const auto begin = static_cast<std::uint32_t>(part.data() - text.data());
    const BlockKind body_kind = is_list_item(part) ? BlockKind::list_item : BlockKind::paragraph;
    blocks.push_back({begin, static_cast<std::uint32_t>(begin + part.size()),
                      heading_level > 0 ? BlockKind::heading : body_kind,
                      static_cast<std::uint8_t>(heading_level)});
  };
  const std::vector<std::string_view> paragraphs = split_paragraphs(text);
  for (std::size_t i = 0; i < paragraphs.size(); ++i) {
    std::string_view rest = paragraphs[i];
    std::string_view title = trim(take_line(rest));
    // reStructuredText may also put a line above.
    if (get_underline_level(title) > 0) title = trim(take_line(rest));
    const std::string_view underline = trim(take_line(rest));
    const int level = get_underline_level(underline);
    // A table's column headers are underlined too, but have gaps between them.
    if (level > 0 && paragraphs.size() > 1 && title.size() <= kMaxHeadingBytes &&
        2 * underline.size() >= count_code_points(title) && !title.contains("  ") &&
        !title.contains('|') && !title.contains('\t')) {
      add_block(title, level);
      add_block(trim(rest), 0);
      continue;
    }
    // Adjacent numbered lines of one depth are a list.
    const auto is_sibling = [&](std::size_t other) {
      return other < paragraphs.size() && is_list_item(paragraphs[i]) &&
             is_list_item(paragraphs[other]);
    };
    const bool is_listed = is_sibling(i - 1) || is_sibling(i + 1);
    add_block(paragraphs[i], is_listed ? 0 : infer_heading_level(paragraphs[i]));
  }
  return blocks;
}

}  // namespace quoth
