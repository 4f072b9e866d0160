// The positioned text of a PDF page.
#pragma once

#include <string>
#include <vector>

namespace quoth {

// In points, from the top left.
struct Box {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;

  [[nodiscard]] float get_width() const { return right - left; }
  [[nodiscard]] float get_height() const { return bottom - top; }
};

struct PdfWord {
  Box box;
  std::string text;
};

struct PdfLine {
  Box box;
  // Of the block that contains it.
  Box block_box;
  // The median height of its words, which is proportional to the font size.
  float font_size = 0;
  std::string text = {};
  // Released once the page is in reading order.
  std::vector<PdfWord> words = {};
  // Non-empty for a table row. A line feed marks where a cell wraps.
  std::vector<std::string> cells = {};
  bool starts_table = false;
};

struct PdfBlock {
  Box box;
  std::vector<PdfLine> lines;
};

// In reading order.
using PdfPage = std::vector<PdfLine>;

}  // namespace quoth
