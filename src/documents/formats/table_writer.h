// Renders a table row by row, as "Header: value; Header: value".
#pragma once

#include <string>
#include <vector>

#include "documents/formats/block_writer.h"

namespace quoth {

struct CellProperties {
  bool is_header = false;
  int column_span = 1;
  int row_span = 1;
  // DOCX marks each continuation of a vertical merge, where HTML gives `row_span` once.
  bool is_merged_with_above = false;
};

class TableWriter {
 public:
  void begin_cell(const CellProperties& properties);
  // Null between rows.
  BlockWriter* get_open_cell() { return cells_.empty() ? nullptr : &cells_.back().writer; }
  [[nodiscard]] bool is_row_full() const { return cells_.size() >= kMaxColumns; }

  // Writes the buffered cells. Returns the byte count of repeated headers and merged cells.
  std::size_t write_row(BlockWriter& output);
  // A row span ends with its row group.
  void end_row_group() { cells_above_.clear(); }

 private:
  static constexpr int kMaxColumns = 1000;

  struct Cell {
    int column = 0;
    CellProperties properties;
    BlockWriter writer = {};

    [[nodiscard]] const std::string& get_text() const { return writer.get_content().text; }
  };
  struct CellAbove {
    int column = 0;
    CellProperties properties;
    std::string text;
  };

  void repeat_cell(const CellAbove& above);
  void repeat_spanning_cells(bool is_row_end);
  [[nodiscard]] bool is_header_row() const;
  [[nodiscard]] bool is_layout_row() const;
  [[nodiscard]] std::string_view get_header(int column) const;
  void update_headers();
  void write_cells(BlockWriter& output, bool is_header);
  void write_layout_cells(BlockWriter& output);

  std::vector<Cell> cells_;
  std::vector<CellAbove> cells_above_;
  // By column.
  std::vector<std::string> headers_;
  std::size_t above_index_ = 0;
  std::size_t repeated_bytes_ = 0;
  int next_column_ = 0;
  bool has_body_rows_ = false;
  bool was_header_row_ = false;
};

}  // namespace quoth
