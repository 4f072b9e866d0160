// Groups the lines of a PDF into paragraphs, and classifies them.
#pragma once

#include <span>

#include "documents/formats/pdf_page.h"
#include "quoth/documents.h"

namespace quoth {

// A bookmark.
struct PdfOutlineItem {
  int page = 0;
  int level = 0;
  std::string title = {};
};

// Consecutive lines of one page. Those of kind table_row are a whole table.
struct PdfParagraph {
  std::span<const PdfLine> lines;
  std::uint32_t page = 0;
  BlockKind kind = BlockKind::paragraph;
  int heading_level = 0;
  bool is_title = false;
};

// The font size of the most text.
float find_body_font_size(std::span<const PdfPage> pages);

// Whether `line` is the next line of the paragraph that has reached `previous`.
bool continues_paragraph(const PdfLine& previous, const PdfLine& line);

std::vector<PdfParagraph> find_paragraphs(std::span<const PdfPage> pages, float body_font_size,
                                          std::span<const PdfOutlineItem> outline);

}  // namespace quoth
