// Reads the few fields of a SentencePiece model file that a tokenizer needs.
#pragma once

#include <string_view>

#include "text/subwords/vocabulary.h"

namespace quoth::subwords {

// The views point into the file's bytes.
struct SentencePieceModel {
  Vocabulary vocabulary;
  std::vector<std::int32_t> special_ids;
  std::string_view character_map;
};

SentencePieceModel parse_sentencepiece(std::string_view bytes);

}  // namespace quoth::subwords
