// The parts of Markdown that are resolved before cmark parses it: front matter and definitions.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace quoth {

struct FrontMatter {
  // In bytes, with its delimiter lines. 0 if there is none.
  std::size_t size = 0;
  std::string_view title = {};
};

// YAML between "---" lines, or TOML between "+++" lines.
FrontMatter parse_front_matter(std::string_view text);

// TextBuilder discards U+FEFF.
constexpr std::string_view kEscapedFootnotePrefix = "\uFEFF[^";
// Makes cmark keep "[^1]: text" as a paragraph. It would otherwise be a link definition, or be
// dropped when its reference is in another segment.
std::string escape_footnote_definitions(std::string_view text);

// cmark pads every short row of a table to the header's width, which takes quadratic memory.
// Throws if the tables of `text` would have over `max_count` cells.
void check_table_cell_count(std::string_view text, std::size_t max_count);

// The labels of a document's link and footnote definitions.
class MarkdownDefinitions {
 public:
  // cmark resolves the links itself unless `is_segmented`.
  MarkdownDefinitions(std::string_view text, bool is_segmented);

  // A definition line for each defined label that `segment` refers to.
  [[nodiscard]] std::string format_link_definitions(std::string_view segment) const;
  // Rewrites "[^1]" as "[1]" if that footnote is defined.
  [[nodiscard]] std::string format_footnote_marks(std::string_view text) const;

 private:
  [[nodiscard]] bool is_defined(std::string_view label) const;

  // Sorted.
  std::vector<std::size_t> label_hashes_;
  bool is_segmented_;
};

}  // namespace quoth
