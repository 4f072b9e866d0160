#include "text/segments.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "text/utf8.h"

namespace quoth {
namespace {

constexpr std::size_t kMaxSentenceExtensionTokens = 120;

constexpr auto kTerminators = std::to_array<std::string_view>({".", "!", "?", "…"});
constexpr auto kCjkTerminators = std::to_array<std::string_view>({"。", "！", "？"});
constexpr auto kClosingPunctuation =
    std::to_array<std::string_view>({"\"", "'", "”", "’", ")", "]", "»"});
constexpr auto kAbbreviations = std::to_array<std::string_view>(
    {"Mr",  "Mrs", "Ms", "Dr",  "Prof", "St",  "Mt", "Gen", "Col", "Lt", "Capt",   "Rev",
     "Sen", "Gov", "No", "Fig", "Vol",  "Art", "vs", "ca",  "pp",  "cf", "approx", "al"});

bool ends_line(std::string_view text, std::size_t offset) {
  return text[offset] == '\n' || (text[offset] == '\r' && !text.substr(offset).starts_with("\r\n"));
}

struct WordScan {
  std::size_t word_count = 0;
  std::size_t byte_count = 0;
};

// Stops before the byte that would exceed `max_words`. Line endings have no weight.
WordScan scan_words(std::string_view text, std::size_t max_words) {
  constexpr std::size_t kPrintableBytesPerWord = 8;
  constexpr std::size_t kSpacesPerWord = 256;
  std::size_t words = 0;
  std::size_t printable_bytes = 0;
  std::size_t spaces = 0;
  std::size_t count = 0;
  bool is_in_word = false;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    const bool is_printable = static_cast<unsigned char>(text[offset]) > ' ';
    words += is_printable && !is_in_word ? 1 : 0;
    printable_bytes += is_printable ? 1 : 0;
    spaces += !is_printable && text[offset] != '\r' && text[offset] != '\n' ? 1 : 0;
    is_in_word = is_printable;
    count = std::max({words, printable_bytes / kPrintableBytesPerWord, spaces / kSpacesPerWord});
    if (count > max_words) return {max_words, find_code_point_start(text, offset)};
  }
  return {count, text.size()};
}

// The index of the token before a citation mark, "[3]" or "^3", that ends at `last`; else `last`.
std::size_t skip_citation(std::string_view text, std::span<const ByteRange> tokens,
                          std::size_t last) {
  constexpr std::size_t kMaxCitationTokens = 6;
  const bool is_bracketed = tokens[last].in(text) == "]";
  for (std::size_t i = last; i > 0 && last - i <= (is_bracketed ? kMaxCitationTokens : 1); --i) {
    if (tokens[i].in(text) == (is_bracketed ? "[" : "^"))
      return tokens[i - 1].end == tokens[i].begin ? i - 1 : last;
  }
  return last;
}

}  // namespace

std::vector<std::string_view> split_paragraphs(std::string_view text) {
  std::vector<std::string_view> paragraphs;
  std::size_t line_begin = 0;
  bool is_in_paragraph = false;
  for (std::size_t offset = 0; offset <= text.size(); ++offset) {
    if (offset < text.size() && !ends_line(text, offset)) continue;
    const std::string_view line = trim(text.substr(line_begin, offset - line_begin));
    line_begin = offset + 1;
    const bool is_blank = line.empty() || line == "\uFEFF";
    if (!is_blank && is_in_paragraph)
      paragraphs.back() = {&paragraphs.back().front(), &line.back() + 1};
    if (!is_blank && !is_in_paragraph) paragraphs.push_back(line);
    is_in_paragraph = !is_blank;
  }
  return paragraphs;
}

std::string_view take_line(std::string_view& text) {
  std::size_t size = 0;
  while (size < text.size() && !ends_line(text, size)) ++size;
  const std::string_view line = text.substr(0, size + 1);
  text.remove_prefix(line.size());
  return line;
}

std::size_t find_line_offset(std::string_view text, int line_count) {
  std::size_t offset = 0;
  for (; line_count > 0 && !text.empty(); --line_count) offset += take_line(text).size();
  return offset;
}

std::size_t count_words(std::string_view text, std::size_t max_count) {
  return scan_words(text, max_count).word_count;
}

std::size_t find_split_offset(std::string_view text, std::size_t target_words,
                              std::size_t max_words) {
  const std::string_view window = text.substr(0, scan_words(text, max_words).byte_count);
  const std::vector<ByteRange> tokens = tokenize(window);
  const std::size_t target =
      std::ranges::lower_bound(tokens, scan_words(window, target_words).byte_count, {},
                               &ByteRange::begin) -
      tokens.begin();
  std::size_t best_offset = window.size();
  std::pair<int, std::size_t> best_cost{5, 0};
  for (std::size_t i = std::max<std::size_t>(1, target / 4); i < tokens.size(); ++i) {
    const std::string_view gap = ByteRange{tokens[i - 1].end, tokens[i].begin}.in(text);
    int rank = gap.empty() ? 4 : 3;
    if (count_line_breaks(gap) > 0) rank = 2;
    if (!gap.empty() && tokens[i - 1].in(text) == ";") rank = 1;
    if (starts_sentence(text, tokens, i)) rank = 0;
    const std::pair cost{rank, std::max(i, target) - std::min(i, target)};
    if (cost >= best_cost) continue;
    best_cost = cost;
    best_offset = tokens[i].begin;
  }
  return best_offset;
}

bool ends_like_sentence(std::string_view text) {
  const auto remove_any_suffix = [&](std::span<const std::string_view> marks) {
    const auto mark = std::ranges::find_if(
        marks, [&](std::string_view suffix) { return text.ends_with(suffix); });
    if (mark != marks.end()) text.remove_suffix(mark->size());
    return mark != marks.end();
  };
  for (int count = 0; count < 2; ++count) remove_any_suffix(kClosingPunctuation);
  return remove_any_suffix(kTerminators) || remove_any_suffix(kCjkTerminators);
}

std::size_t count_line_breaks(std::string_view text) {
  std::size_t count = 0;
  for (std::size_t offset = 0; offset < text.size(); ++offset)
    count += ends_line(text, offset) ? 1 : 0;
  return count;
}

bool starts_sentence(std::string_view text, std::span<const ByteRange> tokens, std::size_t index) {
  if (index == 0) return true;
  std::size_t terminator = index - 1;
  if (std::ranges::contains(kCjkTerminators, tokens[terminator].in(text))) return true;
  const char initial = text[tokens[index].begin];
  if (tokens[terminator].end == tokens[index].begin || (initial >= 'a' && initial <= 'z'))
    return false;
  for (int count = 0; count < 4; ++count) terminator = skip_citation(text, tokens, terminator);
  for (int count = 0; count < 2 && terminator > 0; ++count)
    terminator -= std::ranges::contains(kClosingPunctuation, tokens[terminator].in(text)) ? 1 : 0;
  if (!std::ranges::contains(kTerminators, tokens[terminator].in(text))) return false;
  if (terminator == 0 || tokens[terminator].in(text) != ".") return true;
  const std::string_view before = tokens[terminator - 1].in(text);
  const bool is_initial =
      before.size() == 1 && std::isalpha(static_cast<unsigned char>(before[0])) != 0;
  return !is_initial && !std::ranges::contains(kAbbreviations, before);
}

ByteRange find_enclosing_sentences(std::string_view text, std::span<const ByteRange> tokens,
                                   std::size_t first, std::size_t last) {
  const std::size_t min_index = first - std::min(first, kMaxSentenceExtensionTokens);
  const std::size_t max_index = std::min(last + kMaxSentenceExtensionTokens, tokens.size() - 1);
  while (first > min_index && !starts_sentence(text, tokens, first)) --first;
  while (last < max_index && !starts_sentence(text, tokens, last + 1)) ++last;
  return {tokens[first].begin, tokens[last].end};
}

}  // namespace quoth
