#include "documents/formats/pdf_words.h"

#include <utf8proc.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ranges>

#include "text/utf8.h"

namespace quoth {
namespace {

constexpr std::size_t kMaxDuplicateCandidates = 100;
constexpr std::size_t kMinLineNumberCount = 4;

void remove_overprinted_words(std::vector<PdfBlock>& blocks) {
  std::vector<std::pair<std::size_t, PdfWord*>> words;
  for (PdfBlock& block : blocks) {
    for (PdfLine& line : block.lines) {
      for (PdfWord& word : line.words)
        words.emplace_back(std::hash<std::string>{}(word.text), &word);
    }
  }
  std::ranges::sort(words, {}, [](const auto& entry) {
    return std::tuple(entry.first, entry.second->box.left, entry.second->box.top);
  });
  for (std::size_t i = 0; i < words.size(); ++i) {
    const PdfWord& word = *words[i].second;
    const float tolerance = std::min(word.box.get_height() / 4, word.box.get_width() / 3);
    for (const auto& [hash, other] :
         words | std::views::drop(i + 1) | std::views::take(kMaxDuplicateCandidates)) {
      if (hash != words[i].first || other->box.left - word.box.left > tolerance) break;
      if (other->text == word.text && std::abs(other->box.top - word.box.top) <= tolerance)
        other->text.clear();
    }
  }
}

void assemble_line(PdfLine& line) {
  std::erase_if(line.words, [](const PdfWord& word) { return word.text.empty(); });
  if (line.words.empty()) return;
  line.text = join_words(line.words);
  std::vector<float> heights;
  line.box.left = line.words[0].box.left;
  line.box.right = line.words[0].box.right;
  for (const PdfWord& word : line.words) {
    heights.insert(heights.end(), std::min<std::size_t>(word.text.size(), 8),
                   word.box.get_height());
    line.box.left = std::min(line.box.left, word.box.left);
    line.box.right = std::max(line.box.right, word.box.right);
  }
  const auto median = heights.begin() + (std::ssize(heights) / 2);
  std::ranges::nth_element(heights, median);
  line.font_size = *median;
}

// Line numbers rise in equal steps to the left of all other text, beside lines that wrap.
void remove_line_numbers(std::vector<PdfBlock>& blocks) {
  std::vector<PdfLine*> numbers;
  std::vector<const PdfLine*> others;
  float text_left = INFINITY;
  for (PdfBlock& block : blocks) {
    for (PdfLine& line : block.lines) {
      if (parse_integer(line.text)) {
        numbers.push_back(&line);
      } else if (!line.text.empty()) {
        others.push_back(&line);
        text_left = std::min(text_left, line.box.left);
      }
    }
  }
  std::erase_if(numbers, [&](const PdfLine* line) { return line->box.right > text_left; });
  if (numbers.size() < kMinLineNumberCount) return;
  std::ranges::sort(numbers, {}, [](const PdfLine* line) { return line->box.top; });
  const auto get_value = [&](std::size_t i) { return parse_integer(numbers[i]->text).value_or(0); };
  const int step = get_value(1) - get_value(0);
  if (step != 1 && step != 5) return;
  for (std::size_t i = 2; i < numbers.size(); ++i) {
    if (get_value(i) - get_value(i - 1) != step) return;
  }
  const std::size_t wrapped_count = std::ranges::count_if(others, [&](const PdfLine* line) {
    const auto number =
        std::ranges::lower_bound(numbers, line->box.top - (line->font_size / 2), {},
                                 [](const PdfLine* other) { return other->box.top; });
    return number != numbers.end() && (*number)->box.top < line->box.top + (line->font_size / 2) &&
           line->words.size() > 4 && starts_in_lower_case(line->text);
  });
  if (4 * wrapped_count < numbers.size()) return;
  for (PdfLine* line : numbers) line->words.clear();
}

int get_bidi_class(std::string_view text, std::size_t offset) {
  return utf8proc_get_property(static_cast<utf8proc_int32_t>(decode_code_point(text, offset).value))
      ->bidi_class;
}

bool is_right_to_left(int bidi_class) {
  return bidi_class == UTF8PROC_BIDI_CLASS_R || bidi_class == UTF8PROC_BIDI_CLASS_AL;
}

bool is_left_to_right(int bidi_class) {
  return bidi_class == UTF8PROC_BIDI_CLASS_L || bidi_class == UTF8PROC_BIDI_CLASS_EN ||
         bidi_class == UTF8PROC_BIDI_CLASS_AN;
}

// Poppler reports characters from left to right. This inverts the bidirectional algorithm for one
// level of embedding.
std::string convert_to_logical_order(std::string text) {
  if (is_ascii(text)) return text;
  struct Character {
    std::string_view text;
    int bidi_class;
  };
  std::vector<Character> characters;
  for (std::size_t offset = 0; offset < text.size(); offset += characters.back().text.size()) {
    characters.emplace_back(
        std::string_view(text).substr(offset, find_grapheme_end(text, offset) - offset),
        get_bidi_class(text, offset));
  }
  const auto reverse_runs = [&](auto is_inside, auto is_outside) {
    for (auto begin = characters.begin();;) {
      begin = std::ranges::find_if(begin, characters.end(), is_inside, &Character::bidi_class);
      if (begin == characters.end()) return;
      auto end = std::ranges::find_if(begin, characters.end(), is_outside, &Character::bidi_class);
      while (!is_inside(std::prev(end)->bidi_class)) --end;
      std::reverse(std::exchange(begin, end), end);
    }
  };
  if (std::ranges::count_if(characters, is_right_to_left, &Character::bidi_class) >
      std::ranges::count(characters, UTF8PROC_BIDI_CLASS_L, &Character::bidi_class)) {
    std::ranges::reverse(characters);
    reverse_runs(is_left_to_right, is_right_to_left);
  } else {
    reverse_runs(is_right_to_left, is_left_to_right);
  }
  std::string logical;
  for (const Character& character : characters) logical += character.text;
  return logical;
}

bool is_superscript(const PdfWord& base, const PdfWord& word) {
  const float height = base.box.get_height();
  return word.box.get_height() < 0.85F * height &&
         word.box.bottom < base.box.bottom - (height / 4) &&
         word.box.left - base.box.right < height / 5 &&
         std::isalpha(static_cast<unsigned char>(word.text[0])) == 0;
}

}  // namespace

bool starts_in_lower_case(std::string_view text) {
  if (text.empty()) return false;
  const auto category =
      utf8proc_category(static_cast<utf8proc_int32_t>(decode_code_point(text, 0).value));
  // Scripts with no case count too.
  return category == UTF8PROC_CATEGORY_LL || category == UTF8PROC_CATEGORY_LO;
}

std::optional<int> parse_integer(std::string_view text) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < 0) return std::nullopt;
  return value;
}

std::string join_words(std::span<const PdfWord> words) {
  std::string text = words[0].text;
  for (const auto& [previous, word] : std::views::pairwise(words)) {
    // A change of font ends a word for Poppler, even with no space.
    const bool is_adjacent =
        std::abs(word.box.left - previous.box.right) < previous.box.get_height() / 8 &&
        std::string_view(".,;:)").contains(word.text[0]) && word.text.size() == 1;
    if (!is_adjacent) text += is_superscript(previous, word) ? '^' : ' ';
    text += word.text;
  }
  return convert_to_logical_order(std::move(text));
}

void assemble_lines(std::vector<PdfBlock>& blocks) {
  remove_overprinted_words(blocks);
  for (PdfBlock& block : blocks) std::ranges::for_each(block.lines, assemble_line);
  remove_line_numbers(blocks);
  for (PdfBlock& block : blocks)
    std::erase_if(block.lines, [](const PdfLine& line) { return line.words.empty(); });
  std::erase_if(blocks, [](const PdfBlock& block) { return block.lines.empty(); });
}

}  // namespace quoth
