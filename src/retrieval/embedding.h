// Static text embeddings: the normalised sum of the vectors of a text's subwords. The bundled table
// is loaded on first use. Indexes store these values, so a change needs a new index format.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "kernels/similarity.h"

namespace quoth {

struct Embedding {
  std::array<std::int8_t, kernels::kEmbeddingSize> values{};
  // 0 for a text with no known subword.
  float inverse_norm = 0;
};

// `text` is valid UTF-8.
Embedding embed_text(std::string_view text);
float compute_cosine(const Embedding& left, const Embedding& right);

// The fraction of the words in `texts` that are whole entries of the table's English vocabulary,
// not counting numbers. It is 1 if there are no words.
float measure_vocabulary_coverage(std::span<const std::string_view> texts);

}  // namespace quoth
