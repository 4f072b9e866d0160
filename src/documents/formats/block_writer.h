// Accumulates extracted text with its blocks and landmarks.
#pragma once

#include <string_view>

#include "quoth/documents.h"

namespace quoth {

class BlockWriter {
 public:
  // The source location of the next text. A line feed in that text increments `line`.
  std::uint32_t line = 0;
  std::uint32_t page = 0;

  // `text` is valid UTF-8. Outside code, each run of white space becomes one space.
  void append_text(std::string_view text, bool is_bold = false);
  // Copies the blocks of `source`. With `is_inline`, they continue the current block.
  void append_blocks(const DocumentFile& source, bool is_inline);

  // The next text starts a block. A paragraph does not override another pending kind.
  void begin_block(BlockKind kind, int heading_level = 0);
  // The next text starts a paragraph.
  void end_block();
  // Terminates the last block, which must be the end of the document.
  DocumentFile finish();

  [[nodiscard]] const DocumentFile& get_content() const { return content_; }
  // The last byte of the current word, or 0 after white space or a block boundary.
  [[nodiscard]] char get_adjacent_byte() const;
  [[nodiscard]] bool is_all_bold() const { return !has_regular_text_; }

 private:
  [[nodiscard]] bool is_in_code() const;
  void append_character(std::string_view character);
  void open_block();
  void terminate_block();

  DocumentFile content_;
  Block pending_block_;
  bool is_block_pending_ = true;
  std::string pending_space_;
  // The location that the landmarks imply for the end of the text.
  Landmark implied_location_;
  bool has_regular_text_ = false;
  bool block_has_regular_text_ = false;
};

}  // namespace quoth
