// Writes the lines of a PDF as blocks.
#pragma once

#include "documents/formats/pdf_paragraphs.h"
#include "documents/formats/text_builder.h"

namespace quoth {

// A paragraph that continues in another column or page precedes the footnotes, figures and tables
// that interrupt it.
void reflow_pages(std::vector<PdfPage> pages, std::span<const PdfOutlineItem> outline,
                  TextBuilder& output);

}  // namespace quoth
