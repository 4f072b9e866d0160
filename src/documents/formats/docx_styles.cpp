#include "documents/formats/docx_styles.h"

#include <fmt/format.h>

#include <algorithm>

#include "text/utf8.h"

namespace quoth {
namespace {

constexpr int kMaxInheritanceDepth = 16;
constexpr std::size_t kMaxLabelPatternBytes = 64;

int get_integer(const Tag& tag, std::string_view attribute = "val") {
  return static_cast<int>(tag.get_number(attribute, 0));
}

// A style's id is localized, but its name is not.
void read_style_name(const std::string& name, DocxProperties& properties) {
  if (name.starts_with("heading ") && name.size() == 9 && name[8] >= '1' && name[8] <= '9')
    properties.heading_level = name[8] - '0';
  if (name.starts_with("list ")) properties.kind = BlockKind::list_item;
  if (name == "caption") properties.kind = BlockKind::caption;
  properties.is_title = name == "title";
  if (name.starts_with("toc ") || name == "table of figures")
    properties.is_table_of_contents = true;
}

std::string format_roman_numeral(int value) {
  constexpr auto kNumerals = std::to_array<std::pair<int, std::string_view>>({{1000, "M"},
                                                                              {900, "CM"},
                                                                              {500, "D"},
                                                                              {400, "CD"},
                                                                              {100, "C"},
                                                                              {90, "XC"},
                                                                              {50, "L"},
                                                                              {40, "XL"},
                                                                              {10, "X"},
                                                                              {9, "IX"},
                                                                              {5, "V"},
                                                                              {4, "IV"},
                                                                              {1, "I"}});
  std::string numeral;
  for (const auto& [weight, letters] : kNumerals) {
    for (; value >= weight; value -= weight) numeral += letters;
  }
  return numeral;
}

std::string format_counter(int value, std::string_view format) {
  if (format == "none" || format == "bullet") return {};
  if (format == "decimalZero") return fmt::format("{:02}", value);
  const bool is_roman = format.ends_with("Roman");
  if (value < 1 || value > 780 || (!is_roman && !format.ends_with("Letter")))
    return std::to_string(value);
  const std::string upper =
      is_roman ? format_roman_numeral(value)
               : std::string(((value - 1) / 26) + 1, static_cast<char>('A' + ((value - 1) % 26)));
  return format.starts_with("lower") ? to_lower(upper) : upper;
}

}  // namespace

bool is_on(std::string_view value) { return !is_any_of(value, {"0", "false", "off"}); }

void DocxProperties::read_element(const Tag& tag) {
  if (tag.name == "b") {
    is_bold = is_on(tag["val"]);
  } else if (tag.name == "strike") {
    is_struck = is_on(tag["val"]);
  } else if (tag.name == "dstrike") {
    is_double_struck = is_on(tag["val"]);
  } else if (tag.name == "vanish") {
    is_hidden = is_on(tag["val"]);
  } else if (tag.name == "rFonts" && tag.has_attribute("ascii")) {
    has_symbol_font = tag["ascii"] == "Symbol";
  } else if (tag.name == "vertAlign") {
    alignment = VerticalAlignment::baseline;
    if (tag["val"] == "superscript") alignment = VerticalAlignment::superscript;
    if (tag["val"] == "subscript") alignment = VerticalAlignment::subscript;
  } else if (tag.name == "outlineLvl") {
    heading_level = (std::clamp(get_integer(tag), 0, 9) + 1) % 10;
  } else if (tag.name == "numPr") {
    kind = BlockKind::list_item;
  } else if (tag.name == "numId") {
    numbering_id = get_integer(tag);
    if (numbering_id == 0) kind = BlockKind::paragraph;
  } else if (tag.name == "ilvl") {
    numbering_level = get_integer(tag);
  }
}

void DocxProperties::inherit_from(const DocxProperties& parent) {
  const auto inherit = [&](auto... members) {
    ((this->*members = (this->*members).has_value() ? this->*members : parent.*members), ...);
  };
  using Self = DocxProperties;
  inherit(&Self::heading_level, &Self::numbering_id, &Self::numbering_level, &Self::kind,
          &Self::alignment, &Self::is_title, &Self::is_table_of_contents, &Self::is_bold,
          &Self::is_struck, &Self::is_double_struck, &Self::is_hidden, &Self::has_symbol_font);
}

bool DocxStyles::on_start_element(const Tag& tag) {
  if (tag.name == "style") current_ = &styles_[std::string(tag["styleId"])];
  if (current_ == nullptr) return true;
  if (tag.name == "name") read_style_name(to_lower(tag["val"]), current_->properties);
  if (tag.name == "basedOn") current_->parent_id = tag["val"];
  current_->properties.read_element(tag);
  return !is_any_of(tag.name, {"pPrChange", "rPrChange", "tblStylePr"});
}

DocxProperties DocxStyles::resolve_style(std::string_view id) const {
  DocxProperties properties;
  for (int depth = 0; depth < kMaxInheritanceDepth && !id.empty(); ++depth) {
    const auto style = styles_.find(id);
    if (style == styles_.end()) break;
    properties.inherit_from(style->second.properties);
    id = style->second.parent_id;
  }
  return properties;
}

bool DocxNumbering::on_start_element(const Tag& tag) {
  if (tag.name == "abstractNum") {
    current_levels_ = &definitions_[get_integer(tag, "abstractNumId")].levels;
  } else if (tag.name == "num") {
    current_instance_ = &instances_[get_integer(tag, "numId")];
    current_levels_ = &current_instance_->level_overrides;
  } else if (tag.name == "lvl" && current_levels_ != nullptr) {
    current_level_ = &(*current_levels_)[get_integer(tag, "ilvl")];
  } else if (tag.name == "lvlOverride") {
    overridden_level_ = get_integer(tag, "ilvl");
  }
  if (current_instance_ != nullptr) {
    if (tag.name == "abstractNumId") current_instance_->definition_id = get_integer(tag);
    if (tag.name == "startOverride")
      current_instance_->pending_restarts[overridden_level_] = get_integer(tag);
  }
  if (current_level_ != nullptr) {
    if (tag.name == "start") current_level_->start = get_integer(tag);
    if (tag.name == "isLgl") current_level_->is_legal = is_on(tag["val"]);
    if (tag.name == "numFmt") current_level_->format = tag["val"];
    if (tag.name == "lvlText" && tag["val"].size() <= kMaxLabelPatternBytes)
      current_level_->pattern = tag["val"];
  }
  return true;
}

std::string DocxNumbering::generate_label(int numbering_id, int level) {
  const auto found = instances_.find(numbering_id);
  if (found == instances_.end() || level < 0 || level >= kLevelCount) return {};
  Instance& instance = found->second;
  Definition& definition = definitions_[instance.definition_id];
  const auto get_level = [&](int index) -> const Level& {
    const auto level_override = instance.level_overrides.find(index);
    return level_override != instance.level_overrides.end() ? level_override->second
                                                            : definition.levels[index];
  };
  const Level& current = get_level(level);
  std::optional<int>& counter = definition.counters[level];
  const auto restart = instance.pending_restarts.extract(level);
  counter = restart ? restart.mapped() : counter.value_or(current.start - 1) + 1;
  std::ranges::fill(std::span(definition.counters).subspan(level + 1), std::nullopt);
  if (current.format == "bullet") return {};
  std::string label;
  const std::string& pattern = current.pattern;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '%' || pattern[i + 1] < '1' || pattern[i + 1] > '9') {
      label += pattern[i];
      continue;
    }
    const int index = pattern[++i] - '1';
    // A skipped outer level counts as started.
    if (!definition.counters[index]) definition.counters[index] = get_level(index).start;
    label +=
        format_counter(definition.counters[index].value_or(0),
                       current.is_legal ? "decimal" : std::string_view(get_level(index).format));
  }
  return label;
}

}  // namespace quoth
