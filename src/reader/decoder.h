// Turns one window's logits into spans. Every command and interface goes through here.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "reader/windows.h"

namespace quoth {

struct TokenSpan {
  // Positions in the passage, both inclusive.
  std::size_t first;
  std::size_t last;
  // Start times end probability, of this span and of "no answer" in its window.
  double log_span;
  double log_null;
};

struct SpanLimits {
  std::size_t count;
  std::size_t max_tokens;
  bool may_overlap = false;
  // Ascending token positions that begin a paragraph. No span crosses one.
  std::span<const std::size_t> paragraph_starts = {};
};

// Turns logits into log probabilities when taken from each.
double log_sum_exp(std::span<const float> logits);

// The likeliest spans, best first. The logits begin with that of
// "no answer".
std::vector<TokenSpan> decode_window(std::span<const float> start_logits,
                                     std::span<const float> end_logits, const Window& window,
                                     SpanLimits limits);

}  // namespace quoth
