#include "reader/span_boundaries.h"

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "text/segments.h"
#include "text/utf8.h"

namespace quoth {
namespace {

struct BracketPair {
  std::string_view open;
  std::string_view close;
};

constexpr auto kBrackets = std::to_array<BracketPair>(
    {{"(", ")"}, {"[", "]"}, {"{", "}"}, {"“", "”"}, {"«", "»"}, {"（", "）"}, {"\"", "\""}});
constexpr auto kSeparators = std::to_array<std::string_view>({",", ";", ":", ".", "–", "—"});
constexpr auto kAuxiliaries = std::to_array<std::string_view>(
    {"am",  "is",  "are",   "was",  "were",  "do",    "does",   "did",  "has",   "have",
     "can", "may", "could", "will", "would", "shall", "should", "must", "isn't", "don't"});
// A longer run without white space is not treated as an address.
constexpr std::size_t kMaxAddressWords = 256;
constexpr std::size_t kMaxClauseWords = 25;

class SpanEditor {
 public:
  SpanEditor(std::string_view text, std::span<const ByteRange> words, WordSpan span,
             std::size_t max_words)
      : text_(text), words_(words), span_(span), max_words_(max_words) {}

  [[nodiscard]] WordSpan get_span() const { return span_; }

  [[nodiscard]] std::size_t count_content_words() const { return count_content_words(span_); }

  // Training text has no decorations, so models take them for part of a name.
  void trim_edges() {
    const auto is_removable = [&](std::size_t index) {
      return is_decoration(get_word(index)) || std::ranges::contains(kSeparators, get_word(index));
    };
    // The point of ".5" or ".gitignore" stays.
    while (span_.size() > 1 && is_removable(span_.first) &&
           (get_word(span_.first) != "." || !is_attached(span_.first + 1)))
      ++span_.first;
    while (span_.size() > 1 && is_removable(span_.last)) --span_.last;
  }

  void extend_to_clause() {
    const auto starts_clause = [&](std::size_t index) {
      return starts_sentence(text_, words_, index) ||
             (!is_attached(index) && std::ranges::contains(kSeparators, get_word(index - 1)));
    };
    const std::size_t limit = std::min(max_words_, kMaxClauseWords);
    while (span_.size() < limit && !starts_clause(span_.first)) --span_.first;
    while (span_.size() < limit && span_.last + 1 < words_.size() && !starts_clause(span_.last + 1))
      ++span_.last;
  }

  // Punctuation can be a clause of its own.
  void extend_to_content_word() {
    while (count_content_words() == 0 && span_.size() < std::min(max_words_, words_.size()))
      span_.last + 1 < words_.size() ? ++span_.last : --span_.first;
  }

  void complete_addresses() {
    if (const auto address = find_address(span_.first)) span_.first = address->first;
    if (const auto address = find_address(span_.last)) span_.last = address->last;
  }

  // Each pass removes an unmatched bracket, or takes in its partner, which can bring in others.
  void balance_brackets() {
    for (bool may_extend = true; const auto unmatched = find_unmatched_bracket();) {
      const auto [index, is_opening] = *unmatched;
      const bool is_at_edge = index == span_.first || index == span_.last;
      const bool encloses_span = index == (is_opening ? span_.first : span_.last);
      const auto partner = find_partner(index, is_opening);
      const bool completes_call = partner && !encloses_span && is_opening && is_attached(index);
      if (may_extend && partner && (!is_at_edge || completes_call)) {
        span_ = {std::min(span_.first, *partner), std::max(span_.last, *partner)};
        continue;
      }
      if (span_.size() == 1) return;
      may_extend = false;
      // Keeps the side with more words.
      if (index == span_.last ||
          (index > span_.first &&
           count_content_words({span_.first, index}) >= count_content_words({index, span_.last}))) {
        span_.last = index - 1;
      } else {
        span_.first = index + 1;
      }
    }
  }

 private:
  [[nodiscard]] std::string_view get_word(std::size_t index) const {
    return words_[index].in(text_);
  }

  [[nodiscard]] std::size_t count_content_words(WordSpan span) const {
    return std::ranges::count_if(words_.subspan(span.first, span.size()),
                                 [&](ByteRange word) { return !is_punctuation(word.in(text_)); });
  }

  // No white space precedes the word.
  [[nodiscard]] bool is_attached(std::size_t index) const {
    return index > 0 && index < words_.size() && words_[index - 1].end == words_[index].begin;
  }

  // The web or mail address that holds a word, without the punctuation around it.
  [[nodiscard]] std::optional<WordSpan> find_address(std::size_t index) const {
    const auto is_in_address = [&](std::size_t other) {
      return is_ascii(get_word(other)) && !std::string_view("\"<>").contains(get_word(other));
    };
    WordSpan run{index, index};
    while (run.size() < kMaxAddressWords && is_attached(run.first) && is_in_address(run.first - 1))
      --run.first;
    while (run.size() < kMaxAddressWords && is_attached(run.last + 1) &&
           is_in_address(run.last + 1))
      ++run.last;
    if (run.size() == kMaxAddressWords) return std::nullopt;
    while (run.size() > 1 && is_punctuation(get_word(run.first))) ++run.first;
    while (run.size() > 1 && is_punctuation(get_word(run.last)) && get_word(run.last) != "/")
      --run.last;
    const std::string_view address =
        ByteRange{words_[run.first].begin, words_[run.last].end}.in(text_);
    const bool is_address = address.contains("://") || address.starts_with("www.") ||
                            address.find('.', address.find('@')) != std::string_view::npos ||
                            address.contains(".com") || address.contains(".org") ||
                            address.contains(".gov");
    return is_address && run.first <= index && index <= run.last ? std::optional(run)
                                                                 : std::nullopt;
  }

  struct Bracket {
    const BracketPair* pair;
    bool is_opening;
  };

  [[nodiscard]] std::optional<Bracket> get_bracket(std::size_t index) const {
    const std::string_view word = get_word(index);
    for (const BracketPair& pair : kBrackets) {
      if (word != pair.open && word != pair.close) continue;
      if (pair.open != pair.close) return Bracket{&pair, word == pair.open};
      const bool follows_text =
          is_attached(index) && !std::string_view("([{=").contains(get_word(index - 1));
      // As in 27", the symbol for inches.
      if (follows_text && !has_quote_before(index)) return std::nullopt;
      return Bracket{&pair, !follows_text};
    }
    return std::nullopt;
  }

  [[nodiscard]] bool has_quote_before(std::size_t index) const {
    return text_.substr(0, words_[index].begin).contains('"');
  }

  [[nodiscard]] std::optional<std::size_t> find_partner(std::size_t index, bool is_opening) const {
    const auto bracket = get_bracket(index);
    const std::size_t slack = max_words_ - std::min(max_words_, span_.size());
    const std::size_t limit = is_opening ? std::min(span_.last + slack, words_.size() - 1)
                                         : span_.first - std::min(span_.first, slack);
    for (int depth = 1; bracket && index != limit;) {
      is_opening ? ++index : --index;
      const auto other = get_bracket(index);
      if (other && other->pair == bracket->pair) depth += other->is_opening == is_opening ? 1 : -1;
      if (depth == 0) return index;
    }
    return std::nullopt;
  }

  // Its index, and whether it opens.
  [[nodiscard]] std::optional<std::pair<std::size_t, bool>> find_unmatched_bracket() const {
    for (std::size_t index = span_.first; index <= span_.last; ++index) {
      const auto bracket = get_bracket(index);
      if (!bracket) continue;
      const auto partner = find_partner(index, bracket->is_opening);
      if (!partner || *partner < span_.first || *partner > span_.last)
        return std::pair(index, bracket->is_opening);
    }
    return std::nullopt;
  }

  std::string_view text_;
  std::span<const ByteRange> words_;
  WordSpan span_;
  std::size_t max_words_;
};

}  // namespace

bool expects_clause(std::string_view question) {
  const std::string lower = to_lower(question);
  const std::vector<ByteRange> words = tokenize(lower);
  if (words.size() < 2) return false;
  const std::string_view first = words[0].in(lower);
  const std::string_view second = words[1].in(lower);
  // "Is it red or blue?" asks for one of its alternatives.
  const bool is_yes_or_no = std::ranges::contains(kAuxiliaries, first) && !lower.contains(" or ");
  return is_yes_or_no || first == "why" ||
         (first == "how" && (second == "to" || second == "do" || second == "can"));
}

WordSpan adjust_boundaries(std::string_view text, std::span<const ByteRange> words, WordSpan span,
                           BoundaryOptions options) {
  SpanEditor editor(text, words, span, options.max_words);
  editor.trim_edges();
  if (editor.count_content_words() < (options.expects_clause ? 2 : 1)) {
    editor.extend_to_clause();
    editor.extend_to_content_word();
  }
  editor.complete_addresses();
  editor.balance_brackets();
  editor.trim_edges();
  return editor.get_span();
}

}  // namespace quoth
