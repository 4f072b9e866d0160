// A pretrained model's tokenizer. It gives the ids and offsets that the tokenizers library does,
// except that text which spells a special token, such as "[SEP]", stays text.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/files.h"
#include "text/subwords/normalizers.h"
#include "text/subwords/pre_tokenizers.h"
#include "text/subwords/vocabulary.h"

namespace quoth::subwords {

// The special tokens around a question and its passage, and the segment of each part.
struct PairTemplate {
  struct SpecialToken {
    std::int32_t id;
    std::int32_t segment;
  };
  std::vector<SpecialToken> before;
  std::vector<SpecialToken> between;
  std::vector<SpecialToken> after;
  std::int32_t question_segment = 0;
  std::int32_t passage_segment = 0;

  [[nodiscard]] std::size_t size() const { return before.size() + between.size() + after.size(); }
  // Every special token, and an entry with id 0 for each part.
  [[nodiscard]] std::vector<SpecialToken> list_tokens() const {
    std::vector<SpecialToken> tokens = {{0, question_segment}, {0, passage_segment}};
    for (const auto* part : {&before, &between, &after})
      tokens.insert(tokens.end(), part->begin(), part->end());
    return tokens;
  }
};

// Safe to share between threads.
class Tokenizer {
 public:
  // Throws, naming the feature, for one that is not supported.
  explicit Tokenizer(const std::filesystem::path& directory);

  // Ranges are of the original text. One that is only a space may be empty.
  [[nodiscard]] std::vector<Subword> split(AlignedText text) const;

  [[nodiscard]] const PairTemplate& get_pair_template() const { return pair_; }
  // One more than the highest id that it can give.
  [[nodiscard]] std::size_t get_id_count() const { return id_count_; }
  // Its source files, by file name.
  [[nodiscard]] const std::map<std::string, MappedFile>& get_files() const { return files_; }

 private:
  void read_post_processor(const Json& description);

  std::vector<Normalizer> normalizers_;
  std::vector<PreTokenizer> pre_tokenizers_;
  WordSplitter split_word_;
  PairTemplate pair_;
  // Whether offsets exclude spaces, and whether the first token's space was added to the text.
  bool trim_offsets_ = false;
  bool add_prefix_space_ = false;
  std::size_t id_count_ = 0;
  std::map<std::string, MappedFile> files_;
};

}  // namespace quoth::subwords
