// How a transformer reads: the question and the passage as one sequence of subwords.
#pragma once

#include "inputs/encoder.h"
#include "inputs/stored_weights.h"
#include "text/subwords/tokenizer.h"

namespace quoth {

// Where save() puts the subwords' vectors.
constexpr const char* kSubwordVectorsFile = "checkpoint-vectors.safetensors";

struct SequenceLimits {
  int max_tokens;
  int first_position;
};

class SubwordEncoder final : public Encoder {
 public:
  // `vectors` names a matrix in `file`, with a row for every id.
  SubwordEncoder(subwords::Tokenizer tokenizer, TensorFile file, const std::string& vectors,
                 SequenceLimits shape);

  using Encoder::split;
  [[nodiscard]] SplitText split(std::string_view text, Spelling spelling) const override;
  [[nodiscard]] std::vector<EncodedToken> encode_passage(std::string_view text,
                                                         const SplitText& split, std::size_t first,
                                                         std::size_t count) const override;
  [[nodiscard]] std::vector<EncodedToken> encode_question(std::string_view text) const override;
  [[nodiscard]] RowLayout get_layout(std::size_t question_tokens) const override;
  [[nodiscard]] Batch make_batch(std::span<const ExampleTokens> examples) const override;
  [[nodiscard]] int vector_width() const override {
    return static_cast<int>(vectors_.get_tensor().shape[1]);
  }
  [[nodiscard]] int vector_count() const override {
    return static_cast<int>(vectors_.get_tensor().shape[0]);
  }
  [[nodiscard]] std::string compute_checksum() const override;
  [[nodiscard]] std::vector<std::string_view> get_mapped_tables() const override {
    return {vectors_.get_tensor().bytes};
  }
  void save(const std::filesystem::path& directory) const override;

  void save_vocabulary(const std::filesystem::path& directory) const override;
  void read_vectors(float* out) const override {
    vectors_.read_values(0, static_cast<std::size_t>(vector_count()) * vector_width(), out);
  }
  [[nodiscard]] Metadata get_file_checksums() const override { return {}; }

  [[nodiscard]] const subwords::Tokenizer& tokenizer() const { return tokenizer_; }

 private:
  subwords::Tokenizer tokenizer_;
  TensorFile file_;
  StoredWeights vectors_;
  SequenceLimits sequence_limits_;
};

}  // namespace quoth
