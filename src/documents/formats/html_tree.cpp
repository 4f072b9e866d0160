#include "documents/formats/html_tree.h"

#include <ranges>
#include <unordered_map>

namespace quoth {
namespace {

constexpr std::uint32_t kVoid = 1U << 0U;
constexpr std::uint32_t kRawText = 1U << 1U;
constexpr std::uint32_t kBlock = 1U << 2U;
constexpr std::uint32_t kScope = 1U << 3U;
constexpr std::uint32_t kHeading = 1U << 4U;
constexpr std::uint32_t kFormatting = 1U << 5U;
constexpr std::uint32_t kItemScope = 1U << 6U;
constexpr std::uint32_t kDefinition = 1U << 7U;
constexpr std::uint32_t kCell = 1U << 8U;
constexpr std::uint32_t kRow = 1U << 9U;
constexpr std::uint32_t kRowGroup = 1U << 10U;
constexpr std::uint32_t kTable = 1U << 11U;
constexpr std::uint32_t kSvg = 1U << 12U;
constexpr std::uint32_t kMetadata = 1U << 13U;
constexpr std::uint32_t kHead = 1U << 14U;
constexpr std::uint32_t kList = 1U << 15U;
constexpr std::uint32_t kTablePart = kCell | kRow | kRowGroup | kTable;

std::uint32_t get_categories(std::string_view name) {
  static const auto table = [] {
    std::unordered_map<std::string_view, std::uint32_t> categories;
    const auto add = [&](std::uint32_t category, std::string_view names) {
      for (const auto word : std::views::split(names, ' '))
        categories[std::string_view(word)] |= category;
    };
    add(kVoid,
        "area base basefont br col embed frame hr img input link meta param source track wbr");
    add(kRawText, "script style title textarea iframe noembed noframes xmp");
    add(kBlock, "address div p hr");
    add(kBlock | kItemScope,
        "article aside blockquote center details dialog dir dl fieldset figcaption figure footer "
        "form header hgroup main menu nav ol pre search section summary ul li dd dt table "
        "h1 h2 h3 h4 h5 h6");
    add(kScope | kItemScope, "applet caption marquee object table td th template");
    add(kHeading, "h1 h2 h3 h4 h5 h6");
    add(kFormatting, "a b big code em font i nobr s small strike strong tt u");
    add(kDefinition, "dd dt");
    add(kCell, "td th caption");
    add(kRow, "tr");
    add(kRowGroup, "thead tbody tfoot colgroup");
    add(kTable, "table");
    add(kSvg, "svg");
    add(kMetadata, "base link meta noscript script style template title");
    add(kHead, "head");
    add(kList, "ol ul");
    return categories;
  }();
  const auto entry = table.find(name);
  return entry != table.end() ? entry->second : 0;
}

}  // namespace

bool HtmlElementStack::is_current(std::uint32_t categories) const {
  return !elements_.empty() && (elements_.back().categories & categories) != 0;
}

void HtmlElementStack::close_from(std::size_t index) {
  for (; elements_.size() > index; elements_.pop_back()) on_close_(elements_.back().name);
}

void HtmlElementStack::close_in_scope(std::string_view name, std::uint32_t categories,
                                      std::uint32_t boundaries) {
  for (std::size_t index = elements_.size(); index-- > 0;) {
    const Element& element = elements_[index];
    if ((element.categories & categories) != 0 || element.name == name) return close_from(index);
    if ((element.categories & boundaries) != 0) return;
  }
}

bool HtmlElementStack::process_start_tag(std::string_view name) {
  const std::uint32_t categories = get_categories(name);
  const auto is_in = [&](std::uint32_t mask) { return (categories & mask) != 0; };
  // Tokens do not show self-closing tags, so SVG's own elements cannot be balanced.
  if (is_current(kSvg) && !is_in(kBlock | kTablePart | kSvg)) return false;
  // Raw text holds no tags, so that element was self-closing, as in XHTML.
  if (is_current(kRawText | kSvg)) close_from(elements_.size() - 1);
  if (is_current(kHead) && !is_in(kMetadata)) close_from(elements_.size() - 1);
  if (name == "html" || name == "body") return false;
  if (name == "li") close_in_scope(name, 0, kItemScope);
  if (is_in(kDefinition)) close_in_scope({}, kDefinition, kItemScope);
  if (is_in(kBlock)) close_in_scope("p", 0, kScope | kBlock);
  if (is_in(kHeading) && is_current(kHeading)) close_from(elements_.size() - 1);
  if (is_in(kCell | kRow | kRowGroup)) close_in_scope({}, kCell, kTable);
  if (is_in(kRow | kRowGroup)) close_in_scope({}, kRow, kTable);
  if (is_in(kRowGroup) || name == "tr")
    close_in_scope("colgroup", is_in(kRowGroup) ? kRowGroup : 0, kTable);
  if (name == "a" || name == "option" || name == "button" || name == "rt" || name == "rp")
    close_in_scope(name, 0, kScope | kBlock);
  elements_.emplace_back(std::string(name), categories);
  return true;
}

void HtmlElementStack::close_void_element() {
  if (is_current(kVoid)) close_from(elements_.size() - 1);
}

void HtmlElementStack::process_end_tag(std::string_view name) {
  const std::uint32_t categories = get_categories(name);
  if (is_current(kSvg) && (categories & (kBlock | kTablePart | kSvg)) == 0) return;
  std::uint32_t boundaries = kScope;
  if ((categories & kTablePart) != 0) {
    boundaries = kTable;
  } else if (name == "li") {
    boundaries |= kList;
  } else if ((categories & (kBlock | kFormatting | kScope | kMetadata)) == 0 && name != "button") {
    boundaries |= kBlock;
  }
  close_in_scope(name, categories & kHeading, name == "template" ? 0 : boundaries);
}

}  // namespace quoth
