#include "documents/formats/block_writer.h"

#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "text/segments.h"
#include "text/utf8.h"

namespace quoth {
namespace {

// A paragraph up to this size that is not a sentence introduces the next block.
constexpr std::size_t kMaxLeadInBytes = 100;

}  // namespace

bool BlockWriter::is_in_code() const {
  return (is_block_pending_ ? pending_block_ : content_.blocks.back()).kind == BlockKind::code;
}

char BlockWriter::get_adjacent_byte() const {
  return is_block_pending_ || !pending_space_.empty() ? '\0' : content_.text.back();
}

void BlockWriter::append_text(std::string_view text, bool is_bold) {
  const bool is_code = is_in_code();
  for (std::size_t offset = 0; offset < text.size();) {
    const auto [value, bytes] = decode_code_point(text, offset);
    const std::string_view character = text.substr(offset, bytes);
    offset += bytes;
    if (value == '\n' && line > 0) ++line;
    if (value <= ' ' || (value >= 0x80 && is_space(value))) {
      if (!is_code) pending_space_.clear();
      pending_space_ += is_code && (value == '\n' || value == '\t') ? character[0] : ' ';
    } else if (value != U'\u00AD' && value != U'\uFEFF') {
      const bool is_ligature = value >= U'ﬀ' && value <= U'ﬆ';
      append_character(is_ligature ? compose(character, Composition::nfkc) : character);
      if (!is_bold && (bytes > 1 || std::isalnum(static_cast<int>(value)) != 0))
        has_regular_text_ = block_has_regular_text_ = true;
    }
  }
  check_document_size(content_.text.size(), "its text");
}

void BlockWriter::append_character(std::string_view character) {
  std::string& text = content_.text;
  if (is_block_pending_ || !pending_space_.empty()) {
    const std::size_t separator_offset = text.size();
    if (is_block_pending_) {
      open_block();
    } else {
      text += pending_space_;
    }
    pending_space_.clear();
    if (implied_location_.line > 0)
      implied_location_.line +=
          std::ranges::count(std::string_view(text).substr(separator_offset), '\n');
  }
  if (content_.landmarks.empty() || implied_location_.line != line ||
      implied_location_.page != page) {
    implied_location_ = {static_cast<std::uint32_t>(text.size()), line, page};
    content_.landmarks.push_back(implied_location_);
  }
  text += character;
  content_.blocks.back().end = static_cast<std::uint32_t>(text.size());
}

// A blank line separates unrelated blocks, so that the text alone still shows the structure.
void BlockWriter::open_block() {
  std::string& text = content_.text;
  if (!content_.blocks.empty()) {
    Block& last = content_.blocks.back();
    const std::string_view last_text = std::string_view(text).substr(last.begin);
    const bool is_label = last.kind == BlockKind::paragraph &&
                          last_text.size() <= kMaxLeadInBytes && !ends_like_sentence(last_text);
    if (is_label && !block_has_regular_text_) last.kind = BlockKind::caption;
    const bool is_lead_in = is_label || last.kind == BlockKind::heading ||
                            last.kind == BlockKind::caption || last_text.ends_with(':');
    const BlockKind next = pending_block_.kind;
    const bool is_attached =
        next == BlockKind::heading
            ? last.kind == BlockKind::heading
            : is_lead_in || next == BlockKind::list_item || next == BlockKind::table_row;
    terminate_block();
    text += is_attached ? "\n" : "\n\n";
  }
  pending_block_.begin = static_cast<std::uint32_t>(text.size());
  content_.blocks.push_back(std::exchange(pending_block_, {}));
  is_block_pending_ = block_has_regular_text_ = false;
}

// Readers ignore white space, so a block with no final punctuation would run into the next.
void BlockWriter::terminate_block() {
  Block& last = content_.blocks.back();
  std::string& text = content_.text;
  if (last.kind == BlockKind::code || ends_like_sentence(text) ||
      std::string_view(":;,").contains(text.back()))
    return;
  text += '.';
  ++last.end;
}

void BlockWriter::append_blocks(const DocumentFile& source, bool is_inline) {
  auto landmark = source.landmarks.begin();
  std::uint32_t offset = 0;
  for (const Block& block : source.blocks) {
    if (!is_inline) begin_block(block.kind, block.heading_level);
    if (offset > 0) append_text(std::string_view(source.text).substr(offset, block.begin - offset));
    for (offset = block.begin; offset < block.end;) {
      for (; landmark != source.landmarks.end() && landmark->byte <= offset; ++landmark)
        std::tie(line, page) = std::pair(landmark->line, landmark->page);
      const std::uint32_t end =
          landmark == source.landmarks.end() ? block.end : std::min(block.end, landmark->byte);
      append_text(std::string_view(source.text).substr(offset, end - offset));
      offset = end;
    }
  }
}

void BlockWriter::begin_block(BlockKind kind, int heading_level) {
  is_block_pending_ = true;
  if (kind == BlockKind::paragraph) return;
  pending_block_ = {.kind = kind, .heading_level = static_cast<std::uint8_t>(heading_level)};
}

void BlockWriter::end_block() {
  is_block_pending_ = true;
  pending_block_ = {};
}

DocumentFile BlockWriter::finish() {
  if (content_.blocks.empty()) {
    content_.landmarks.emplace_back();
  } else {
    terminate_block();
  }
  return std::move(content_);
}

}  // namespace quoth
