#include "inputs/subword_encoder.h"

#include <algorithm>

#include "base/fail.h"
#include "base/hash.h"
#include "text/question.h"
#include "text/utf8.h"

namespace quoth {

SubwordEncoder::SubwordEncoder(subwords::Tokenizer tokenizer, TensorFile file,
                               const std::string& vectors, SequenceLimits shape)
    : tokenizer_(std::move(tokenizer)),
      file_(std::move(file)),
      vectors_(file_, vectors),
      sequence_limits_(shape) {}

SplitText SubwordEncoder::split(std::string_view text, Spelling spelling) const {
  const bool is_normalized = spelling == Spelling::normalized;
  SplitText split{tokenize(text), true};
  for (const auto& [id, range, begins_word] : tokenizer_.split(
           is_normalized ? subwords::normalize_text(text) : subwords::align_text(text))) {
    // Some tokenizers count the space before a word as part of it.
    const std::string_view piece = is_normalized ? trim(range.in(text)) : range.in(text);
    const std::uint32_t begin = piece.data() - text.data();
    split.subwords.push_back({begin, static_cast<std::uint32_t>(begin + piece.size())});
    split.subword_ids.push_back(id);
    split.begins_word.push_back(begins_word);
  }
  return split;
}

std::vector<EncodedToken> SubwordEncoder::encode_passage(std::string_view text,
                                                         const SplitText& split, std::size_t first,
                                                         std::size_t count) const {
  std::vector<EncodedToken> tokens(count);
  for (std::size_t i = 0; i < count; ++i) {
    // The spelling is for training, which compares questions with sentences.
    const std::string piece = to_lower(split.subwords[first + i].in(text));
    tokens[i].form.vocabulary_id = split.subword_ids[first + i];
    std::copy_n(piece.begin(), std::min(piece.size(), TokenForm::kMaxCharacters),
                tokens[i].form.characters.begin());
    tokens[i].match_key = static_cast<std::uint32_t>(hash_bytes(piece));
  }
  return tokens;
}

std::vector<EncodedToken> SubwordEncoder::encode_question(std::string_view text) const {
  tokenize_question(text);
  const SplitText subwords = split(text);
  // The passage gets at least an eighth of the room.
  const std::size_t limit = get_layout(0).max_passage_tokens * 7 / 8;
  if (subwords.subwords.size() > limit) {
    fail<UsageError>("the question has {} subwords and this model reads at most {}; shorten it",
                     subwords.subwords.size(), limit);
  }
  return encode_passage(text, subwords, 0, subwords.subwords.size());
}

RowLayout SubwordEncoder::get_layout(std::size_t question_tokens) const {
  const subwords::PairTemplate& pair = tokenizer_.get_pair_template();
  return {pair.before.size() + question_tokens + pair.between.size(), pair.after.size(),
          sequence_limits_.max_tokens - pair.size() - question_tokens};
}

Batch SubwordEncoder::make_batch(std::span<const ExampleTokens> examples) const {
  const subwords::PairTemplate& pair = tokenizer_.get_pair_template();
  Batch batch;
  std::vector<std::int32_t>& offsets = batch.offsets[Rows::passage] = {0};
  std::vector<std::int32_t>& ids = batch.ids[Ids::passage_words];
  for (const ExampleTokens& example : examples) {
    const auto add = [&](std::int32_t id, std::int32_t segment) {
      const auto position = static_cast<std::int32_t>(ids.size()) - offsets.back();
      ids.push_back(id);
      batch.ids[Ids::segment].push_back(segment);
      batch.ids[Ids::position].push_back(sequence_limits_.first_position + position);
      batch.row_keys[Rows::passage].push_back(
          static_cast<std::uint32_t>(hash_mix(example.key, position)));
    };
    for (const auto special : pair.before) add(special.id, special.segment);
    for (const EncodedToken& token : example.question)
      add(token.form.vocabulary_id, pair.question_segment);
    for (const auto special : pair.between) add(special.id, special.segment);
    for (const EncodedToken& token : example.passage)
      add(token.form.vocabulary_id, pair.passage_segment);
    for (const auto special : pair.after) add(special.id, special.segment);
    offsets.push_back(static_cast<std::int32_t>(ids.size()));
  }
  const std::size_t width = vector_width();
  std::vector<float>& vectors = batch.features[Feature::subword_vectors];
  vectors.resize(ids.size() * width);
  for (std::size_t row = 0; row < ids.size(); ++row)
    vectors_.read_values(ids[row] * width, width, &vectors[row * width]);
  return batch;
}

std::string SubwordEncoder::compute_checksum() const {
  std::uint64_t sum = hash_bytes(vectors_.get_tensor().bytes);
  file_.release(vectors_.get_tensor());
  for (const auto& [name, file] : tokenizer_.get_files()) sum = hash_bytes(file.bytes(), sum);
  return fmt::format("{:016x}", sum);
}

void SubwordEncoder::save(const std::filesystem::path& directory) const {
  save_vocabulary(directory);
  write_atomically(directory / kSubwordVectorsFile, serialize_tensors(vectors_.get_tensors()));
}

void SubwordEncoder::save_vocabulary(const std::filesystem::path& directory) const {
  ensure_directory(directory);
  for (const auto& [name, file] : tokenizer_.get_files())
    write_atomically(directory / name, file.bytes());
}

}  // namespace quoth
