// The interface through which every parser emits text, blocks and tables.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "documents/formats/block_writer.h"
#include "documents/formats/table_writer.h"

namespace quoth {

enum class VerticalAlignment : std::uint8_t { baseline, superscript, subscript };

class TextBuilder {
 public:
  // The source location of the next text. A line feed in that text increments `line`.
  std::uint32_t line = 0;
  std::uint32_t page = 0;
  // Identifies unmarked header rows and run-in headings.
  bool is_bold = false;

  // `text` is valid UTF-8. Outside code, each run of white space becomes one space.
  void append_text(std::string_view text);
  // Keeps raised and lowered digits apart from their base: "10^6", not "106".
  void set_alignment(VerticalAlignment alignment);
  // Inserts a space if a digit both precedes and follows this point.
  void separate_digits() { written_alignment_.reset(); }
  void append_blocks(const DocumentFile& source);
  // Keeps the first non-blank title.
  void set_title(std::string_view title);

  // The next text starts a block. A paragraph does not override another pending kind.
  void begin_block(BlockKind kind, int heading_level = 0);
  void end_block();

  void begin_table() { tables_.emplace_back(); }
  void end_table();
  void end_row_group();
  void end_row();
  void begin_cell(const CellProperties& properties);

  DocumentFile finish();

 private:
  // The innermost open cell among the outermost `table_count` tables, or else the document.
  BlockWriter& get_writer(std::size_t table_count);
  BlockWriter& get_writer() { return get_writer(tables_.size()); }
  void append_alignment_marker(BlockWriter& writer, std::string_view text) const;

  BlockWriter document_;
  std::vector<TableWriter> tables_;
  std::string title_;
  std::size_t source_bytes_ = 0;
  std::size_t repeated_bytes_ = 0;
  VerticalAlignment alignment_ = VerticalAlignment::baseline;
  std::optional<VerticalAlignment> written_alignment_ = VerticalAlignment::baseline;
};

}  // namespace quoth
