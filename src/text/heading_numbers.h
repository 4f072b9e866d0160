// Recognizes section numbers, for formats that do not mark their headings.
#pragma once

#include <optional>
#include <string_view>

namespace quoth {

struct HeadingNumber {
  // 1 for "Part I", 2 for "Chapter 3" and "3.", 3 for "Section 2" and "3.1", and so on.
  int level = 0;
  // Starts with a word such as "Chapter".
  bool has_keyword = false;
  // "3." or "3.1" rather than "3", and not an initial such as "J.".
  bool is_punctuated = false;
  // The text after the number. It does not start in lower case.
  std::string_view title = {};
};

std::optional<HeadingNumber> parse_heading_number(std::string_view line);

}  // namespace quoth
