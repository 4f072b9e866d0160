#include "documents/formats/text_builder.h"

#include <algorithm>
#include <ranges>

#include "base/fail.h"
#include "documents/formats/markup.h"
#include "text/utf8.h"

namespace quoth {
namespace {

// Repeated headers and merged cells may add this much, plus a multiple of the other text.
constexpr std::size_t kMaxRepeatedBytes = std::size_t{24} << 20U;
constexpr std::size_t kMaxRepetitionFactor = 4;

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

// A level-1 heading is the title if `declared_title` only adds a suffix such as a site's name to
// it, or if there is no declared title and it is the first heading and the only one of its level.
std::string_view select_title(const DocumentFile& file, std::string_view declared_title) {
  std::string_view first_heading;
  std::size_t top_heading_count = 0;
  bool has_headings = false;
  for (const Block& block : file.blocks) {
    if (block.kind != BlockKind::heading) continue;
    const bool is_first = !std::exchange(has_headings, true);
    if (block.heading_level != 1) continue;
    std::string_view text =
        std::string_view(file.text).substr(block.begin, block.end - block.begin);
    if (text.ends_with('.')) text.remove_suffix(1);
    if (4 * text.size() >= declared_title.size() && declared_title.starts_with(text)) return text;
    if (is_first) first_heading = text;
    ++top_heading_count;
  }
  return declared_title.empty() && top_heading_count == 1 ? first_heading : declared_title;
}

}  // namespace

BlockWriter& TextBuilder::get_writer(std::size_t table_count) {
  for (TableWriter& table : tables_ | std::views::take(table_count) | std::views::reverse) {
    if (BlockWriter* cell = table.get_open_cell()) return *cell;
  }
  return document_;
}

void TextBuilder::append_alignment_marker(BlockWriter& writer, std::string_view text) const {
  const char previous = writer.get_adjacent_byte();
  if (previous == '\0') return;
  if (alignment_ == VerticalAlignment::superscript) {
    const bool is_ordinal = is_any_of(trim(text), {"st", "nd", "rd", "th", "e", "er", "o", "a"});
    const bool is_signed = text[0] == '-' || text[0] == '+' || text.starts_with("−");
    const bool is_letter = std::isalpha(static_cast<unsigned char>(text[0])) != 0;
    if (is_digit(text[0]) || (is_digit(previous) && (is_signed || (is_letter && !is_ordinal))))
      writer.append_text("^");
  } else if (is_digit(previous) && is_digit(text[0])) {
    writer.append_text(alignment_ == VerticalAlignment::subscript ? "_" : " ");
  }
}

void TextBuilder::append_text(std::string_view text) {
  if (text.empty()) return;
  BlockWriter& writer = get_writer();
  writer.line = line;
  writer.page = page;
  if (alignment_ != written_alignment_) append_alignment_marker(writer, text);
  written_alignment_ = alignment_;
  writer.append_text(text, is_bold);
  line = writer.line;
  source_bytes_ += text.size();
}

void TextBuilder::append_blocks(const DocumentFile& source) {
  get_writer().append_blocks(source, false);
  end_block();
}

void TextBuilder::set_alignment(VerticalAlignment alignment) { alignment_ = alignment; }

void TextBuilder::set_title(std::string_view title) {
  if (title_.empty()) title_ = collapse_spaces(title);
}

void TextBuilder::begin_block(BlockKind kind, int heading_level) {
  get_writer().begin_block(kind, heading_level);
}

void TextBuilder::end_block() { get_writer().end_block(); }

void TextBuilder::end_table() {
  end_row();
  if (!tables_.empty()) tables_.pop_back();
  end_block();
}

void TextBuilder::end_row_group() {
  end_row();
  if (!tables_.empty()) tables_.back().end_row_group();
}

void TextBuilder::end_row() {
  if (tables_.empty()) return end_block();
  repeated_bytes_ += tables_.back().write_row(get_writer(tables_.size() - 1));
  if (repeated_bytes_ > kMaxRepeatedBytes + (kMaxRepetitionFactor * source_bytes_))
    fail("its table headers and merged cells repeat over {} MB of text; split it",
         kMaxRepeatedBytes >> 20U);
}

void TextBuilder::begin_cell(const CellProperties& properties) {
  if (tables_.empty()) return end_block();
  if (tables_.back().is_row_full()) end_row();
  tables_.back().begin_cell(properties);
}

DocumentFile TextBuilder::finish() {
  while (!tables_.empty()) end_table();
  DocumentFile file = document_.finish();
  file.title = select_title(file, title_);
  return file;
}

}  // namespace quoth
