// How the papers' models read: whole words, with their vectors, characters and tags.
#pragma once

#include "inputs/encoder.h"
#include "inputs/lexicon.h"
#include "inputs/tagger.h"

namespace quoth {

constexpr const char* kLexiconFile = "lexicon.safetensors";
constexpr const char* kTaggerFile = "tagger.safetensors";

class WordEncoder final : public Encoder {
 public:
  // Soft matches take time, so only models that read them get them.
  explicit WordEncoder(const std::filesystem::path& directory, bool soft_matches = false)
      : lexicon(TensorFile(directory / kLexiconFile)),
        tagger(TensorFile(directory / kTaggerFile)),
        soft_matches_(soft_matches) {}

  using Encoder::split;
  [[nodiscard]] SplitText split(std::string_view text, Spelling /*spelling*/) const override {
    return {tokenize(text)};
  }
  // Only passages are tagged.
  [[nodiscard]] std::vector<EncodedToken> encode_passage(std::string_view text,
                                                         const SplitText& split, std::size_t first,
                                                         std::size_t count) const override;
  [[nodiscard]] std::vector<EncodedToken> encode_question(std::string_view text) const override;
  [[nodiscard]] RowLayout get_layout(std::size_t /*question_tokens*/) const override { return {}; }
  [[nodiscard]] Batch make_batch(std::span<const ExampleTokens> examples) const override;
  [[nodiscard]] int vector_width() const override { return lexicon.width(); }
  [[nodiscard]] int vector_count() const override { return lexicon.rows(); }
  [[nodiscard]] std::string compute_checksum() const override;
  [[nodiscard]] std::vector<std::string_view> get_mapped_tables() const override {
    return {lexicon.file().bytes(), tagger.file().bytes()};
  }
  void read_vectors(float* out) const override;
  [[nodiscard]] Metadata get_file_checksums() const override {
    return {{"lexicon", lexicon.file().checksum()}, {"tagger", tagger.file().checksum()}};
  }
  void save_vocabulary(const std::filesystem::path& directory) const override;
  void save(const std::filesystem::path& directory) const override { save_vocabulary(directory); }

  Lexicon lexicon;
  Tagger tagger;

 private:
  bool soft_matches_;
};

std::vector<std::string> normalize_tokens(std::string_view text, std::span<const ByteRange> tokens);

}  // namespace quoth
