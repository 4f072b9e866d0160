// A tokenizer's pieces, and the three ways to split a word into them.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "text/tokenizer.h"

namespace quoth::subwords {

struct Vocabulary {
  // Keeps the views alive.
  std::vector<std::shared_ptr<const void>> storage;
  // By id. Special tokens are left empty, so that no text can match one.
  std::vector<std::string_view> pieces;
  std::int32_t unknown = -1;
  // For Unigram, by id.
  std::vector<double> scores;
  // For BPE, in rank order.
  std::vector<std::pair<std::string_view, std::string_view>> merges;
};

struct Subword {
  std::int32_t id;
  ByteRange range;
  bool begins_word = false;
};

// Appends the subwords of one word of `text`.
using WordSplitter =
    std::function<void(std::string_view text, ByteRange word, std::vector<Subword>& out)>;

// Greedy longest match. A word with no segmentation, or a too long one, is one unknown token.
WordSplitter make_word_piece_splitter(Vocabulary vocabulary, std::string prefix,
                                      std::size_t max_word_length);
// Merges adjacent symbols, starting from single bytes.
WordSplitter make_bpe_splitter(const Vocabulary& vocabulary);
// The segmentation with the highest total score.
WordSplitter make_unigram_splitter(Vocabulary vocabulary);

}  // namespace quoth::subwords
