// The steps that rewrite text before it is split, as tokenizer.json describes them.
#pragma once

#include <functional>
#include <vector>

#include "base/json.h"
#include "text/subwords/aligned_text.h"

namespace quoth::subwords {

using Normalizer = std::function<AlignedText(const AlignedText&)>;

std::vector<Normalizer> parse_normalizers(const Json& description);

// The text unchanged, with each byte aligned to its own character.
AlignedText align_text(std::string_view text);
// Removes what depends on how a text was saved: white space becomes single spaces between
// words, accents are composed, and byte-order marks and soft hyphens are dropped.
AlignedText normalize_text(std::string_view text);

}  // namespace quoth::subwords
