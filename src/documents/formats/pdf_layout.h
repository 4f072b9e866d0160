// Determines the reading order of a PDF page.
#pragma once

#include "documents/formats/pdf_page.h"

namespace quoth {

// Text columns are read in turn, tables by row, and everything else from top to bottom. Fragments
// on one baseline, such as a heading and its number, become one line.
PdfPage sort_in_reading_order(std::vector<PdfBlock> blocks, float page_width);

}  // namespace quoth
