// Detects tables, ruled or not, from the alignment of their text.
#pragma once

#include <span>

#include "documents/formats/pdf_page.h"

namespace quoth {

// `lines` are one column of a page, in reading order. A table's lines are replaced by its rows.
std::vector<PdfLine> merge_table_rows(std::vector<PdfLine> lines);

// Whether the first of a table's `rows` names its columns.
bool has_header_row(std::span<const PdfLine> rows);

}  // namespace quoth
