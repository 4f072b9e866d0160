#include <charconv>
#include <deque>
#include <filesystem>

#include "documents/formats/docx_styles.h"
#include "documents/formats/formats.h"
#include "documents/formats/zip_archive.h"
#include "text/utf8.h"

namespace quoth {
namespace {

// Adobe's Symbol encoding, from 0x20 to 0x7E and from 0xA0 to 0xE5.
constexpr std::u32string_view kSymbolLow =
    U" !∀#∃%&∋()∗+,−./"
    U"0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼";
constexpr std::u32string_view kSymbolHigh =
    U"€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑";
static_assert(kSymbolLow.size() == 0x7F - 0x20 && kSymbolHigh.size() == 0xE6 - 0xA0);

// Word stores a symbol font's codes either as they are, or offset into the private use area.
std::string decode_symbol(std::string_view font, char32_t code) {
  if (code >= 0xF000 && code <= 0xF0FF) code -= 0xF000;
  if (font == "Symbol" && code - 0x20 < kSymbolLow.size()) {
    code = kSymbolLow[code - 0x20];
  } else if (font == "Symbol" && code - 0xA0 < kSymbolHigh.size()) {
    code = kSymbolHigh[code - 0xA0];
  } else if (font == "Wingdings" && code >= 0xFB && code <= 0xFE) {
    code = U"✗✓☒☑"[code - 0xFB];
  } else if (font == "Wingdings" && (code == 0xA8 || code == 0x6F || code == 0x78)) {
    code = code == 0x78 ? U'☒' : U'☐';
  } else if (font.contains("dings") || code >= 0xD800) {
    code = U'\uFFFD';
  }
  std::string text;
  append_utf8(text, code);
  return text;
}

// The targets of a part's relationships, by the last segment of their type.
class Relationships final : public MarkupHandler {
 public:
  Relationships(const ZipArchive& archive, const std::filesystem::path& part)
      : directory_(part.parent_path()) {
    archive.parse_part(directory_ / "_rels" / (part.filename() += ".rels"), *this);
  }

  bool on_start_element(const Tag& tag) override {
    const std::string_view type = tag["Type"].substr(tag["Type"].rfind('/') + 1);
    if (tag.name == "Relationship" && tag["TargetMode"] != "External")
      targets_.emplace(type, (directory_ / tag["Target"]).lexically_normal().relative_path());
    return true;
  }

  [[nodiscard]] std::string get_target(const std::string& type,
                                       const std::string& default_name) const {
    const auto target = targets_.find(type);
    return target != targets_.end() ? target->second : (directory_ / default_name).string();
  }

 private:
  std::filesystem::path directory_;
  std::map<std::string, std::string> targets_;
};

class BodyHandler final : public MarkupHandler {
 public:
  BodyHandler(const DocxStyles& styles, DocxNumbering& numbering, TextBuilder& output)
      : styles_(styles), numbering_(numbering), output_(&output) {}

  bool on_start_element(const Tag& tag) override {
    // Deleted, moved or replaced content, the second copy of a text box, and phonetic guides.
    if (is_any_of(tag.name, {"del", "moveFrom", "Fallback", "tabs", "sdtPr", "rt", "sectPr"}) ||
        tag.name.ends_with("Change"))
      return false;
    is_in_text_ = tag.name == "t";
    if (state_.is_in_paragraph_properties) {
      if (tag.name == "pStyle") state_.paragraph_style = styles_.resolve_style(tag["val"]);
      // These run properties are those of the paragraph mark.
      if (tag.name == "rPr") return false;
      state_.paragraph.read_element(tag);
    } else if (tag.name == "p") {
      begin_pending_cell();
      state_.paragraph = state_.paragraph_style = {};
      state_.has_text = false;
      state_.label.clear();
    } else if (tag.name == "pPr") {
      state_.is_in_paragraph_properties = true;
    } else if (tag.name == "r") {
      state_.run = {};
    } else if (tag.name == "rStyle") {
      state_.run.inherit_from(styles_.resolve_style(tag["val"]));
    } else if (tag.name == "txbxContent") {
      // A text box is anchored inside a sentence, so its text follows the paragraph.
      text_boxes_.emplace_back(std::exchange(state_, {}), output_);
      output_ = &text_boxes_.back().builder;
    } else if (tag.name == "footnote" || tag.name == "endnote") {
      state_.default_kind = BlockKind::footnote;
    } else {
      state_.run.read_element(tag);
      read_run_content(tag);
      read_table_element(tag);
      read_math_element(tag.name, true);
    }
    return true;
  }

  void on_end_element(std::string_view name) override {
    is_in_text_ = false;
    if (name == "pPr") {
      resolve_paragraph_properties();
    } else if (name == "p") {
      end_paragraph();
    } else if (name == "txbxContent") {
      TextBox& box = text_boxes_.back();
      state_ = std::move(box.outer_state);
      state_.text_box_contents.push_back(box.builder.finish());
      output_ = box.outer_output;
      text_boxes_.pop_back();
    } else if (name == "tc") {
      begin_pending_cell();
    } else if (name == "tr") {
      output_->end_row();
    } else if (name == "tbl") {
      output_->end_table();
      tables_.pop_back();
    } else if (name == "checkBox") {
      append_text(std::exchange(is_checked_, false) ? "☒" : "☐");
    } else {
      read_math_element(name, false);
    }
  }

  void on_text(std::string_view text, int /*line*/) override {
    if (!is_in_text_) return;
    if (!state_.run.has_symbol_font.value_or(false)) return append_text(text);
    for (std::size_t offset = 0; offset < text.size();) {
      const auto [value, bytes] = decode_code_point(text, offset);
      append_text(decode_symbol("Symbol", value));
      offset += bytes;
    }
  }

 private:
  struct ParagraphState {
    DocxProperties paragraph;
    DocxProperties paragraph_style;
    DocxProperties run;
    BlockKind default_kind = BlockKind::paragraph;
    bool is_in_paragraph_properties = false;
    bool has_text = false;
    std::string label;
    std::string title;
    std::vector<DocumentFile> text_box_contents;
  };
  struct TextBox {
    ParagraphState outer_state;
    TextBuilder* outer_output;
    TextBuilder builder = {};
  };
  struct TableState {
    bool has_styled_first_row = false;
    bool is_header_row = false;
    int row_count = 0;
    int column_count = 0;
    // A cell's properties follow its start tag.
    std::optional<CellProperties> pending_cell;
  };

  void resolve_paragraph_properties() {
    state_.is_in_paragraph_properties = false;
    DocxProperties& paragraph = state_.paragraph;
    paragraph.inherit_from(state_.paragraph_style);
    if (paragraph.numbering_id)
      state_.label =
          numbering_.generate_label(*paragraph.numbering_id, paragraph.numbering_level.value_or(0));
  }

  void end_paragraph() {
    output_->set_title(std::exchange(state_.title, {}));
    output_->end_block();
    for (const DocumentFile& content : std::exchange(state_.text_box_contents, {}))
      output_->append_blocks(content);
  }

  void append_text(std::string_view text) {
    const DocxProperties& paragraph = state_.paragraph;
    DocxProperties run = state_.run;
    run.inherit_from(paragraph);
    if (run.is_table_of_contents == true || run.is_struck == true || run.is_double_struck == true ||
        run.is_hidden == true || (!state_.has_text && trim(text).empty()))
      return;
    output_->is_bold = run.is_bold == true;
    if (!std::exchange(state_.has_text, true)) {
      const int level = paragraph.heading_level.value_or(0);
      output_->begin_block(
          level > 0 ? BlockKind::heading : paragraph.kind.value_or(state_.default_kind), level);
      if (!state_.label.empty()) output_->append_text(state_.label + ' ');
    }
    if (paragraph.is_title == true) state_.title += text;
    output_->set_alignment(run.alignment.value_or(VerticalAlignment::baseline));
    output_->append_text(text);
    output_->set_alignment(VerticalAlignment::baseline);
  }

  void read_run_content(const Tag& tag) {
    if (is_any_of(tag.name, {"tab", "ptab", "br", "cr"})) {
      append_text(" ");
    } else if (tag.name == "noBreakHyphen") {
      append_text("-");
    } else if (tag.name == "sym") {
      const std::string_view digits = tag["char"];
      std::uint16_t code = 0;
      std::from_chars(digits.data(), digits.data() + digits.size(), code, 16);
      append_text(decode_symbol(tag["font"], code));
    } else if (tag.name == "checkBox") {
      is_checked_ = false;
    } else if (tag.name == "default" || tag.name == "checked") {
      is_checked_ = is_on(tag["val"]);
    }
  }

  // Office Math, in linear form.
  void read_math_element(std::string_view name, bool is_start) {
    if (!is_any_of(name, {"f", "num", "den", "sup", "sub", "deg", "rad", "d"})) return;
    state_.run = {};
    if (name == "d") append_text(is_start ? "(" : ")");
    if (name == "rad") append_text(is_start ? "√(" : ")");
    if (is_start && name == "den") append_text("/");
    if (is_start && name == "sup") append_text("^");
    if (is_start && name == "sub") append_text("_");
    // "1 1/2" must not become "11/2".
    if (name == "f" || (!is_start && name == "deg")) output_->separate_digits();
    if (!is_start && (name == "sup" || name == "sub")) output_->separate_digits();
  }

  void read_table_element(const Tag& tag) {
    if (tag.name == "tbl") {
      begin_pending_cell();
      output_->begin_table();
      tables_.emplace_back();
    }
    if (tables_.empty()) return;
    TableState& table = tables_.back();
    if (tag.name == "tblLook") {
      constexpr unsigned kFirstRowBit = 0x20;
      const std::string_view digits = tag["val"];
      unsigned mask = 0;
      std::from_chars(digits.data(), digits.data() + digits.size(), mask, 16);
      table.has_styled_first_row =
          tag.has_attribute("firstRow") ? is_on(tag["firstRow"]) : (mask & kFirstRowBit) != 0;
    } else if (tag.name == "gridCol") {
      ++table.column_count;
    } else if (tag.name == "tr") {
      // Word styles every first row, and with two columns it is as often a key and its value.
      table.is_header_row =
          ++table.row_count == 1 && table.has_styled_first_row && table.column_count > 2;
    } else if (tag.name == "tblHeader") {
      table.is_header_row = table.is_header_row || is_on(tag["val"]);
    } else if (tag.name == "gridBefore" && tag.get_number("val", 0) > 0) {
      output_->begin_cell({.column_span = static_cast<int>(tag.get_number("val", 1))});
    } else if (tag.name == "tc") {
      table.pending_cell = {.is_header = table.is_header_row};
    } else if (tag.name == "gridSpan" && table.pending_cell) {
      table.pending_cell->column_span = static_cast<int>(tag.get_number("val", 1));
    } else if (tag.name == "vMerge" && table.pending_cell) {
      table.pending_cell->is_merged_with_above = tag["val"] != "restart";
    }
  }

  void begin_pending_cell() {
    if (tables_.empty()) return;
    if (const auto cell = std::exchange(tables_.back().pending_cell, std::nullopt))
      output_->begin_cell(*cell);
  }

  const DocxStyles& styles_;
  DocxNumbering& numbering_;
  TextBuilder* output_;
  ParagraphState state_;
  std::deque<TextBox> text_boxes_;
  std::vector<TableState> tables_;
  bool is_in_text_ = false;
  bool is_checked_ = false;
};

}  // namespace

void parse_docx(std::string_view bytes, const ParseOptions& options, TextBuilder& output) {
  const ZipArchive archive(bytes, options);
  const std::string main_part =
      Relationships(archive, "").get_target("officeDocument", "word/document.xml");
  const Relationships relationships(archive, main_part);
  DocxStyles styles;
  archive.parse_part(relationships.get_target("styles", "styles.xml"), styles);
  DocxNumbering numbering;
  archive.parse_part(relationships.get_target("numbering", "numbering.xml"), numbering);
  BodyHandler body(styles, numbering, output);
  // Workbooks and presentations have a main part too.
  if (main_part.starts_with("xl/") || main_part.starts_with("ppt/") ||
      !archive.parse_part(main_part, body))
    fail("it is an archive, but not a Word document; save it as text, Markdown, HTML, PDF or DOCX");
  for (const std::string type : {"footnotes", "endnotes"})
    archive.parse_part(relationships.get_target(type, type + ".xml"), body);
}

}  // namespace quoth
