#include "inputs/word_encoder.h"

#include <utf8proc.h>

#include "base/hash.h"
#include "inputs/batcher.h"
#include "inputs/matches.h"
#include "text/question.h"
#include "text/utf8.h"

namespace quoth {
namespace {

// ASCII is itself, an accented letter is its base letter, and the rest go by Unicode category.
std::uint8_t get_character_id(char32_t code_point) {
  if (code_point < 0x80) return static_cast<std::uint8_t>(code_point);
  const auto value = static_cast<utf8proc_int32_t>(code_point);
  std::array<utf8proc_int32_t, 4> parts{value};
  utf8proc_decompose_char(value, parts.data(), parts.size(), UTF8PROC_DECOMPOSE, nullptr);
  static_assert(0x80 + UTF8PROC_CATEGORY_CO < kCharacterIds);
  return static_cast<std::uint8_t>(parts[0] < 0x80 ? parts[0] : 0x80 + utf8proc_category(value));
}

std::vector<EncodedToken> encode_words(const std::vector<std::string>& words,
                                       const Lexicon& lexicon) {
  std::vector<EncodedToken> tokens(words.size());
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const std::string lower = to_lower(word);
    EncodedToken& token = tokens[i];
    token.match_key = static_cast<std::uint32_t>(hash_bytes(lower));
    token.form.vocabulary_id = lexicon.find(word, lower);
    for (std::size_t at = 0, count = 0; at < word.size() && count < TokenForm::kMaxCharacters;
         ++count) {
      const CodePoint next = decode_code_point(word, at);
      token.form.characters[count] = get_character_id(next.value);
      at += next.bytes;
    }
  }
  return tokens;
}

}  // namespace

std::vector<std::string> normalize_tokens(std::string_view text,
                                          std::span<const ByteRange> tokens) {
  std::vector<std::string> words;
  words.reserve(tokens.size());
  for (const ByteRange token : tokens) words.push_back(normalize_token(token.in(text)));
  return words;
}

std::vector<EncodedToken> WordEncoder::encode_passage(std::string_view text, const SplitText& split,
                                                      std::size_t first, std::size_t count) const {
  const std::vector<std::string> words =
      normalize_tokens(text, split.tokens().subspan(first, count));
  std::vector<EncodedToken> encoded = encode_words(words, lexicon);
  const std::vector<Tags> tags = tagger.tag(words);
  for (std::size_t i = 0; i < tags.size(); ++i) {
    encoded[i].part_of_speech = tags[i].part_of_speech;
    encoded[i].entity = get_entity_type(tags[i].entity_label);
  }
  return encoded;
}

std::vector<EncodedToken> WordEncoder::encode_question(std::string_view text) const {
  return encode_words(normalize_tokens(text, tokenize_question(text)), lexicon);
}

Batch WordEncoder::make_batch(std::span<const ExampleTokens> examples) const {
  Batch made = quoth::make_batch(examples, lexicon);
  if (soft_matches_) add_matches(examples, made);
  return made;
}

std::string WordEncoder::compute_checksum() const {
  return lexicon.file().checksum() + tagger.file().checksum();
}

void WordEncoder::read_vectors(float* out) const {
  for (int row = 0; row < lexicon.rows(); ++row, out += lexicon.width())
    lexicon.copy_vector(row, out);
}

void WordEncoder::save_vocabulary(const std::filesystem::path& directory) const {
  ensure_directory(directory);
  write_atomically(directory / kLexiconFile, lexicon.file().bytes());
  write_atomically(directory / kTaggerFile, tagger.file().bytes());
}

}  // namespace quoth
