// The steps that split text into words, which no subword crosses.
#pragma once

#include <functional>
#include <vector>

#include "base/json.h"
#include "text/subwords/aligned_text.h"

namespace quoth::subwords {

struct Words {
  AlignedText text;
  // None is empty.
  std::vector<ByteRange> ranges;
};

using PreTokenizer = std::function<void(Words&)>;

std::vector<PreTokenizer> parse_pre_tokenizers(const Json& description);

}  // namespace quoth::subwords
