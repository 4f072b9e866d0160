#include "documents/chunker.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "base/fail.h"
#include "documents/plain_text.h"
#include "text/segments.h"
#include "text/utf8.h"

namespace quoth {
namespace {

// Passage sizes, in the words that count_words counts.
constexpr std::size_t kMinWords = 20;
constexpr std::size_t kTargetWords = 70;
constexpr std::size_t kMaxWords = 200;
// A list that does not fit in one passage is split at about this size.
constexpr std::size_t kTargetListWords = 120;
// Only a row that is page layout rather than data exceeds this.
constexpr std::size_t kMaxRowWords = 2000;
// A longer heading may state a fact, and so stays in its passage as well.
constexpr std::size_t kMaxHeadingWords = 7;
constexpr std::size_t kMaxHeadingBytes = 120;
// A reading-comprehension context up to this size is not split.
constexpr std::size_t kMaxContextTokens = 800;
constexpr std::size_t kMaxContextBytes = 64 << 10;

std::string normalize_heading(std::string_view text) {
  std::string heading = collapse_spaces(text.substr(0, find_code_point_start(text, 4096)));
  if (heading.size() > kMaxHeadingBytes) {
    const std::size_t space = heading.rfind(' ', kMaxHeadingBytes);
    heading.resize(space != std::string::npos ? space
                                              : find_code_point_start(heading, kMaxHeadingBytes));
  }
  heading.erase(heading.find_last_not_of(".:;, ") + 1);
  return heading;
}

std::string get_title(const Document& document) {
  if (!document.title.empty()) return normalize_heading(document.title);
  if (document.source == "-") return {};
  std::string name = std::filesystem::path(document.source).stem().string();
  // A file name can hold any bytes.
  for (std::size_t offset = 0; offset < name.size();) {
    const auto [value, bytes] = decode_code_point(name, offset);
    if (bytes <= 0 || value < ' ' || value == '-' || value == '_') name[offset] = ' ';
    offset += std::max(bytes, 1);
  }
  return normalize_heading(name);
}

// The headings that enclose the current block.
class Outline {
 public:
  explicit Outline(std::string title) : title_(std::move(title)) {}

  void close_sections(int level) {
    while (!headings_.empty() && headings_.back().level >= level) {
      headings_.pop_back();
      path_.reset();
    }
  }

  void open_section(int level, std::string_view text) {
    close_sections(level);
    std::string heading = normalize_heading(text);
    if (heading.empty() || to_lower(heading) == to_lower(title_)) return;
    headings_.emplace_back(level, std::move(heading));
    path_.reset();
  }

  // The title and the innermost headings.
  const std::shared_ptr<const HeadingPath>& get_path() {
    if (path_) return path_;
    HeadingPath path;
    if (!title_.empty()) path.push_back(title_);
    const std::size_t count = std::min(headings_.size(), 3 - path.size());
    for (const Heading& heading : std::span(headings_).last(count)) path.push_back(heading.text);
    return path_ = std::make_shared<const HeadingPath>(std::move(path));
  }

 private:
  struct Heading {
    int level;
    std::string text;
  };

  std::string title_;
  std::vector<Heading> headings_;
  std::shared_ptr<const HeadingPath> path_;
};

// Packs the blocks of one section into passages.
class SectionPacker {
 public:
  SectionPacker(std::string_view text, std::shared_ptr<const HeadingPath> headings,
                std::vector<Passage>& passages)
      : text_(text), headings_(std::move(headings)), passages_(passages) {}

  void pack(std::span<const Block> blocks) {
    while (!blocks.empty()) {
      std::size_t count = 1;
      std::size_t word_count = count_words(get_text(blocks[0]));
      for (; count < blocks.size() && is_attached(blocks[count - 1], blocks[count]); ++count)
        word_count += count_words(get_text(blocks[count]));
      const bool is_short_tail = count == blocks.size() && word_count < kMinWords;
      pack_group(blocks.first(count), word_count, is_short_tail);
      blocks = blocks.subspan(count);
    }
  }

 private:
  [[nodiscard]] std::string_view get_text(const Block& block) const {
    return trim(text_.substr(block.begin, block.end - block.begin));
  }

  // Whether `block` depends on `previous` for its meaning.
  [[nodiscard]] bool is_attached(const Block& previous, const Block& block) const {
    if (block.kind == BlockKind::heading || block.kind == BlockKind::caption) return false;
    return block.kind == BlockKind::list_item || block.kind == BlockKind::code ||
           previous.kind == BlockKind::caption || previous.kind == BlockKind::heading ||
           get_text(previous).ends_with(':');
  }

  // A group is a lead-in with the blocks that are attached to it.
  void pack_group(std::span<const Block> group, std::size_t word_count, bool is_short_tail) {
    const BlockKind kind = group[0].kind;
    const bool starts_topic =
        kind == BlockKind::caption ||
        (kind == BlockKind::footnote) != (last_kind_ == BlockKind::footnote) ||
        (last_kind_ == BlockKind::table_row && kind != last_kind_);
    last_kind_ = group.back().kind;
    const bool is_full = word_count_ >= (starts_topic ? 2 * kMinWords : kTargetWords);
    const bool overflows = word_count_ + word_count > kMaxWords;
    if ((is_full && !is_short_tail) || (overflows && word_count_ >= kMinWords)) word_count_ = 0;
    for (const Block& block : group) {
      if (word_count > kMaxWords && word_count_ >= kTargetListWords) word_count_ = 0;
      pack_block(block);
    }
  }

  void pack_block(const Block& block) {
    std::string_view text = get_text(block);
    std::size_t word_count = count_words(text);
    // Only a short lead-in justifies splitting a block that would fit in a passage of its own.
    const bool is_atomic = block.kind == BlockKind::table_row && word_count <= kMaxRowWords;
    if (word_count_ + word_count > kMaxWords && (is_atomic || word_count_ >= 2 * kMinWords))
      word_count_ = 0;
    while (!is_atomic && !text.empty() && word_count_ + word_count > kMaxWords) {
      const std::size_t total = word_count_ + word_count;
      const std::size_t target = total / (1 + (total / (kMaxWords * 3 / 4)));
      const std::string_view part =
          text.substr(0, find_split_offset(text, target - word_count_, kMaxWords - word_count_));
      append_text(trim(part), 0);
      word_count_ = 0;
      text = trim(text.substr(part.size()));
      // Counts are only approximately additive, and counting all of a long rest is quadratic.
      word_count = count_words(text, 8 * kMaxWords);
    }
    append_text(text, word_count);
  }

  void append_text(std::string_view text, std::size_t word_count) {
    if (text.empty()) return;
    const auto begin = static_cast<std::uint32_t>(text.data() - text_.data());
    if (word_count_ == 0) passages_.push_back({{begin, begin}, headings_});
    passages_.back().range.end = static_cast<std::uint32_t>(begin + text.size());
    word_count_ += word_count;
  }

  std::string_view text_;
  std::shared_ptr<const HeadingPath> headings_;
  std::vector<Passage>& passages_;
  // Of the last passage. 0 makes the next text start a new one.
  std::size_t word_count_ = 0;
  BlockKind last_kind_ = BlockKind::paragraph;
};

bool is_heading(const Block& block) { return block.kind == BlockKind::heading; }

// Whether blocks[index] is a heading with neither text nor subsections under it.
bool is_empty_section(std::span<const Block> blocks, std::size_t index) {
  return is_heading(blocks[index]) &&
         (index + 1 == blocks.size() ||
          (is_heading(blocks[index + 1]) &&
           blocks[index + 1].heading_level <= blocks[index].heading_level));
}

// In plain text, a line of capitals may be a name rather than a heading.
bool may_hold_answer(std::string_view heading, bool is_plain_text) {
  return heading.size() > kMaxHeadingBytes ||
         (count_words(heading) > kMaxHeadingWords && !heading.ends_with('?')) ||
         (is_plain_text && is_capitalized_heading(heading));
}

std::vector<Passage> chunk_blocks(std::string_view text, std::span<const Block> blocks,
                                  bool is_plain_text, Outline& outline) {
  std::vector<Passage> passages;
  for (std::size_t begin = 0, end = 0; begin < blocks.size(); begin = end) {
    const Block& first = blocks[begin];
    end = begin + 1;
    if (is_empty_section(blocks, begin)) {
      // No other passage would hold these headings, so they are the text of one.
      while (end < blocks.size() && is_empty_section(blocks, end) &&
             blocks[end].heading_level == first.heading_level)
        ++end;
      outline.close_sections(first.heading_level);
    } else {
      while (end < blocks.size() && !is_heading(blocks[end])) ++end;
      if (is_heading(first)) {
        const std::string_view heading = text.substr(first.begin, first.end - first.begin);
        outline.open_section(first.heading_level, heading);
        if (!may_hold_answer(heading, is_plain_text)) ++begin;
      }
    }
    SectionPacker(text, outline.get_path(), passages).pack(blocks.subspan(begin, end - begin));
  }
  return passages;
}

}  // namespace

std::vector<Passage> chunk_document(const Document& document) {
  Outline outline(get_title(document));
  if (!document.blocks.empty()) {
    std::uint32_t previous_end = 0;
    for (const Block& block : document.blocks) {
      if (block.begin < previous_end || block.end < block.begin ||
          block.end > document.text.size() ||
          find_code_point_start(document.text, block.begin) != block.begin ||
          find_code_point_start(document.text, block.end) != block.end)
        fail<UsageError>("block [{}, {}) is out of order, or is not a range of the document's text",
                         block.begin, block.end);
      previous_end = block.end;
    }
    return chunk_blocks(document.text, document.blocks, false, outline);
  }
  const std::vector<Block> blocks = find_plain_text_blocks(document.text);
  if (blocks.size() == 1) {
    const ByteRange range{blocks[0].begin, blocks[0].end};
    const std::string_view text = range.in(document.text);
    if (text.size() <= kMaxContextTokens ||
        (text.size() <= kMaxContextBytes && tokenize(text).size() <= kMaxContextTokens))
      return {{range, outline.get_path()}};
  }
  return chunk_blocks(document.text, blocks, true, outline);
}

std::string format_heading_prefix(const HeadingPath& headings) {
  if (headings.empty()) return {};
  std::string prefix = fmt::format("{}", fmt::join(headings, " > "));
  prefix.erase(prefix.find_last_not_of('.') + 1);
  return prefix + ". ";
}

}  // namespace quoth
