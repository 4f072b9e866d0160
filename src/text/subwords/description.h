// Reads a tokenizer's files, in any of the forms that Hugging Face models keep them.
#pragma once

#include <array>
#include <filesystem>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "text/subwords/vocabulary.h"

namespace quoth::subwords {

using FileSet = std::vector<std::string>;

// Any one of these sets describes a tokenizer; the first complete one is used.
inline std::vector<FileSet> get_tokenizer_file_sets() {
  return {{"tokenizer.json"},
          {"vocab.txt"},
          {"vocab.json", "merges.txt"},
          {"spm.model"},
          {"sentencepiece.bpe.model"}};
}
// The sets that apply to the model's tokenizer_class. Throws if that class is not supported.
std::vector<FileSet> select_tokenizer_file_sets(const std::filesystem::path& directory);

constexpr const char* kTokenizerConfigFile = "tokenizer_config.json";
constexpr const char* kAddedTokensFile = "added_tokens.json";
constexpr const char* kSpecialTokensFile = "special_tokens_map.json";
// These are optional.
constexpr std::array kTokenizerSettingFiles = {kTokenizerConfigFile, kAddedTokensFile,
                                               kSpecialTokensFile};

struct Description {
  // As in tokenizer.json, but without the model's vocabulary, and with character maps decoded.
  Json steps;
  Vocabulary vocabulary;
  // The names of the files that were read.
  std::vector<std::string> files;
  // The content of added_tokens.json.
  Json added_token_ids = Json::object();
};

Description describe_tokenizer(const std::filesystem::path& directory);

}  // namespace quoth::subwords
