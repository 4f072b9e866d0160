// Walks cmark-gfm's syntax tree. The tree takes up to 200 times the size of its source, so a long
// document is parsed in segments that end at block boundaries.
#include <cmark-gfm-extension_api.h>
#include <cmark-gfm.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <ranges>

#include "base/limits.h"
#include "documents/formats/formats.h"
#include "documents/formats/markdown_source.h"
#include "text/segments.h"
#include "text/utf8.h"

// Its own header includes one that is not installed.
extern "C" void cmark_gfm_core_extensions_ensure_registered();

namespace quoth {
namespace {

constexpr std::size_t kSegmentBytes = 192 << 10;
// Complete rows have at most one cell for each byte.
constexpr std::size_t kMaxSegmentCells = 256 << 10;

template <class T, auto kRelease>
using Owned = std::unique_ptr<T, decltype([](T* pointer) { kRelease(pointer); })>;
using Tree = Owned<cmark_node, cmark_node_free>;

Tree parse_tree(std::string_view text) {
  // The library keeps its extensions' special characters in tables that all parsers share.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  cmark_gfm_core_extensions_ensure_registered();
  const Owned<cmark_parser, cmark_parser_free> parser(
      cmark_parser_new(CMARK_OPT_STRIKETHROUGH_DOUBLE_TILDE));
  for (const char* extension : {"table", "tasklist", "strikethrough"})
    cmark_parser_attach_syntax_extension(parser.get(), cmark_find_syntax_extension(extension));
  cmark_parser_feed(parser.get(), text.data(), text.size());
  return Tree(cmark_parser_finish(parser.get()));
}

// Extensions' node types have no constants.
bool has_type(cmark_node* node, std::string_view name) {
  return cmark_node_get_type_string(node) == name;
}

// "sup" for <SUP class="x">, "/sup" for </sup>, and empty for any other type of node.
std::string get_inline_tag_name(cmark_node* node) {
  if (cmark_node_get_type(node) != CMARK_NODE_HTML_INLINE) return {};
  const std::string_view tag = cmark_node_get_literal(node);
  return to_lower(tag.substr(1, tag.find_first_of(" \t\n/>", 2) - 1));
}

class TreeWalker {
 public:
  // `line_offset` converts the tree's line numbers to the file's.
  TreeWalker(const MarkdownDefinitions& definitions, int line_offset, const ParseOptions& options,
             TextBuilder& output)
      : definitions_(definitions), line_offset_(line_offset), options_(options), output_(output) {}

  // A table that started in the previous segment, and one that continues in the next.
  cmark_node* resumed_table = nullptr;
  cmark_node* unfinished_table = nullptr;

  void visit_children(cmark_node* parent, int depth) {
    check_nesting_depth(depth);
    bool may_have_end_tag = true;
    for (cmark_node* node = cmark_node_first_child(parent); node != nullptr;
         node = cmark_node_next(node)) {
      if (cmark_node_get_type(node) == CMARK_NODE_HTML_BLOCK) {
        node = visit_html_blocks(node);
      } else if (const std::string tag = get_inline_tag_name(node);
                 may_have_end_tag && is_any_of(tag, {"del", "s", "strike"})) {
        // A tag with no end tag is only mentioned.
        cmark_node* end = node;
        while (end != nullptr && get_inline_tag_name(end) != '/' + tag) end = cmark_node_next(end);
        may_have_end_tag = end != nullptr;
        for (; may_have_end_tag && node != end; node = cmark_node_next(node)) skip_node(node);
      } else {
        visit_node(node, depth);
      }
    }
  }

 private:
  void set_line(cmark_node* node, int extra_lines = 0) {
    output_.line = std::max(1, cmark_node_get_start_line(node) + line_offset_ + extra_lines);
  }

  // Advances the line number past text that is omitted.
  void skip_node(cmark_node* root) {
    const Owned<cmark_iter, cmark_iter_free> nodes(cmark_iter_new(root));
    while (cmark_iter_next(nodes.get()) != CMARK_EVENT_DONE) {
      const cmark_node_type type = cmark_node_get_type(cmark_iter_get_node(nodes.get()));
      if (type == CMARK_NODE_SOFTBREAK || type == CMARK_NODE_LINEBREAK) ++output_.line;
    }
  }

  // A blank line ends an HTML block, but not its elements. Returns the last block of the run.
  cmark_node* visit_html_blocks(cmark_node* node) {
    set_line(node);
    std::string html;
    for (int line = cmark_node_get_start_line(node);; node = cmark_node_next(node)) {
      const std::string_view literal = cmark_node_get_literal(node);
      html.append(std::max(0, cmark_node_get_start_line(node) - line), '\n').append(literal);
      line = cmark_node_get_start_line(node) + static_cast<int>(std::ranges::count(literal, '\n'));
      // An element such as <title> that is only mentioned would consume the following blocks.
      if (cmark_node_get_type(cmark_node_next(node)) != CMARK_NODE_HTML_BLOCK ||
          !html.starts_with("<table"))
        break;
    }
    parse_html_fragment(html, options_, output_);
    return node;
  }

  void visit_inline_tag(cmark_node* node) {
    const std::string name = get_inline_tag_name(node);
    if (is_any_of(name, {"br", "p", "li", "div"})) output_.append_text(" ");
    if (name == "sup") output_.set_alignment(VerticalAlignment::superscript);
    if (name == "sub") output_.set_alignment(VerticalAlignment::subscript);
    if (name == "/sup" || name == "/sub") output_.set_alignment(VerticalAlignment::baseline);
    output_.line += std::ranges::count(std::string_view(cmark_node_get_literal(node)), '\n');
  }

  void visit_block(cmark_node* node, BlockKind kind, int depth) {
    // cmark gives the start line of a paragraph that a table interrupts to the table.
    set_line(cmark_node_get_start_line(node) == 0 ? cmark_node_next(node) : node);
    output_.begin_block(kind, cmark_node_get_heading_level(node));
    visit_children(node, depth + 1);
    output_.set_alignment(VerticalAlignment::baseline);
    output_.end_block();
  }

  void visit_code_block(cmark_node* node) {
    int fence_length = 0;
    int fence_offset = 0;
    char fence_character = 0;
    set_line(node, cmark_node_get_fenced(node, &fence_length, &fence_offset, &fence_character));
    output_.begin_block(BlockKind::code);
    output_.append_text(cmark_node_get_literal(node));
    output_.end_block();
  }

  void visit_table(cmark_node* table, int depth) {
    if (table != resumed_table) output_.begin_table();
    for (cmark_node* row = cmark_node_first_child(table); row != nullptr;
         row = cmark_node_next(row)) {
      const bool is_header = has_type(row, "table_header");
      if (is_header && table == resumed_table) continue;
      // A table that interrupts a paragraph has the paragraph's start line.
      cmark_node* next_row = cmark_node_next(row);
      is_header&& next_row != nullptr ? set_line(next_row, -2) : set_line(row);
      for (cmark_node* cell = cmark_node_first_child(row); cell != nullptr;
           cell = cmark_node_next(cell)) {
        output_.begin_cell({.is_header = is_header});
        visit_children(cell, depth + 1);
      }
      output_.end_row();
    }
    if (table != unfinished_table) output_.end_table();
  }

  void visit_node(cmark_node* node, int depth) {
    switch (cmark_node_get_type(node)) {
      case CMARK_NODE_TEXT:
        return output_.append_text(
            definitions_.format_footnote_marks(cmark_node_get_literal(node)));
      case CMARK_NODE_CODE:
        return output_.append_text(cmark_node_get_literal(node));
      case CMARK_NODE_SOFTBREAK:
      case CMARK_NODE_LINEBREAK:
        return output_.append_text("\n");
      case CMARK_NODE_HTML_INLINE:
        return visit_inline_tag(node);
      case CMARK_NODE_IMAGE:
        return skip_node(node);
      case CMARK_NODE_STRONG: {
        const bool was_bold = std::exchange(output_.is_bold, true);
        visit_children(node, depth + 1);
        output_.is_bold = was_bold;
        return;
      }
      case CMARK_NODE_HEADING:
        return visit_block(node, BlockKind::heading, depth);
      case CMARK_NODE_ITEM:
        return visit_block(node, BlockKind::list_item, depth);
      case CMARK_NODE_PARAGRAPH: {
        const char* start = cmark_node_get_literal(cmark_node_first_child(node));
        const bool is_footnote =
            start != nullptr && std::string_view(start).starts_with(kEscapedFootnotePrefix);
        return visit_block(node, is_footnote ? BlockKind::footnote : BlockKind::paragraph, depth);
      }
      case CMARK_NODE_CODE_BLOCK:
        return visit_code_block(node);
      default:
        if (has_type(node, "table")) return visit_table(node, depth);
        if (has_type(node, "strikethrough")) return skip_node(node);
        visit_children(node, depth + 1);
    }
  }

  const MarkdownDefinitions& definitions_;
  int line_offset_;
  const ParseOptions& options_;
  TextBuilder& output_;
};

// Removes the last top-level block or list item, which may continue in the next segment, and
// returns its start line. Returns 0, and removes nothing, if it starts by `min_line`.
int remove_last_block(cmark_node* root, int min_line) {
  cmark_node* last = cmark_node_last_child(root);
  if (cmark_node_get_type(last) == CMARK_NODE_LIST) last = cmark_node_last_child(last);
  const int line = cmark_node_get_start_line(last);
  if (line <= min_line) return 0;
  // The paragraph that a table interrupted has no line of its own, and is parsed again with it.
  cmark_node* previous = cmark_node_previous(last);
  if (previous != nullptr && cmark_node_get_start_line(previous) == 0) cmark_node_free(previous);
  cmark_node_free(last);
  return line;
}

// The lines that reopen the last block in the next segment: a code fence or a table's header.
std::string get_continuation_lines(cmark_node* root, std::string_view source) {
  cmark_node* last = cmark_node_last_child(root);
  if (last == nullptr) return {};
  int line = cmark_node_get_start_line(last);
  int line_count = 0;
  int fence_length = 0;
  int fence_offset = 0;
  char fence_character = 0;
  if (has_type(last, "table")) {
    cmark_node* first_row = cmark_node_next(cmark_node_first_child(last));
    if (first_row != nullptr) line = cmark_node_get_start_line(first_row) - 2;
    line_count = 2;
  } else if (cmark_node_get_fenced(last, &fence_length, &fence_offset, &fence_character) != 0) {
    const std::string_view content = cmark_node_get_literal(last);
    const bool is_closed = count_line_breaks(source) > line + count_line_breaks(content);
    line_count = is_closed ? 0 : 1;
  } else if (cmark_node_get_type(last) == CMARK_NODE_HTML_BLOCK) {
    const std::string_view html = cmark_node_get_literal(last);
    if (html.starts_with("<!--") && !html.contains("-->")) return "<!--\n";
  }
  source.remove_prefix(find_line_offset(source, line - 1));
  const std::string_view lines = source.substr(0, find_line_offset(source, line_count));
  return std::string(lines.size() < kSegmentBytes / 8 ? lines : "");
}

// Ends after a line if possible, and otherwise after a word or a code point.
std::string_view take_segment(std::string_view text) {
  if (text.size() <= kSegmentBytes) return text;
  std::size_t size = text.find_last_of("\r\n", kSegmentBytes) + 1;
  if (size == 0) size = text.find_last_of(' ', kSegmentBytes) + 1;
  if (size == 0) size = find_code_point_start(text, kSegmentBytes);
  return text.substr(0, size + (text.substr(size - 1).starts_with("\r\n") ? 1 : 0));
}

}  // namespace

void parse_markdown(std::string_view text, const ParseOptions& options, TextBuilder& output) {
  const FrontMatter front_matter = parse_front_matter(text);
  output.set_title(front_matter.title);
  std::size_t consumed_lines = count_line_breaks(text.substr(0, front_matter.size));
  text.remove_prefix(front_matter.size);
  const MarkdownDefinitions definitions(text, text.size() > kSegmentBytes);
  std::string continuation;
  bool is_table_open = false;
  while (!text.empty()) {
    check_deadline(options.deadline);
    std::string_view segment = take_segment(text);
    std::string source = definitions.format_link_definitions(segment) + '\n';
    source += std::exchange(continuation, {});
    const int prefix_lines = static_cast<int>(count_line_breaks(source));
    source += escape_footnote_definitions(segment);
    check_table_cell_count(source, kMaxSegmentCells);
    const Tree tree = parse_tree(source);
    if (segment.size() < text.size()) {
      if (const int line = remove_last_block(tree.get(), prefix_lines + 1)) {
        segment = segment.substr(0, find_line_offset(segment, line - prefix_lines - 1));
      } else {
        continuation = get_continuation_lines(tree.get(), source);
      }
    }
    TreeWalker walker(definitions, static_cast<int>(consumed_lines) - prefix_lines, options,
                      output);
    if (is_table_open) walker.resumed_table = cmark_node_first_child(tree.get());
    cmark_node* last = cmark_node_last_child(tree.get());
    is_table_open = !continuation.empty() && has_type(last, "table");
    if (is_table_open) walker.unfinished_table = last;
    walker.visit_children(tree.get(), 0);
    consumed_lines += count_line_breaks(segment);
    text.remove_prefix(segment.size());
  }
}

}  // namespace quoth
