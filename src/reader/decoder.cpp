#include "reader/decoder.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/fail.h"

namespace quoth {

double log_sum_exp(std::span<const float> logits) {
  const float highest = std::ranges::max(logits);
  double sum = 0;
  for (const float logit : logits) sum += std::exp(logit - highest);
  return highest + std::log(sum);
}

std::vector<TokenSpan> decode_window(std::span<const float> start_logits,
                                     std::span<const float> end_logits, const Window& window,
                                     SpanLimits limits) {
  const double normaliser = log_sum_exp(start_logits) + log_sum_exp(end_logits);
  if (!std::isfinite(normaliser))
    fail("the model's output is not finite; its weights are unusable");
  const double log_null = double{start_logits[0]} + end_logits[0] - normaliser;
  const std::span<const float> starts = start_logits.subspan(1);
  const std::span<const float> ends = end_logits.subspan(1);

  std::vector<char> taken(starts.size());
  const auto for_each_span = [&](const auto& visit) {
    for (std::size_t first = window.owned_begin - window.begin;
         first < window.owned_end - window.begin; ++first) {
      std::size_t stop = std::min(first + limits.max_tokens, ends.size());
      if (const auto next = std::ranges::upper_bound(limits.paragraph_starts, window.begin + first);
          next != limits.paragraph_starts.end())
        stop = std::min(stop, *next - window.begin);
      for (std::size_t last = first; last < stop && taken[last] == 0; ++last)
        visit(TokenSpan{window.begin + first, window.begin + last,
                        double{starts[first]} + ends[last] - normaliser, log_null});
    }
  };
  std::vector<TokenSpan> spans;
  if (limits.may_overlap) {
    for_each_span([&](const TokenSpan& span) {
      if (spans.size() == limits.count && span.log_span <= spans.back().log_span) return;
      spans.insert(
          std::ranges::upper_bound(spans, span.log_span, std::greater(), &TokenSpan::log_span),
          span);
      if (spans.size() > limits.count) spans.pop_back();
    });
    return spans;
  }
  while (spans.size() < limits.count) {
    std::optional<TokenSpan> best;
    for_each_span([&](const TokenSpan& span) {
      if (!best || span.log_span > best->log_span) best = span;
    });
    if (!best) break;
    std::ranges::fill(
        std::span(taken).subspan(best->first - window.begin, best->last - best->first + 1), 1);
    spans.push_back(*best);
  }
  return spans;
}

}  // namespace quoth
