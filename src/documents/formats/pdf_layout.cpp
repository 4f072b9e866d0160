#include "documents/formats/pdf_layout.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "documents/formats/pdf_tables.h"

namespace quoth {
namespace {

using Blocks = std::span<PdfBlock>;

// A page with more blocks is a map or a chart, and column detection would take quadratic time.
constexpr std::size_t kMaxBlockCount = 1000;

class BlockSorter {
 public:
  explicit BlockSorter(float page_width) : min_column_width_(page_width / 5) {}

  // Bands, between gaps that cross all the blocks, are joined for as long as they share a gutter.
  void sort_blocks(Blocks blocks, int depth = 0) {
    std::ranges::sort(blocks, {}, [](const PdfBlock& block) { return block.box.top; });
    const bool may_have_columns = depth < 6 && blocks.size() <= kMaxBlockCount;
    while (!blocks.empty()) {
      std::size_t count = find_band_end(blocks, 0);
      std::optional<float> gutter;
      for (std::size_t end = count; may_have_columns; end = find_band_end(blocks, end)) {
        const std::optional<float> found = find_gutter(blocks.first(end));
        if (found) std::tie(gutter, count) = std::pair(found, end);
        if (end == blocks.size() || (gutter && !found) || (!gutter && is_wide(blocks.first(end))))
          break;
      }
      const Blocks part = blocks.first(count);
      blocks = blocks.subspan(count);
      if (!gutter) {
        add_rows(part);
        continue;
      }
      const auto right = std::ranges::partition(
          part, [x = *gutter](const PdfBlock& block) { return block.box.left < x; });
      end_column();
      sort_blocks({part.begin(), right.begin()}, depth + 1);
      end_column();
      sort_blocks({right.begin(), right.end()}, depth + 1);
      end_column();
    }
  }

  PdfPage finish() {
    end_column();
    return std::move(lines_);
  }

 private:
  void end_column() {
    for (PdfLine& line : merge_table_rows(std::exchange(column_lines_, {})))
      add_line(std::move(line));
  }

  static std::size_t find_band_end(Blocks blocks, std::size_t index) {
    float bottom = blocks[index].box.bottom;
    for (++index; index < blocks.size() && blocks[index].box.top < bottom; ++index)
      bottom = std::max(bottom, blocks[index].box.bottom);
    return index;
  }

  [[nodiscard]] bool is_wide(Blocks blocks) const {
    return std::ranges::any_of(blocks, [&](const PdfBlock& block) {
      return block.box.right - block.box.left > 3 * min_column_width_;
    });
  }

  [[nodiscard]] bool is_running_text(const PdfBlock& block) const {
    return block.lines.size() >= 3 && block.box.right - block.box.left >= min_column_width_;
  }

  // The left edge of a column, with running text on both sides of the gap before it.
  [[nodiscard]] std::optional<float> find_gutter(Blocks blocks) const {
    std::vector<const PdfBlock*> left_to_right;
    std::ptrdiff_t remaining_text_count = 0;
    for (const PdfBlock& block : blocks) {
      left_to_right.push_back(&block);
      remaining_text_count += is_running_text(block) ? 1 : 0;
    }
    std::ranges::sort(left_to_right, {}, [](const PdfBlock* block) { return block->box.left; });
    const std::ptrdiff_t text_count = remaining_text_count;
    float right_edge = left_to_right[0]->box.right;
    for (const PdfBlock* block : left_to_right) {
      if (block->box.left > right_edge && remaining_text_count > 0 &&
          remaining_text_count < text_count)
        return block->box.left;
      right_edge = std::max(right_edge, block->box.right);
      remaining_text_count -= is_running_text(*block) ? 1 : 0;
    }
    return std::nullopt;
  }

  // Blocks whose tops are level are read from left to right.
  void add_rows(Blocks blocks) {
    while (!blocks.empty()) {
      const Box first = blocks[0].lines[0].box;
      const auto below = std::ranges::find_if(blocks.subspan(1), [&](const PdfBlock& block) {
        return block.box.top > first.top + (first.get_height() / 2);
      });
      const Blocks row(blocks.begin(), below);
      std::ranges::sort(row, {}, [](const PdfBlock& block) { return block.box.left; });
      for (PdfBlock& block : row) {
        for (PdfLine& line : block.lines) column_lines_.push_back(std::move(line));
      }
      blocks = blocks.subspan(row.size());
    }
  }

  void add_line(PdfLine line) {
    line.words = std::vector<PdfWord>();
    if (lines_.empty() || !line.cells.empty() || !lines_.back().cells.empty() ||
        line.box.left < lines_.back().box.right ||
        std::abs(line.box.bottom - lines_.back().box.bottom) > line.box.get_height() / 2) {
      return lines_.push_back(std::move(line));
    }
    PdfLine& joined = lines_.back();
    if (line.text.size() > joined.text.size()) joined.font_size = line.font_size;
    joined.text += ' ' + line.text;
    joined.box.right = line.box.right;
    joined.block_box = line.block_box;
  }

  float min_column_width_;
  std::vector<PdfLine> column_lines_;
  PdfPage lines_;
};

}  // namespace

PdfPage sort_in_reading_order(std::vector<PdfBlock> blocks, float page_width) {
  BlockSorter sorter(page_width);
  sorter.sort_blocks(blocks);
  return sorter.finish();
}

}  // namespace quoth
