// Removes the text of a PDF that is not content.
#pragma once

#include <span>

#include "documents/formats/pdf_page.h"

namespace quoth {

// Removes page numbers, running headers and footers, and lines with dot leaders.
void remove_boilerplate(std::span<PdfPage> pages, float body_font_size);

}  // namespace quoth
