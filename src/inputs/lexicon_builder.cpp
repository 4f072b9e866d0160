#include "inputs/lexicon_builder.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <unordered_set>

#include "base/fail.h"
#include "base/limits.h"
#include "base/lines.h"
#include "text/tokenizer.h"
#include "text/utf8.h"

namespace quoth {
namespace {

// Every table is scaled to this root mean square, which the models' first layer expects.
constexpr double kTypicalValue = 0.4;

// Calls visit(word, numbers) for each line that has text, after the first gap in it.
template <class Visit>
void for_each_entry(LineReader& lines, const Visit& visit) {
  while (const auto line = lines.next()) {
    check_utf8(*line, lines.name(), lines.offset());
    const std::size_t gap = std::min(line->find_first_of(" \t"), line->size());
    if (!trim(*line).empty()) visit(line->substr(0, gap), trim(line->substr(gap)));
  }
}

// Empty if anything is not a finite number.
std::vector<float> parse_numbers(std::string_view text) {
  std::vector<float> numbers;
  while (!text.empty()) {
    float number = 0;
    const auto [end, problem] = std::from_chars(text.begin(), text.end(), number);
    if (problem != std::errc() || !std::isfinite(number)) return {};
    numbers.push_back(number);
    text.remove_prefix(std::min(text.find_first_not_of(" \t", end - text.begin()), text.size()));
  }
  return numbers;
}

std::unordered_map<std::string, int> count_texts_by_word(std::span<const std::string_view> texts) {
  std::unordered_map<std::string, int> counts;
  for (const std::string_view text : texts) {
    std::unordered_set<std::string> words;
    for (const ByteRange token : tokenize(text))
      words.insert(to_lower(normalize_token(token.in(text))));
    for (const std::string& word : words) ++counts[word];
  }
  return counts;
}

bool can_be_looked_up(std::string_view word) {
  return word == "'s" || (tokenize(word).size() == 1 && normalize_token(word) == word);
}

void normalize_scale(std::vector<LexiconEntry>& entries) {
  double squares = 0;
  for (const LexiconEntry& entry : entries) {
    for (const double value : entry.vector) squares += value * value;
  }
  if (squares == 0) return;
  const auto count = static_cast<double>(entries.size() * entries.front().vector.size());
  const auto factor = static_cast<float>(kTypicalValue / std::sqrt(squares / count));
  for (LexiconEntry& entry : entries) {
    for (float& value : entry.vector) value *= factor;
  }
}

}  // namespace

Frequencies read_frequencies(const std::filesystem::path& path) {
  Frequencies frequencies;
  float largest = 1;
  LineReader lines(path, kMaxDocumentBytes);
  for_each_entry(lines, [&](std::string_view word, std::string_view rest) {
    const std::vector<float> count = parse_numbers(rest);
    if (count.size() != 1)
      fail("{}, line {}: expected a word and its count", lines.name(), lines.number());
    frequencies[to_lower(word)] = count[0];
    largest = std::max(largest, count[0]);
  });
  for (auto& [word, frequency] : frequencies) frequency /= largest;
  return frequencies;
}

Frequencies get_frequencies(const Lexicon& lexicon) {
  Frequencies frequencies;
  const std::vector<std::string_view> words = lexicon.words();
  for (int row = 0; row < lexicon.rows(); ++row) {
    if (lexicon.frequency(row) > 0) frequencies[to_lower(words[row])] = lexicon.frequency(row);
  }
  return frequencies;
}

Lexicon build_lexicon(const std::filesystem::path& vectors, const Frequencies& frequencies,
                      std::span<const std::string_view> training_texts, std::size_t max_words) {
  const auto text_counts = count_texts_by_word(training_texts);
  std::vector<LexiconEntry> entries;
  std::vector<LexiconEntry> others;
  std::size_t width = 0;
  LineReader lines(vectors, kMaxDocumentBytes);
  for_each_entry(lines, [&](std::string_view word, std::string_view rest) {
    // fastText begins with its row and column counts.
    if (lines.number() == 1 && parse_numbers(rest).size() == 1) return;
    const std::string lower = to_lower(word);
    const float frequency = frequencies.contains(lower) ? frequencies.at(lower) : 0;
    const bool wanted = frequency > 0 || (text_counts.contains(lower) && text_counts.at(lower) > 1);
    std::vector<LexiconEntry>& list = wanted ? entries : others;
    if (list.size() >= max_words || !can_be_looked_up(word)) return;
    std::vector<float> vector = parse_numbers(rest);
    // Some published tables have a few keys with spaces in them, which no token can match.
    if (width > 0 && parse_numbers(rest.substr(0, rest.find(' '))).empty() && !rest.empty()) return;
    if (width == 0) width = vector.size();
    if (vector.empty() || vector.size() != width) {
      fail("{}, line {}: expected a word and {} numbers, as in GloVe and fastText text files",
           lines.name(), lines.number(), width > 0 ? std::to_string(width) : "its");
    }
    list.push_back({std::string(word), std::move(vector), frequency});
  });
  others.resize(std::min(others.size(), max_words - entries.size()));
  std::ranges::move(others, std::back_inserter(entries));
  if (entries.empty()) fail("{} holds no word vectors", lines.name());
  std::ranges::stable_sort(entries, std::greater(), &LexiconEntry::frequency);
  normalize_scale(entries);
  return Lexicon::from_entries(entries);
}

}  // namespace quoth
