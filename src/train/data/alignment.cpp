#include "train/data/alignment.h"

#include <algorithm>
#include <set>
#include <vector>

#include "text/utf8.h"

namespace quoth {
namespace {

// The maximum distance in bytes between a wrong offset and the occurrence that repairs it.
constexpr std::int64_t kMaxOffsetError = 8;
// Tokens on each side of an occurrence that are compared with the question.
constexpr std::uint32_t kContextTokens = 15;
constexpr std::size_t kMaxOccurrences = 1000;

class AnswerFinder {
 public:
  AnswerFinder(std::string_view answer, std::string_view context, std::span<const ByteRange> tokens)
      : answer_(answer), context_(context), tokens_(tokens) {}

  [[nodiscard]] Alignment align_at(std::size_t byte, std::string note = {}) const {
    const auto first = std::ranges::upper_bound(tokens_, byte, {}, &ByteRange::end);
    const auto end =
        std::ranges::lower_bound(tokens_, byte + answer_.size(), {}, &ByteRange::begin);
    if (first >= end) return {std::nullopt, "its answer holds no word"};
    return {TokenRange{static_cast<std::uint32_t>(first - tokens_.begin()),
                       static_cast<std::uint32_t>(end - tokens_.begin())},
            std::move(note), first->begin == byte && (end - 1)->end == byte + answer_.size()};
  }

  // Whole words if there are any, so that "one" is not found in "stone".
  [[nodiscard]] std::vector<std::size_t> find_occurrences() const {
    std::vector<std::size_t> whole;
    std::vector<std::size_t> partial;
    for (auto byte = context_.find(answer_);
         byte != std::string_view::npos && whole.size() < kMaxOccurrences;
         byte = context_.find(answer_, byte + 1)) {
      (align_at(byte).on_token_boundaries ? whole : partial).push_back(byte);
    }
    return whole.empty() ? partial : whole;
  }

  [[nodiscard]] std::size_t select_by_question_overlap(std::span<const std::size_t> occurrences,
                                                       std::string_view question) const {
    std::set<std::string> question_words;
    for (const ByteRange word : tokenize(question))
      question_words.insert(to_lower(word.in(question)));
    return std::ranges::max(occurrences, {}, [&](std::size_t byte) {
      const TokenRange range = align_at(byte).tokens.value_or(TokenRange());
      const std::size_t end = std::min<std::size_t>(range.end + kContextTokens, tokens_.size());
      std::set<std::string> shared;
      for (std::size_t i = range.begin - std::min(range.begin, kContextTokens); i < end; ++i) {
        if (auto word = to_lower(tokens_[i].in(context_)); question_words.contains(word))
          shared.insert(std::move(word));
      }
      return shared.size();
    });
  }

 private:
  std::string_view answer_;
  std::string_view context_;
  std::span<const ByteRange> tokens_;
};

}  // namespace

Alignment align_answer(const Answer& answer, std::string_view question, std::string_view context,
                       std::span<const ByteRange> tokens) {
  const std::string_view text = trim(answer.text);
  if (text.empty()) return {std::nullopt, "its answer is blank"};
  const AnswerFinder finder(text, context, tokens);
  std::optional<std::size_t> given_offset;
  if (answer.start && *answer.start >= 0) given_offset = find_byte_offset(context, *answer.start);
  if (given_offset && context.substr(*given_offset).starts_with(answer.text)) {
    return finder.align_at(*given_offset + (text.data() - answer.text.data()));
  }

  std::vector<std::size_t> occurrences = finder.find_occurrences();
  if (occurrences.empty()) return {std::nullopt, "its answer is not in its context"};
  if (!answer.start) {
    if (occurrences.size() == 1) return finder.align_at(occurrences[0]);
    return finder.align_at(
        finder.select_by_question_overlap(occurrences, question),
        "its answer occurs more than once and has no offset; the occurrence nearest the "
        "question's words was taken");
  }
  if (occurrences.size() > 1) {
    std::erase_if(occurrences, [&](std::size_t byte) {
      return !given_offset ||
             std::abs(static_cast<std::int64_t>(byte - *given_offset)) > kMaxOffsetError;
    });
  }
  if (occurrences.size() == 1)
    return finder.align_at(occurrences[0], "its answer's offset was wrong");
  return {std::nullopt, "its answer's offset is wrong, and the answer occurs more than once"};
}

}  // namespace quoth
