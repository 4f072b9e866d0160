#include "text/heading_numbers.h"

#include <algorithm>
#include <ranges>

#include "text/keywords.h"
#include "text/utf8.h"

namespace quoth {
namespace {

bool consists_of(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text = trim(text.substr(word.size()));
  return word;
}

bool is_capitals(std::string_view word) { return consists_of(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"); }
bool is_roman_numeral(std::string_view word) { return consists_of(word, "IVXL"); }

int get_keyword_level(std::string_view word) {
  if (word.empty() || !is_capitals(word.substr(0, 1))) return 0;
  const std::string keyword = to_lower(word);
  if (is_any_of(keyword, {"part", "book", "volume", "title", "act"})) return 1;
  if (is_any_of(keyword, {"chapter", "article", "amendment", "appendix", "annex", "schedule",
                          "exhibit", "scene"}))
    return 2;
  return is_any_of(keyword, {"section", "clause", "rule"}) ? 3 : 0;
}

// The count of components in "3", "IV", "B" or "A.2.1". 0 if `word` is not a section number.
int count_components(std::string_view word) {
  int count = 0;
  for (const auto part : std::views::split(word, '.')) {
    const std::string_view component(part);
    const bool is_label = count == 0 && (is_roman_numeral(component) ||
                                         (component.size() == 1 && is_capitals(component)));
    if (!is_label && (component.size() > 3 || !consists_of(component, "0123456789"))) return 0;
    ++count;
  }
  return count;
}

}  // namespace

std::optional<HeadingNumber> parse_heading_number(std::string_view line) {
  const std::string_view first_word = take_word(line);
  int keyword_level = get_keyword_level(first_word);
  // Any word in capitals is a keyword before a Roman numeral with a period: "LETTER IV."
  if (std::string_view rest = line; keyword_level == 0 && is_capitals(first_word)) {
    const std::string_view word = take_word(rest);
    if (word.ends_with('.') && is_roman_numeral(word.substr(0, word.size() - 1))) keyword_level = 2;
  }
  std::string_view number = keyword_level > 0 ? take_word(line) : first_word;
  const bool has_terminator = number.ends_with('.') || (keyword_level > 0 && number.ends_with(':'));
  if (has_terminator) number.remove_suffix(1);
  int component_count = count_components(number);
  if (keyword_level > 0 && is_any_of(to_lower(number), {"one", "two", "three", "four", "five",
                                                        "six", "seven", "eight", "nine", "ten"}))
    component_count = 1;
  if (component_count == 0 || (!line.empty() && line[0] >= 'a' && line[0] <= 'z'))
    return std::nullopt;
  const bool is_initial = number.size() == 1 && is_capitals(number) &&
                          std::ranges::any_of(line, [](char byte) { return byte >= 'a'; });
  const bool has_word = !line.empty() && is_capitals(line.substr(0, 1)) && line.size() > 3;
  return HeadingNumber{
      .level = std::min(9, (keyword_level > 0 ? keyword_level : 2) + component_count - 1),
      .has_keyword = keyword_level > 0,
      .is_punctuated = (has_terminator || component_count > 1) && !is_initial && has_word,
      .title = line};
}

}  // namespace quoth
