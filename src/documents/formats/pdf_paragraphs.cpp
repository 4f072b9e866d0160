#include "documents/formats/pdf_paragraphs.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "documents/formats/markup.h"
#include "documents/formats/pdf_hyphenation.h"
#include "documents/formats/pdf_words.h"
#include "text/heading_numbers.h"
#include "text/segments.h"
#include "text/utf8.h"

namespace quoth {
namespace {

// As multiples of the body's font size.
constexpr float kMinHeadingSize = 1.08F;
constexpr float kMaxFootnoteSize = 0.92F;
constexpr std::size_t kMaxHeadingLines = 3;
constexpr std::size_t kMaxHeadingBytes = 150;
constexpr std::size_t kMaxNumberedHeadingWords = 10;
constexpr int kMaxHeadingLevel = 9;

bool is_bulleted(std::string_view text) {
  return is_decoration(text) || text.starts_with("- ") || text.starts_with("– ");
}

// "Table 3:" or "Fig. 2."
bool starts_caption(std::string_view text) {
  const std::size_t space = text.find(' ');
  if (space == std::string_view::npos ||
      !is_any_of(text.substr(0, space), {"Table", "TABLE", "Figure", "FIGURE", "Fig.", "Exhibit"}))
    return false;
  const std::string_view number = text.substr(space + 1, text.find(' ', space + 1) - space - 1);
  return number.size() >= 2 && number.size() <= 6 && (number.back() == ':' || number.back() == '.');
}

// Ignores case, spacing, punctuation and numbering.
std::string get_outline_key(std::string_view text) {
  const std::optional<HeadingNumber> number = parse_heading_number(text);
  std::string key = to_lower(number && !number->title.empty() ? number->title : text);
  std::erase_if(key, [](unsigned char byte) { return byte < 0x80 && std::isalnum(byte) == 0; });
  return key;
}

bool is_worded(std::string_view text) {
  const std::size_t letter_count = std::ranges::count_if(
      text, [](unsigned char byte) { return std::isalpha(byte) != 0 || byte >= 0x80; });
  return letter_count >= 3 && 2 * letter_count > text.size() && !text.contains('=') &&
         !(text[0] >= 'a' && text[0] <= 'z');
}

bool is_title_like(std::string_view text) {
  return is_worded(text) && (!std::string_view(".,;").contains(text.back()) ||
                             parse_heading_number(text).value_or(HeadingNumber{}).is_punctuated);
}

class ParagraphFinder {
 public:
  ParagraphFinder(float body_font_size, std::span<const PdfOutlineItem> outline)
      : body_font_size_(body_font_size) {
    for (const PdfOutlineItem& item : outline)
      outline_levels_.emplace(std::pair(item.page, get_outline_key(item.title)), item.level);
  }

  void add_page(std::span<const PdfLine> lines, std::uint32_t page) {
    const std::size_t first_index = paragraphs_.size();
    for (std::size_t begin = 0, end = 0; begin < lines.size(); begin = end) {
      end = begin + 1;
      const bool is_marked = is_marked_heading(lines, begin, page);
      while (end < lines.size() && is_same_paragraph(lines[end - 1], lines[end]) &&
             (!is_marked || is_large(lines[end])) &&
             (is_large(lines[end]) || !is_marked_heading(lines, end, page)))
        ++end;
      PdfParagraph& paragraph = paragraphs_.emplace_back(lines.subspan(begin, end - begin), page);
      classify(paragraph, is_marked, end == lines.size());
    }
    // Small text is a footnote only at the bottom of a column.
    bool is_at_bottom = true;
    for (std::size_t i = paragraphs_.size(); i-- > first_index;) {
      PdfParagraph& paragraph = paragraphs_[i];
      if (i + 1 < paragraphs_.size() &&
          paragraphs_[i + 1].lines[0].box.bottom < paragraph.lines.back().box.top)
        is_at_bottom = true;
      is_at_bottom = is_at_bottom && is_small(paragraph.lines[0]);
      if (is_at_bottom && paragraph.kind == BlockKind::paragraph)
        paragraph.kind = BlockKind::footnote;
    }
  }

  std::vector<PdfParagraph> finish() {
    mark_title();
    assign_heading_levels();
    return std::move(paragraphs_);
  }

 private:
  [[nodiscard]] bool is_large(const PdfLine& line) const {
    return line.font_size >= kMinHeadingSize * body_font_size_;
  }
  [[nodiscard]] bool is_small(const PdfLine& line) const {
    return line.font_size <= kMaxFootnoteSize * body_font_size_;
  }

  // 0 if no bookmark to `page` has this text.
  [[nodiscard]] int get_outline_level(std::string_view text, std::uint32_t page) const {
    if (outline_levels_.empty() || text.size() > kMaxHeadingBytes) return 0;
    const auto level = outline_levels_.find({static_cast<int>(page), get_outline_key(text)});
    return level != outline_levels_.end() ? level->second : 0;
  }

  // Whether its number or a bookmark makes lines[index] a heading, whatever its size.
  [[nodiscard]] bool is_marked_heading(std::span<const PdfLine> lines, std::size_t index,
                                       std::uint32_t page) const {
    const PdfLine& line = lines[index];
    const float gap = index > 0 ? line.box.top - lines[index - 1].box.bottom : -INFINITY;
    if (!line.cells.empty() || (gap > -line.font_size && gap < 0.6F * line.font_size) ||
        is_small(line) || !is_worded(line.text) ||
        std::string_view(".,;:-").contains(line.text.back()))
      return false;
    if (get_outline_level(line.text, page) > 0) return true;
    if (index + 1 == lines.size() || starts_in_lower_case(lines[index + 1].text)) return false;
    const std::optional<HeadingNumber> number = parse_heading_number(line.text);
    // A numbered list has the same form, but its items are adjacent.
    const auto is_sibling = [&](std::size_t other) {
      const auto other_number =
          other < lines.size() ? parse_heading_number(lines[other].text) : std::nullopt;
      return other_number && other_number->is_punctuated && other_number->level == number->level;
    };
    return number && (number->has_keyword || number->is_punctuated) &&
           count_words(line.text) <= kMaxNumberedHeadingWords && !number->title.contains(". ") &&
           !is_sibling(index - 1) && !is_sibling(index + 1);
  }

  [[nodiscard]] bool is_same_paragraph(const PdfLine& previous, const PdfLine& line) const {
    if (!previous.cells.empty() || !line.cells.empty())
      return !previous.cells.empty() && !line.cells.empty() && !line.starts_table;
    const float size = previous.font_size;
    const float gap = line.box.top - previous.box.bottom;
    const bool is_resized = std::abs(line.font_size - size) > 0.06F * size;
    // The next column is joined later, past any footnotes and figures.
    if (line.box.bottom < previous.box.top) return false;
    if (starts_caption(line.text) && gap > size / 2) return false;
    if (is_resized && gap > size / 2 && is_small(previous) != is_small(line)) return false;
    if (is_resized && (is_large(previous) || is_large(line)) &&
        (gap > size / 2 || !starts_in_lower_case(line.text)))
      return false;
    if (is_large(previous) && is_large(line) && gap < size / 2 && !is_bulleted(line.text) &&
        !ends_like_sentence(previous.text))
      return true;
    if (is_large(previous) && gap > size) return false;
    return continues_paragraph(previous, line);
  }

  void classify(PdfParagraph& paragraph, bool is_marked, bool ends_page) const {
    const PdfLine& first = paragraph.lines[0];
    std::string text;
    if (paragraph.lines.size() <= kMaxHeadingLines) {
      for (const PdfLine& line : paragraph.lines)
        text.append(text.empty() ? "" : " ").append(line.text);
    }
    const bool is_short = !text.empty() && text.size() <= kMaxHeadingBytes;
    if (!first.cells.empty()) {
      paragraph.kind = BlockKind::table_row;
    } else if (starts_caption(first.text)) {
      paragraph.kind = BlockKind::caption;
    } else if (is_bulleted(first.text)) {
      paragraph.kind = BlockKind::list_item;
    } else if (is_short && (is_marked || (is_large(first) && !ends_page && is_title_like(text)))) {
      paragraph.kind = BlockKind::heading;
      paragraph.heading_level = get_outline_level(text, paragraph.page);
    }
  }

  // The title is the largest heading of the first page, unless another heading has its size.
  void mark_title() {
    const auto get_size = [](const PdfParagraph& paragraph) {
      return paragraph.kind == BlockKind::heading ? paragraph.lines[0].font_size : 0;
    };
    const auto first_page_end = std::ranges::upper_bound(paragraphs_, 1U, {}, &PdfParagraph::page);
    const auto title = std::ranges::max_element(paragraphs_.begin(), first_page_end, {}, get_size);
    if (title == first_page_end || title->kind != BlockKind::heading || !is_large(title->lines[0]))
      return;
    const auto has_title_size = [&](const PdfParagraph& paragraph) {
      return std::abs(get_size(paragraph) - get_size(*title)) < 0.02F * get_size(*title);
    };
    if (std::ranges::count_if(paragraphs_, has_title_size) > 1) return;
    *title = {title->lines, title->page, BlockKind::paragraph, 0, true};
  }

  // Headings rank by font size, and then by the depth of their number. One that has no bookmark
  // takes the level of a bookmarked heading of the same rank, or else goes below those above it.
  void assign_heading_levels() {
    const auto get_rank = [](const PdfParagraph& heading) {
      const std::optional<HeadingNumber> number = parse_heading_number(heading.lines[0].text);
      return std::pair(-std::lround(2 * heading.lines[0].font_size), number ? number->level : 2);
    };
    std::map<std::pair<long, int>, int> levels;
    for (const PdfParagraph& paragraph : paragraphs_) {
      if (paragraph.kind != BlockKind::heading) continue;
      int& level = levels[get_rank(paragraph)];
      if (level == 0) level = paragraph.heading_level;
    }
    int previous_level = 0;
    for (auto& [rank, level] : levels) {
      if (level == 0) level = previous_level + 1;
      previous_level = level;
    }
    for (PdfParagraph& paragraph : paragraphs_) {
      if (paragraph.kind != BlockKind::heading) continue;
      if (paragraph.heading_level == 0) paragraph.heading_level = levels[get_rank(paragraph)];
      paragraph.heading_level = std::min(paragraph.heading_level, kMaxHeadingLevel);
    }
  }

  float body_font_size_;
  std::map<std::pair<int, std::string>, int> outline_levels_;
  std::vector<PdfParagraph> paragraphs_;
};

}  // namespace

float find_body_font_size(std::span<const PdfPage> pages) {
  std::map<long, std::size_t> byte_counts{{0, 0}};
  for (const PdfPage& page : pages) {
    for (const PdfLine& line : page) {
      // Tables are often set smaller than the body.
      byte_counts[std::lround(10 * line.font_size)] += line.cells.empty() ? line.text.size() : 1;
    }
  }
  const auto mode =
      std::ranges::max_element(byte_counts, {}, [](const auto& entry) { return entry.second; });
  return static_cast<float>(mode->first) / 10;
}

bool continues_paragraph(const PdfLine& previous, const PdfLine& line) {
  const float height = previous.box.get_height();
  if (is_bulleted(line.text)) return false;
  const bool ends_sentence = ends_like_sentence(previous.text);
  if (ends_with_hyphen(previous.text) ||
      (!ends_sentence && !previous.text.ends_with(':') && starts_in_lower_case(line.text)))
    return true;
  // Every line of a paragraph but the last is too full for the next word.
  const float first_word_width =
      line.box.get_width() *
      static_cast<float>(std::min(line.text.find(' '), line.text.size()) + 2) /
      static_cast<float>(line.text.size());
  const bool is_full = previous.box.right + first_word_width > previous.block_box.right &&
                       previous.block_box.get_height() > 1.5F * height;
  const bool starts_column = line.box.top < previous.box.top;
  const bool is_near = starts_column ? !ends_sentence
                                     : line.box.top - previous.box.bottom < 0.7F * height ||
                                           line.block_box.top == previous.block_box.top;
  const bool is_indented = ends_sentence && line.box.left > previous.box.left + (height / 2);
  return is_full && is_near && !is_indented &&
         std::abs(line.box.get_height() - height) < height / 2;
}

std::vector<PdfParagraph> find_paragraphs(std::span<const PdfPage> pages, float body_font_size,
                                          std::span<const PdfOutlineItem> outline) {
  ParagraphFinder finder(body_font_size, outline);
  for (std::uint32_t index = 0; index < pages.size(); ++index)
    finder.add_page(pages[index], index + 1);
  return finder.finish();
}

}  // namespace quoth
