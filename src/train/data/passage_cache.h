// Tags training passages, and keeps the result for the next run on the same data.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/thread_pool.h"
#include "inputs/encoder.h"

namespace quoth {

// End to end. The cache's key changes with the texts, the tokenizer, the lexicon and the tagger.
std::vector<EncodedToken> encode_passages(std::span<const std::string_view> texts,
                                          std::span<const SplitText> splits, const Encoder& encoder,
                                          ThreadPool& pool);

}  // namespace quoth
