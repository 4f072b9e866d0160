#include "documents/formats/pdf_reflow.h"

#include <algorithm>
#include <cmath>

#include "documents/formats/pdf_boilerplate.h"
#include "documents/formats/pdf_hyphenation.h"
#include "documents/formats/pdf_tables.h"
#include "documents/formats/pdf_words.h"
#include "text/segments.h"

namespace quoth {
namespace {

// The labels of a figure can be many short paragraphs.
constexpr std::size_t kMaxInterruptingParagraphs = 80;

bool is_running_text(const PdfParagraph& paragraph) {
  return (paragraph.kind == BlockKind::paragraph || paragraph.kind == BlockKind::list_item) &&
         !paragraph.is_title;
}

// The index of the paragraph that continues paragraphs[index], if there is one.
std::optional<std::size_t> find_continuation(std::span<const PdfParagraph> paragraphs,
                                             std::size_t index) {
  const PdfParagraph& first = paragraphs[index];
  const PdfLine& last_line = first.lines.back();
  if (!is_running_text(first) || ends_like_sentence(last_line.text)) return std::nullopt;
  bool has_caption = false;
  bool has_only_notes = true;
  const std::size_t end = std::min(paragraphs.size(), index + 2 + kMaxInterruptingParagraphs);
  for (std::size_t next = index + 1; next < end; ++next) {
    const PdfParagraph& candidate = paragraphs[next];
    const PdfLine& line = candidate.lines[0];
    if (candidate.kind == BlockKind::heading || candidate.page > first.page + 2) break;
    const bool is_same_font =
        std::abs(line.font_size - last_line.font_size) < 0.07F * line.font_size;
    if (is_running_text(candidate) && is_same_font) {
      const bool is_interrupted =
          candidate.page != first.page || line.box.bottom < last_line.box.top;
      const bool is_plausible = has_only_notes ? is_interrupted || has_caption
                                               : has_caption && starts_in_lower_case(line.text);
      if (is_plausible && continues_paragraph(last_line, line)) return next;
      // Anything shorter may be a label in a figure.
      if (candidate.lines.size() > 1 || ends_like_sentence(line.text)) break;
    }
    has_caption = has_caption || candidate.kind == BlockKind::caption;
    has_only_notes = has_only_notes && !is_running_text(candidate);
  }
  return std::nullopt;
}

class ParagraphWriter {
 public:
  ParagraphWriter(std::span<const PdfPage> pages, TextBuilder& output)
      : dehyphenator_(pages), output_(output) {}

  // `next_line` follows in the same block, unless it is empty.
  void write_lines(const PdfParagraph& paragraph, std::string_view next_line) {
    output_.page = paragraph.page;
    std::string text;
    for (std::size_t i = 0; i < paragraph.lines.size(); ++i) {
      text += dehyphenator_.format_line(paragraph.lines[i].text, i + 1 < paragraph.lines.size()
                                                                     ? paragraph.lines[i + 1].text
                                                                     : next_line);
    }
    output_.append_text(text);
    if (paragraph.is_title) output_.set_title(text);
  }

  void write_table(const PdfParagraph& table) {
    output_.page = table.page;
    output_.begin_table();
    bool is_header = table.lines[0].starts_table && has_header_row(table.lines);
    for (const PdfLine& row : table.lines) {
      for (const std::string& cell : row.cells) {
        output_.begin_cell({.is_header = is_header});
        for (std::string_view rest = cell; !rest.empty();) {
          std::string_view line = take_line(rest);
          if (line.ends_with('\n')) line.remove_suffix(1);
          output_.append_text(dehyphenator_.format_line(line, rest));
        }
      }
      output_.end_row();
      is_header = false;
    }
    output_.end_table();
  }

 private:
  Dehyphenator dehyphenator_;
  TextBuilder& output_;
};

}  // namespace

void reflow_pages(std::vector<PdfPage> pages, std::span<const PdfOutlineItem> outline,
                  TextBuilder& output) {
  const float body_font_size = find_body_font_size(pages);
  remove_boilerplate(pages, body_font_size);
  const std::vector<PdfParagraph> paragraphs = find_paragraphs(pages, body_font_size, outline);
  ParagraphWriter writer(pages, output);
  std::vector<bool> is_written(paragraphs.size());
  for (std::size_t first = 0; first < paragraphs.size(); ++first) {
    if (is_written[first]) continue;
    if (paragraphs[first].kind == BlockKind::table_row) {
      writer.write_table(paragraphs[first]);
      continue;
    }
    output.begin_block(paragraphs[first].kind, paragraphs[first].heading_level);
    for (std::optional<std::size_t> index = first; index;) {
      std::optional<std::size_t> next = find_continuation(paragraphs, *index);
      if (next && is_written[*next]) next.reset();
      writer.write_lines(paragraphs[*index],
                         next ? std::string_view(paragraphs[*next].lines[0].text) : "");
      is_written[*index] = true;
      index = next;
    }
    output.end_block();
  }
}

}  // namespace quoth
