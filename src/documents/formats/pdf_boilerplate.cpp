#include "documents/formats/pdf_boilerplate.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "documents/formats/pdf_words.h"
#include "text/segments.h"

namespace quoth {
namespace {

// The part of a running header that is constant from page to page.
std::string remove_digits(std::string text) {
  std::erase_if(text, [](unsigned char byte) { return std::isdigit(byte) != 0 || byte == ' '; });
  return text;
}

// The highest and lowest lines, if they are isolated.
std::vector<PdfLine*> find_margin_lines(PdfPage& lines, float body_font_size) {
  std::vector<PdfLine*> found;
  if (lines.size() < 3) return found;
  std::vector<float> tops(lines.size());
  std::ranges::transform(lines, tops.begin(), [](const PdfLine& line) { return line.box.top; });
  std::ranges::sort(tops);
  for (PdfLine& line : lines) {
    // A page number may have a footer of two lines below it.
    const std::size_t footer_size = lines.size() > 20 && parse_integer(line.text) ? 2 : 0;
    const bool is_outermost =
        line.box.top == tops.front() || line.box.top >= tops[tops.size() - 1 - footer_size];
    const float radius = 1.5F * line.box.get_height();
    const bool is_isolated = std::ranges::upper_bound(tops, line.box.top + radius) -
                                 std::ranges::lower_bound(tops, line.box.top - radius) ==
                             1;
    if (is_outermost && is_isolated && !ends_like_sentence(line.text) && line.cells.empty() &&
        line.font_size < 1.3F * body_font_size)
      found.push_back(&line);
  }
  return found;
}

// The number at either end of `line`, minus `page_index`.
std::optional<int> get_page_number_offset(const PdfLine& line, std::size_t page_index) {
  const std::string_view text = line.text;
  std::optional<int> number = parse_integer(text.substr(text.rfind(' ') + 1));
  if (!number) number = parse_integer(text.substr(0, text.find(' ')));
  return number.transform([&](int value) { return value - static_cast<int>(page_index); });
}

// A table of contents or an index.
bool has_dot_leader(std::string_view text) {
  const std::size_t dots = text.rfind(". . . . ");
  return dots != std::string::npos &&
         text.find_first_not_of(". ,0123456789", dots) == std::string::npos;
}

}  // namespace

void remove_boilerplate(std::span<PdfPage> pages, float body_font_size) {
  std::vector<std::vector<PdfLine*>> margin_lines;
  std::map<std::string, std::size_t> text_counts;
  // By offset and vertical position.
  std::map<std::pair<int, long>, std::size_t> page_number_counts;
  for (std::size_t index = 0; index < pages.size(); ++index) {
    for (const PdfLine* line :
         margin_lines.emplace_back(find_margin_lines(pages[index], body_font_size))) {
      ++text_counts[remove_digits(line->text)];
      if (const auto offset = get_page_number_offset(*line, index))
        ++page_number_counts[{*offset, std::lround(line->box.top)}];
    }
  }
  const std::size_t min_count = std::clamp<std::size_t>(pages.size(), 2, 3);
  for (std::size_t index = 0; index < pages.size(); ++index) {
    for (PdfLine* line : margin_lines[index]) {
      const std::string text = remove_digits(line->text);
      // A number that is larger than the page's position may be data.
      if (text.empty() ? get_page_number_offset(*line, index).value_or(2) <= 1
                       : text_counts[text] >= min_count)
        line->text.clear();
    }
    std::erase_if(pages[index], [&](const PdfLine& line) {
      const std::optional<int> offset = get_page_number_offset(line, index);
      const bool has_page_number =
          offset && line.font_size < 1.1F * body_font_size &&
          page_number_counts[{*offset, std::lround(line.box.top)}] >= min_count;
      return line.text.empty() || has_page_number || has_dot_leader(line.text);
    });
  }
}

}  // namespace quoth
