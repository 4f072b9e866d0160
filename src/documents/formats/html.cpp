#include <algorithm>
#include <ranges>
#include <set>

#include "documents/formats/formats.h"
#include "documents/formats/markup.h"
#include "text/utf8.h"

namespace quoth {
namespace {

// The HTML standard's maximum, which also stands for rowspan="0".
constexpr int kMaxRowSpan = 65534;

auto split_words(std::string_view text) {
  return std::views::split(text, ' ') |
         std::views::transform([](const auto& word) { return std::string_view(word); });
}

bool is_boilerplate(const Tag& tag) {
  if (is_any_of(tag.name, {"script", "style", "nav", "noscript", "template", "svg", "select",
                           "iframe", "annotation"}))
    return true;
  if (is_any_of(tag.name, {"main", "article"})) return false;
  if (is_any_of(tag["role"], {"navigation", "search", "menu", "menubar", "doc-toc"})) return true;
  return std::ranges::any_of(split_words(tag["class"]), [&](std::string_view name) {
    return is_any_of(name, {"nav", "navbar", "navbox", "navigation", "breadcrumb", "breadcrumbs",
                            "toc", "headerlink", "mw-editsection"}) ||
           (tag.name == "sup" && name == "reference");
  });
}

std::string normalize_style(const Tag& tag) {
  std::string style = to_lower(tag["style"]);
  std::erase(style, ' ');
  return style;
}

int get_heading_level(std::string_view name) {
  return name.size() == 2 && name[0] == 'h' && name[1] >= '1' && name[1] <= '6' ? name[1] - '0' : 0;
}

// Nothing for an inline element.
std::optional<BlockKind> get_block_kind(std::string_view name) {
  if (get_heading_level(name) > 0) return BlockKind::heading;
  if (is_any_of(name, {"dt", "caption", "summary", "figcaption", "legend"}))
    return BlockKind::caption;
  if (name == "li") return BlockKind::list_item;
  if (name == "pre") return BlockKind::code;
  if (is_any_of(name, {"p",      "div",     "ul",      "ol",   "dl",       "dd",     "blockquote",
                       "hr",     "section", "article", "main", "header",   "footer", "aside",
                       "figure", "address", "details", "form", "fieldset", "center"}))
    return BlockKind::paragraph;
  return std::nullopt;
}

class HtmlHandler final : public MarkupHandler {
 public:
  HtmlHandler(std::uint32_t first_line, bool reads_title, TextBuilder& output)
      : first_line_(first_line), reads_title_(reads_title), output_(output) {}

  bool on_start_element(const Tag& tag) override {
    const std::string style = normalize_style(tag);
    const bool is_cell = tag.name == "td" || tag.name == "th";
    const bool is_excluded = is_boilerplate(tag) || is_hidden(tag, style);
    // An excluded cell still occupies its column, unless it is not displayed.
    if (is_cell && !(is_excluded && style.contains("display:none"))) begin_cell(tag);
    if (is_excluded) return false;
    for (const std::string_view id : split_words(tag["aria-controls"])) panel_ids_.emplace(id);
    push_state(tag, style);
    const std::optional<BlockKind> kind = get_block_kind(tag.name);
    if (get_state().is_code && tag.name != "pre") {
      if (tag.name == "br") output_.append_text("\n");
    } else if (kind) {
      output_.begin_block(*kind, get_heading_level(tag.name));
    } else if (tag.name == "br" && is_after_break_) {
      // Some pages separate paragraphs with two line breaks.
      output_.end_block();
    } else if (tag.name == "br" || tag.name == "button") {
      output_.append_text(" ");
    } else if (tag.name == "table") {
      output_.begin_table();
    } else if (tag.name == "tr") {
      output_.end_row();
    }
    is_after_break_ = tag.name == "br";
    return true;
  }

  void on_end_element(std::string_view name) override {
    const bool was_code = get_state().is_code;
    if (states_.size() > 1) states_.pop_back();
    const std::optional<BlockKind> kind = get_block_kind(name);
    if (was_code && name != "pre") {
      if (kind || name == "tr") output_.append_text("\n");
    } else if (kind == BlockKind::paragraph) {
      output_.begin_block(BlockKind::paragraph);
    } else if (kind) {
      output_.end_block();
    } else if (name == "table") {
      output_.end_table();
    } else if (is_any_of(name, {"thead", "tbody", "tfoot"})) {
      output_.end_row_group();
    } else if (name == "tr") {
      output_.end_row();
    } else if (name == "button") {
      output_.append_text(" ");
    } else if (name == "title" && reads_title_) {
      output_.set_title(std::exchange(title_, {}));
    }
  }

  void on_text(std::string_view text, int line) override {
    const ElementState& state = get_state();
    if (state.is_title) return void(title_ += text);
    if (state.is_permalink && is_any_of(trim(text), {"#", "¶", "§", "🔗"})) return;
    output_.line = first_line_ == 0 ? 0 : first_line_ + line - 1;
    output_.is_bold = state.is_bold;
    output_.set_alignment(state.alignment);
    is_after_break_ = is_after_break_ && trim(text).empty();
    output_.append_text(text);
  }

 private:
  // Inherited by an element's descendants.
  struct ElementState {
    bool is_bold = false;
    bool is_code = false;
    bool is_title = false;
    bool is_permalink = false;
    bool is_table_head = false;
    VerticalAlignment alignment = VerticalAlignment::baseline;
  };

  [[nodiscard]] const ElementState& get_state() const { return states_.back(); }

  void push_state(const Tag& tag, std::string_view style) {
    ElementState state = get_state();
    state.is_bold |= tag.name == "b" || tag.name == "strong" ||
                     style.contains("font-weight:bold") || style.contains("font-weight:700");
    if (style.contains("font-weight:normal") || style.contains("font-weight:400"))
      state.is_bold = false;
    state.is_code |= tag.name == "pre";
    state.is_title |= tag.name == "title";
    state.is_permalink |= tag.name == "a" && tag["href"].starts_with('#');
    if (tag.name == "table" || tag.name == "thead") state.is_table_head = tag.name == "thead";
    if (tag.name == "sup" || style.contains("vertical-align:super"))
      state.alignment = VerticalAlignment::superscript;
    if (tag.name == "sub" || style.contains("vertical-align:sub"))
      state.alignment = VerticalAlignment::subscript;
    states_.push_back(state);
  }

  // Struck or hidden. A collapsed panel that the user can expand is content.
  [[nodiscard]] bool is_hidden(const Tag& tag, std::string_view style) const {
    if (is_any_of(tag.name, {"del", "s", "strike"}) || style.contains("line-through")) return true;
    if (!tag.has_attribute("hidden") && !style.contains("display:none") &&
        !style.contains("visibility:hidden"))
      return false;
    const bool is_panel = tag["hidden"] == "until-found" || tag.has_attribute("aria-labelledby") ||
                          tag["role"] == "tabpanel" || panel_ids_.contains(tag["id"]);
    return !is_panel && tag.name != "main";
  }

  void begin_cell(const Tag& tag) {
    if (get_state().is_code) return output_.append_text(" ");
    const int row_span = static_cast<int>(tag.get_number("rowspan", 1));
    output_.begin_cell({.is_header = tag.name == "th" || get_state().is_table_head,
                        .column_span = static_cast<int>(tag.get_number("colspan", 1)),
                        .row_span = row_span == 0 ? kMaxRowSpan : row_span});
  }

  std::uint32_t first_line_;
  bool reads_title_;
  TextBuilder& output_;
  std::vector<ElementState> states_{1};
  std::set<std::string, std::less<>> panel_ids_;
  std::string title_;
  bool is_after_break_ = false;
};

void run_handler(std::string_view text, const ParseOptions& options, HtmlHandler& handler) {
  // libxml2 counts only line feeds as line breaks.
  const auto source = [&](std::span<char> buffer) {
    check_deadline(options.deadline);
    std::size_t count = 0;
    for (; count < buffer.size() && !text.empty(); text.remove_prefix(1)) {
      if (!text.starts_with("\r\n")) buffer[count++] = text[0] == '\r' ? '\n' : text[0];
    }
    return count;
  };
  parse_markup(Markup::html, source, handler);
}

}  // namespace

bool has_html_signature(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
  return equals_ignoring_case(text.substr(0, 14), "<!doctype html") ||
         equals_ignoring_case(text.substr(0, 5), "<html");
}

void parse_html(std::string_view text, const ParseOptions& options, TextBuilder& output) {
  HtmlHandler handler(1, true, output);
  run_handler(text, options, handler);
}

void parse_html_fragment(std::string_view text, const ParseOptions& options, TextBuilder& output) {
  HtmlHandler handler(output.line, false, output);
  output.end_block();
  run_handler(text, options, handler);
  output.end_block();
  output.is_bold = false;
  output.set_alignment(VerticalAlignment::baseline);
}

}  // namespace quoth
