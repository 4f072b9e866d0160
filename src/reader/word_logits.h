// Gathers a transformer's logits into words, so that every model's answers are whole words.
#pragma once

#include <span>
#include <vector>

#include "graph/engine.h"
#include "inputs/encoder.h"
#include "reader/windows.h"

namespace quoth {

// As decode_window takes them: "no answer", then each word of the window.
struct WordLogits {
  Logits logits;
  Window window;
};

// `start` and `end` are one example's rows, for `window` of the text's tokens. A word gets the
// summed probability of the subwords that begin, or end, in it.
WordLogits pool_word_logits(std::span<const float> start, std::span<const float> end,
                            RowLayout layout, const SplitText& text, const Window& window);

}  // namespace quoth
