#include "inputs/batcher.h"

#include <algorithm>
#include <type_traits>

#include "base/hash.h"

namespace quoth {
namespace {

// The word in front of each passage, where "no answer" points.
constexpr TokenForm kNoAnswerWord{Lexicon::kNoAnswer, {1}};

class Batcher {
 public:
  Batcher(const Lexicon& lexicon, std::size_t tokens) : lexicon_(lexicon), known_words_(tokens) {
    for (const Rows rows : {Rows::passage, Rows::question, Rows::word, Rows::character}) {
      batch_.offsets[rows] = {0};
    }
  }

  void add(const ExampleTokens& example) {
    add_passage_row({.form = kNoAnswerWord}, false);
    for (const EncodedToken& token : example.passage) {
      add_passage_row(token, matches_question(token, example.question));
    }
    const std::int32_t number = batch_.examples();
    batch_.ids[Ids::first_rows].push_back(batch_.offsets[Rows::passage].back());
    batch_.features[Feature::is_first_row].push_back(1);
    batch_.features[Feature::is_first_row].resize(batch_.ids[Ids::passage_words].size());
    batch_.ids[Ids::examples].resize(batch_.ids[Ids::passage_words].size(), number);
    batch_.row_keys[Rows::example].push_back(static_cast<std::uint32_t>(example.key));
    end_sequence(Rows::passage, Ids::passage_words, example.key);
    for (const EncodedToken& token : example.question) {
      batch_.ids[Ids::question_words].push_back(get_word_id(token.form));
    }
    end_sequence(Rows::question, Ids::question_words, example.key);
  }

  Batch finish() && {
    for (int i = 0; i <= batch_.examples(); ++i) {
      batch_.offsets[Rows::example].push_back(i);
      batch_.offsets[Rows::passage_and_sentinel].push_back(batch_.offsets[Rows::passage][i] + i);
      batch_.offsets[Rows::question_and_sentinel].push_back(batch_.offsets[Rows::question][i] + i);
    }
    batch_.offsets[Rows::word].push_back(static_cast<std::int32_t>(vocabulary_ids_.size()));
    std::vector<float>& vectors = batch_.features[Feature::word_vectors];
    vectors.resize(vocabulary_ids_.size() * lexicon_.width());
    for (std::size_t word = 0; word < vocabulary_ids_.size(); ++word) {
      lexicon_.copy_vector(vocabulary_ids_[word], &vectors[word * lexicon_.width()]);
    }
    return std::move(batch_);
  }

 private:
  void add_passage_row(const EncodedToken& token, bool matches) {
    batch_.ids[Ids::passage_words].push_back(get_word_id(token.form));
    batch_.ids[Ids::entity].push_back(token.entity);
    batch_.ids[Ids::part_of_speech].push_back(token.part_of_speech);
    batch_.features[Feature::entity].push_back(token.entity);
    batch_.features[Feature::part_of_speech].push_back(token.part_of_speech);
    batch_.features[Feature::exact_match].push_back(matches ? 1 : 0);
    batch_.features[Feature::frequency].push_back(lexicon_.frequency(token.form.vocabulary_id));
  }

  std::int32_t get_word_id(const TokenForm& word) {
    static_assert(std::has_unique_object_representations_v<TokenForm>);
    const std::uint64_t key = hash_bytes({reinterpret_cast<const char*>(&word), sizeof(word)});
    if (const auto known = known_words_.find(key)) return static_cast<std::int32_t>(*known);
    const auto id = static_cast<std::int32_t>(vocabulary_ids_.size());
    known_words_.insert(key, id);
    vocabulary_ids_.push_back(word.vocabulary_id);
    batch_.ids[Ids::common_words].push_back(word.vocabulary_id < kCommonWordIds ? word.vocabulary_id
                                                                                : 0);
    batch_.row_keys[Rows::word].push_back(static_cast<std::uint32_t>(key));
    std::vector<std::int32_t>& characters = batch_.ids[Ids::characters];
    characters.insert(characters.end(), word.characters.begin(),
                      std::ranges::find(word.characters, 0));
    end_sequence(Rows::character, Ids::characters, key);
    return id;
  }

  // Closes the sequence made of the ids added since the last one.
  void end_sequence(Rows rows, Ids ids, std::uint64_t key) {
    std::vector<std::uint32_t>& keys = batch_.row_keys[rows];
    for (std::uint64_t position = 0; keys.size() < batch_.ids[ids].size(); ++position) {
      keys.push_back(static_cast<std::uint32_t>(hash_mix(key, position)));
    }
    batch_.offsets[rows].push_back(static_cast<std::int32_t>(keys.size()));
  }

  const Lexicon& lexicon_;
  HashIndex known_words_;
  std::vector<std::int32_t> vocabulary_ids_;
  Batch batch_;
};

}  // namespace

bool matches_question(const EncodedToken& token, std::span<const EncodedToken> question) {
  return std::ranges::contains(question, token.match_key, &EncodedToken::match_key);
}

Batch make_batch(std::span<const ExampleTokens> examples, const Lexicon& lexicon) {
  std::size_t tokens = 1;
  for (const ExampleTokens& example : examples)
    tokens += example.passage.size() + example.question.size();
  Batcher batcher(lexicon, tokens);
  for (const ExampleTokens& example : examples) batcher.add(example);
  return std::move(batcher).finish();
}

}  // namespace quoth
