// Turns text into a model's input. Each family of models reads in its own way.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/safetensors.h"
#include "graph/batch.h"
#include "text/tokenizer.h"

namespace quoth {

// All that a token's embedding depends on.
struct TokenForm {
  static constexpr std::size_t kMaxCharacters = 16;

  // In its encoder's vocabulary, of words or of subwords.
  std::int32_t vocabulary_id = 0;
  // Character ids, then zeros.
  std::array<std::uint8_t, kMaxCharacters> characters = {};

  bool operator==(const TokenForm&) const = default;
};

struct EncodedToken {
  TokenForm form;
  // Equal for tokens that differ only in case.
  std::uint32_t match_key = 0;
  std::uint16_t part_of_speech = 0;
  std::uint16_t entity = 0;
};

struct ExampleTokens {
  std::span<const EncodedToken> passage;
  std::span<const EncodedToken> question;
  // Seeds this example's dropout.
  std::uint64_t key = 0;
};

// Answers and sentences are made of words, whatever the model reads.
struct SplitText {
  std::vector<ByteRange> words;
  bool in_subwords = false;
  std::vector<ByteRange> subwords = {};
  std::vector<std::int32_t> subword_ids = {};
  // By the tokenizer's own idea of a word.
  std::vector<bool> begins_word = {};

  // What the model reads.
  [[nodiscard]] std::span<const ByteRange> tokens() const { return in_subwords ? subwords : words; }
};

// An example's rows of logits. The first always means "no answer".
struct RowLayout {
  std::size_t before_passage = 1;
  std::size_t after_passage = 0;
  // The most tokens of a passage that fit.
  std::size_t max_passage_tokens = SIZE_MAX;

  [[nodiscard]] std::size_t rows(std::size_t passage) const {
    return before_passage + passage + after_passage;
  }
};

// Whether a transformer is shown white space and accents as they were saved, as other tools show
// them.
enum class Spelling : bool { normalized, as_written };

// Safe to share between threads. All text is checked UTF-8, except a question.
class Encoder {
 public:
  Encoder() = default;
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  virtual ~Encoder() = default;

  [[nodiscard]] virtual SplitText split(std::string_view text, Spelling spelling) const = 0;
  [[nodiscard]] SplitText split(std::string_view text) const {
    return split(text, Spelling::normalized);
  }
  // `count` of the split's tokens, from `first`.
  [[nodiscard]] virtual std::vector<EncodedToken> encode_passage(std::string_view text,
                                                                 const SplitText& split,
                                                                 std::size_t first,
                                                                 std::size_t count) const = 0;
  // Throws UsageError for a question that is empty or too long. Nothing is ever cut off.
  [[nodiscard]] virtual std::vector<EncodedToken> encode_question(std::string_view text) const = 0;

  [[nodiscard]] virtual RowLayout get_layout(std::size_t question_tokens) const = 0;
  [[nodiscard]] virtual Batch make_batch(std::span<const ExampleTokens> examples) const = 0;

  // Of the frozen vectors.
  [[nodiscard]] virtual int vector_width() const = 0;
  [[nodiscard]] virtual int vector_count() const = 0;
  // Differs between encoders that give different inputs.
  [[nodiscard]] virtual std::string compute_checksum() const = 0;
  // The memory-mapped bytes that encoding reads.
  [[nodiscard]] virtual std::vector<std::string_view> get_mapped_tables() const = 0;
  // All the frozen vectors, row by row.
  virtual void read_vectors(float* out) const = 0;
  // The checksum of each of its files that a model's weights must be used with.
  [[nodiscard]] virtual Metadata get_file_checksums() const = 0;
  // Writes the files that it needs beside a model's weights.
  virtual void save_vocabulary(const std::filesystem::path& directory) const = 0;
  // Writes all that it needs to be opened again.
  virtual void save(const std::filesystem::path& directory) const = 0;
};

}  // namespace quoth
