// Maps a model's tokenizer_class to the files that describe its tokenizer.
#include <algorithm>

#include "text/subwords/description.h"

namespace quoth::subwords {
namespace {

struct TokenizerClass {
  // Without the suffix "Fast".
  std::string_view name;
  // The first file of the set that is read in the absence of tokenizer.json; empty for none.
  std::string_view vocabulary_file = {};
};

// The classes whose behaviour tokenizer.json describes in full. Others, such as
// BertJapaneseTokenizer, run Python code that no file describes.
constexpr auto kTokenizerClasses = std::to_array<TokenizerClass>({
    {"BertTokenizer", "vocab.txt"},
    {"ConvBertTokenizer", "vocab.txt"},
    {"DistilBertTokenizer", "vocab.txt"},
    {"ElectraTokenizer", "vocab.txt"},
    {"MobileBertTokenizer", "vocab.txt"},
    {"SqueezeBertTokenizer", "vocab.txt"},
    {"BartTokenizer", "vocab.json"},
    {"LongformerTokenizer", "vocab.json"},
    {"RobertaTokenizer", "vocab.json"},
    {"DebertaV2Tokenizer", "spm.model"},
    {"XLMRobertaTokenizer", "sentencepiece.bpe.model"},
    {"AlbertTokenizer"},
    {"BigBirdTokenizer"},
    {"CamembertTokenizer"},
    {"DebertaTokenizer"},
    {"GPT2Tokenizer"},
    {"MPNetTokenizer"},
    {"PreTrainedTokenizer"},
    {"RemBertTokenizer"},
    {"TokenizersBackend"},
});

// As AutoTokenizer resolves it; empty if the model names none.
std::string read_tokenizer_class(const std::filesystem::path& directory) {
  for (const char* file : {kTokenizerConfigFile, "config.json"}) {
    if (!std::filesystem::exists(directory / file)) continue;
    const Json config = read_json(directory / file);
    const auto name = config.find("tokenizer_class");
    if (name != config.end() && name->is_string()) return *name;
  }
  return {};
}

}  // namespace

std::vector<FileSet> select_tokenizer_file_sets(const std::filesystem::path& directory) {
  std::vector<FileSet> sets = get_tokenizer_file_sets();
  const std::string name = read_tokenizer_class(directory);
  if (name.empty()) return sets;
  const auto entry = std::ranges::find(
      kTokenizerClasses,
      std::string_view(name).substr(0, name.size() - (name.ends_with("Fast") ? 4 : 0)),
      &TokenizerClass::name);
  if (entry == kTokenizerClasses.end())
    fail("tokenizer_class {} is not supported; choose another model", Json(name).dump());
  std::erase_if(sets, [&](const FileSet& set) {
    return set.front() != "tokenizer.json" && set.front() != entry->vocabulary_file;
  });
  return sets;
}

}  // namespace quoth::subwords
