// Chooses a lexicon's words from a file of vectors.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "inputs/lexicon.h"

namespace quoth {

// By lower-case word, relative to the commonest.
using Frequencies = std::unordered_map<std::string, float>;

// Reads lines of a word, a tab and a count.
Frequencies read_frequencies(const std::filesystem::path& path);
Frequencies get_frequencies(const Lexicon& lexicon);

constexpr std::size_t kDefaultLexiconWords = 90000;

// `vectors` is GloVe or fastText text, commonest word first. Words that have a frequency or occur
// in several training texts are kept first, and then the file's earliest. A word from one text
// alone gets no priority, so that training meets unknown words as answering will.
Lexicon build_lexicon(const std::filesystem::path& vectors, const Frequencies& frequencies,
                      std::span<const std::string_view> training_texts, std::size_t max_words);

}  // namespace quoth
