#include "documents/formats/markdown_source.h"

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "text/segments.h"
#include "text/utf8.h"

namespace quoth {
namespace {

// CommonMark's limit.
constexpr std::size_t kMaxLabelBytes = 999;

// The label of "[label]" at the start of `text`, or empty.
std::string_view parse_label(std::string_view text) {
  if (!text.starts_with('[')) return {};
  text = text.substr(1, kMaxLabelBytes);
  const std::size_t end = text.find_first_of("[]\r\n");
  return end != std::string_view::npos && text[end] == ']' ? text.substr(0, end) : "";
}

// The label of "[label]:" at the start of `line`, or empty.
std::string_view parse_definition_label(std::string_view line) {
  const std::string_view label = parse_label(line);
  return !label.empty() && line.substr(label.size() + 2).starts_with(':') ? label : "";
}

std::size_t hash_label(std::string_view label) {
  return std::hash<std::string>{}(to_lower(collapse_spaces(label)));
}

std::string_view unquote(std::string_view value) {
  const bool is_quoted = value.size() >= 2 && (value[0] == '"' || value[0] == '\'');
  return is_quoted ? value.substr(1, value.rfind(value[0]) - 1) : value;
}

}  // namespace

FrontMatter parse_front_matter(std::string_view text) {
  std::string_view rest = text;
  const std::string_view delimiter = trim(take_line(rest));
  if (delimiter != "---" && delimiter != "+++") return {};
  const char separator = delimiter == "---" ? ':' : '=';
  std::string_view title;
  for (bool is_first = true; !rest.empty(); is_first = false) {
    const std::string_view line = take_line(rest);
    if (trim(line) == delimiter || trim(line) == "...") return {text.size() - rest.size(), title};
    const std::size_t key_end = line.find(separator);
    const bool is_entry = key_end != std::string_view::npos;
    // A thematic break also starts with "---", but prose follows it.
    const bool is_nested = std::string_view(" \t#-[]\r\n").contains(line[0]);
    if (is_first ? !is_entry && !line.starts_with('#') : !is_entry && !is_nested) return {};
    if (!is_entry || is_nested || trim(line.substr(0, key_end)) != "title") continue;
    const std::string_view value = trim(line.substr(key_end + 1));
    if (!value.starts_with('>') && !value.starts_with('|')) title = unquote(value);
  }
  return {};
}

std::string escape_footnote_definitions(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (parse_definition_label(line).starts_with('^')) escaped += "\uFEFF";
    escaped += line;
  }
  return escaped;
}

void check_table_cell_count(std::string_view text, std::size_t max_count) {
  std::size_t column_count = 0;
  std::size_t cell_count = 0;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (line.find_first_not_of(" \t\r\n") == std::string_view::npos) {
      column_count = 0;
    } else if (line.contains('-') &&
               line.find_first_not_of("|-:> \t\v\f\r\n") == std::string_view::npos) {
      column_count = std::max<std::size_t>(column_count, std::ranges::count(line, '|'));
    }
    cell_count += column_count;
  }
  if (cell_count > max_count)
    fail("its table rows omit too many of their header's columns; complete or remove those rows");
}

MarkdownDefinitions::MarkdownDefinitions(std::string_view text, bool is_segmented)
    : is_segmented_(is_segmented) {
  if (!text.contains("]:")) return;
  while (!text.empty()) {
    const std::string_view label = parse_definition_label(trim(take_line(text)));
    if (!label.empty()) label_hashes_.push_back(hash_label(label));
  }
  std::ranges::sort(label_hashes_);
}

bool MarkdownDefinitions::is_defined(std::string_view label) const {
  return !label.empty() && std::ranges::binary_search(label_hashes_, hash_label(label));
}

std::string MarkdownDefinitions::format_link_definitions(std::string_view segment) const {
  if (!is_segmented_ || label_hashes_.empty()) return {};
  std::set<std::string_view> labels;
  for (std::size_t offset = 0; (offset = segment.find('[', offset)) != std::string_view::npos;) {
    const std::string_view label = parse_label(segment.substr(offset++));
    if (!label.starts_with('^') && !label.ends_with('\\') && !trim(label).empty() &&
        is_defined(label))
      labels.insert(label);
  }
  std::string definitions;
  for (const std::string_view label : labels)
    definitions.append("[").append(label).append("]: x\n\n");
  return definitions;
}

std::string MarkdownDefinitions::format_footnote_marks(std::string_view text) const {
  std::string formatted;
  for (std::size_t offset = 0; (offset = text.find("[^")) != std::string_view::npos;) {
    formatted.append(
        text.substr(0, offset + (is_defined(parse_label(text.substr(offset))) ? 1 : 2)));
    text.remove_prefix(offset + 2);
  }
  return formatted.append(text);
}

}  // namespace quoth
