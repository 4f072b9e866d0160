#include "reader/word_logits.h"

#include <algorithm>
#include <cmath>

namespace quoth {
namespace {

// For a word in which no subword begins, or none ends.
constexpr float kNever = -1e4F;

void add_logit(float& total, float logit) {
  total = total == kNever ? logit
                          : std::max(total, logit) + std::log1p(std::exp(-std::abs(total - logit)));
}

}  // namespace

WordLogits pool_word_logits(std::span<const float> start, std::span<const float> end,
                            RowLayout layout, const SplitText& text, const Window& window) {
  if (!text.in_subwords) return {{{start.begin(), start.end()}, {end.begin(), end.end()}}, window};
  const std::vector<ByteRange>& words = text.words;
  const auto first_word = [&](std::size_t subword) -> std::size_t {
    if (subword == text.subwords.size()) return words.size();
    return std::ranges::upper_bound(words, text.subwords[subword].begin, {}, &ByteRange::end) -
           words.begin();
  };
  const auto end_word = [&](std::size_t subword) -> std::size_t {
    return std::ranges::lower_bound(words, text.subwords[subword].end, {}, &ByteRange::begin) -
           words.begin();
  };
  const std::size_t begin = first_word(window.begin);
  const std::size_t stop = std::max(begin, end_word(window.end - 1));
  const auto within = [&](std::size_t subword) {
    return std::clamp(first_word(subword), begin, stop);
  };
  WordLogits found{{std::vector(stop - begin + 1, kNever), std::vector(stop - begin + 1, kNever)},
                   {begin, stop, within(window.owned_begin), within(window.owned_end)}};
  found.logits.start[0] = start[0];
  found.logits.end[0] = end[0];
  for (std::size_t subword = window.begin; subword < window.end; ++subword) {
    const std::size_t row = layout.before_passage + subword - window.begin;
    if (const std::size_t word = first_word(subword); word >= begin && word < stop)
      add_logit(found.logits.start[word - begin + 1], start[row]);
    if (const std::size_t after = end_word(subword); after > begin && after <= stop)
      add_logit(found.logits.end[after - begin], end[row]);
  }
  return found;
}

}  // namespace quoth
