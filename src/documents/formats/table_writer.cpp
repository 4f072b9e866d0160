#include "documents/formats/table_writer.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace quoth {
namespace {

constexpr std::size_t kMaxHeaderBytes = 100;
constexpr std::size_t kMaxRepeatedCellBytes = 200;
// A larger cell with several blocks is page layout, not data.
constexpr std::size_t kMaxDataCellBytes = 1000;

}  // namespace

void TableWriter::repeat_cell(const CellAbove& above) {
  Cell& cell = cells_.emplace_back(above.column, above.properties);
  cell.properties.row_span = std::max(1, above.properties.row_span - 1);
  cell.properties.is_merged_with_above = true;
  cell.writer.append_text(above.text);
  next_column_ = above.column + above.properties.column_span;
  // An empty cell also costs time.
  repeated_bytes_ += above.text.size() + 2;
}

void TableWriter::repeat_spanning_cells(bool is_row_end) {
  for (; above_index_ < cells_above_.size(); ++above_index_) {
    const CellAbove& above = cells_above_[above_index_];
    if (above.column < next_column_) continue;
    if (!is_row_end && (above.column > next_column_ || above.properties.row_span == 1)) break;
    if (above.properties.row_span > 1) repeat_cell(above);
  }
}

void TableWriter::begin_cell(const CellProperties& properties) {
  repeat_spanning_cells(false);
  if (properties.is_merged_with_above && above_index_ < cells_above_.size() &&
      cells_above_[above_index_].column == next_column_) {
    repeat_cell(cells_above_[above_index_]);
    cells_.back().writer.append_text(" ");
    return;
  }
  Cell& cell = cells_.emplace_back(next_column_, properties);
  cell.properties.column_span = std::clamp(properties.column_span, 1, kMaxColumns);
  cell.properties.row_span = std::max(properties.row_span, 1);
  next_column_ += cell.properties.column_span;
}

bool TableWriter::is_header_row() const {
  // A single cell in the first column is a title.
  if (cells_.back().column == 0 || (has_body_rows_ && headers_.empty())) return false;
  // A cross-tabulation leaves only its top left cell empty.
  const bool has_empty_corner =
      cells_.size() >= 2 && cells_[0].column == 1 && std::ssize(cells_) == next_column_ - 1;
  return std::ranges::all_of(cells_, [&](const Cell& cell) {
    const bool is_implied = headers_.empty() && (has_empty_corner || cell.writer.is_all_bold());
    return cell.get_text().size() <= kMaxHeaderBytes && (cell.properties.is_header || is_implied);
  });
}

bool TableWriter::is_layout_row() const {
  return std::ranges::any_of(cells_, [](const Cell& cell) {
    const std::vector<Block>& blocks = cell.writer.get_content().blocks;
    return blocks.size() > 1 && (cell.get_text().size() > kMaxDataCellBytes ||
                                 std::ranges::contains(blocks, BlockKind::heading, &Block::kind) ||
                                 std::ranges::contains(blocks, BlockKind::table_row, &Block::kind));
  });
}

std::string_view TableWriter::get_header(int column) const {
  return column < std::ssize(headers_) ? std::string_view(headers_[column]) : std::string_view();
}

// Consecutive header rows combine: "Price" above "2024" gives "Price 2024".
void TableWriter::update_headers() {
  if (!was_header_row_) headers_.clear();
  headers_.resize(std::max<std::size_t>(headers_.size(), std::min(next_column_, kMaxColumns)));
  for (const Cell& cell : cells_) {
    if (was_header_row_ && cell.properties.is_merged_with_above) continue;
    std::string text = cell.get_text();
    std::ranges::replace(text, '\n', ' ');
    if (text.ends_with(':')) text.pop_back();
    for (std::string& header :
         headers_ | std::views::drop(cell.column) | std::views::take(cell.properties.column_span)) {
      if (header.size() > kMaxHeaderBytes) header.clear();
      header.append(header.empty() ? "" : " ").append(text);
      repeated_bytes_ += text.size();
    }
  }
}

void TableWriter::write_cells(BlockWriter& output, bool is_header) {
  const bool is_title = cells_.size() == 1 && cells_[0].column == 0 &&
                        (cells_[0].properties.column_span > 1 || cells_[0].properties.is_header);
  const auto is_original = [](const Cell& cell) { return !cell.properties.is_merged_with_above; };
  const auto first_original = std::ranges::find_if(cells_, is_original);
  if (first_original == cells_.end()) return;
  const Landmark row_location = first_original->writer.get_content().landmarks.front();
  std::tie(output.line, output.page) = std::pair(row_location.line, row_location.page);
  output.begin_block(BlockKind::table_row);
  std::size_t value_count = 0;
  const auto write_value = [&](const Cell& cell, std::string_view header) {
    // With no header row, the first cell labels the others.
    const bool is_after_label = value_count == 1 && headers_.empty();
    if (value_count++ > 0) {
      if (output.get_adjacent_byte() != ':') output.append_text(is_after_label ? ":" : ";");
      output.append_text(" ");
    }
    if (!header.empty()) {
      output.append_text(header);
      output.append_text(": ");
      repeated_bytes_ += header.size();
    }
    if (is_original(cell)) {
      output.append_blocks(cell.writer.get_content(), true);
    } else {
      output.append_text(cell.get_text());
    }
  };
  for (const Cell& cell : cells_) {
    write_value(cell, is_header || is_title ? "" : get_header(cell.column));
    if (is_header || is_title || cell.get_text().size() > kMaxRepeatedCellBytes) continue;
    const int end = std::min<int>(cell.column + cell.properties.column_span, std::ssize(headers_));
    for (int column = cell.column + 1; column < end; ++column) {
      if (get_header(column).empty() || get_header(column) == get_header(column - 1)) continue;
      write_value(cell, get_header(column));
      repeated_bytes_ += cell.get_text().size();
    }
  }
}

void TableWriter::write_layout_cells(BlockWriter& output) {
  for (const Cell& cell : cells_) {
    output.end_block();
    if (const std::string_view header = get_header(cell.column); !header.empty()) {
      output.append_text(header);
      output.append_text(":");
      repeated_bytes_ += header.size();
    }
    output.append_blocks(cell.writer.get_content(), false);
  }
}

std::size_t TableWriter::write_row(BlockWriter& output) {
  if (cells_.empty()) return 0;
  repeat_spanning_cells(true);
  cells_above_.clear();
  for (const Cell& cell : cells_) {
    std::string text = cell.get_text().size() <= kMaxRepeatedCellBytes ? cell.get_text() : "";
    std::ranges::replace(text, '\n', ' ');
    cells_above_.emplace_back(cell.column, cell.properties, std::move(text));
  }
  std::erase_if(cells_, [](const Cell& cell) { return cell.get_text().empty(); });
  if (!cells_.empty()) {
    const bool is_header = is_header_row();
    if (is_header) update_headers();
    if (!is_header && is_layout_row()) {
      write_layout_cells(output);
    } else {
      write_cells(output, is_header);
    }
    output.end_block();
    has_body_rows_ = has_body_rows_ || (!is_header && cells_.size() > 1);
    was_header_row_ = is_header;
  }
  cells_.clear();
  above_index_ = 0;
  next_column_ = 0;
  return std::exchange(repeated_bytes_, 0);
}

}  // namespace quoth
