#include "models/embedding.h"

#include "models/layers.h"

namespace quoth {
namespace {

Value convolve_characters(const Scope& scope, const Architecture& architecture, int outputs) {
  const Value table = scope.embedding("table", kCharacterIds, architecture.character_width, 0.3F);
  const Value characters = dropout(gather(table, Ids::characters), op::Dropout::characters);
  return max_pool(
      linear(scope / "convolution", unfold(characters, architecture.character_window), outputs));
}

// Paper A: each is projected and passed through a highway, and they are added.
Value added(const Scope& scope, const Architecture& architecture, Value vectors) {
  const auto project = [&](const Scope& inner, Value input, float gain, int layers) {
    return highway(inner / "highway",
                   linear(inner / "projection", input, architecture.hidden, gain), layers);
  };
  const Value words = project(scope / "words", vectors, 1, 2);
  if (architecture.characters == "none") return words;
  const Value characters =
      convolve_characters(scope / "characters", architecture, architecture.hidden);
  return words + project(scope / "characters", characters, 0.5F, 1);
}

// Paper B: side by side, through one wide highway. QANet then narrows that to its own width.
Value concatenated(const Scope& scope, const Architecture& architecture, Value vectors) {
  constexpr int kCharacterOutputs = 200;
  const Value characters =
      convolve_characters(scope / "characters", architecture, kCharacterOutputs);
  const Value wide = highway(scope / "highway", concat({vectors, characters}), 2);
  return architecture.family == "qanet" ? linear(scope / "projection", wide, architecture.hidden)
                                        : wide;
}

Value get_feature_columns(const Scope& scope, const std::string& name, bool embed_tags) {
  if (name == "exact_match") return scope.feed(Feature::exact_match);
  if (name == "frequency") return scope.feed(Feature::frequency);
  const bool entity = name == "entity";
  if (!embed_tags) return scope.feed(entity ? Feature::entity : Feature::part_of_speech);
  // Small at first, so that the one exact-match column is not drowned out.
  constexpr float kDeviation = 0.1F;
  if (entity) return gather(scope.embedding(name, kEntityIds, 10, kDeviation), Ids::entity);
  return gather(scope.embedding(name, kPartOfSpeechIds, 12, kDeviation), Ids::part_of_speech);
}

Value embed_features(const Scope& scope, const std::vector<Value>& columns, int width) {
  const Value projected = linear(scope / "projection", concat(columns), width, 1.5F);
  return highway(scope / "highway", projected, 1);
}

}  // namespace

Texts embed(const Scope& scope, const Architecture& architecture, int word_vector_width) {
  const Value vectors = dropout(scope.feed(Feature::word_vectors, word_vector_width));
  Value words = architecture.characters == "concat" ? concatenated(scope, architecture, vectors)
                                                    : added(scope, architecture, vectors);
  const int width = words.width();
  if (architecture.common_words)
    words = words + gather(scope.embedding("common_words", kCommonWordIds, width, 0.02F),
                           Ids::common_words);
  Value passage = gather(words, Ids::passage_words);
  std::vector<Value> columns;
  columns.reserve(architecture.features.size() + 1);
  for (const std::string& name : architecture.features)
    columns.push_back(
        get_feature_columns(scope / "features", name, architecture.tags == "embeddings"));
  if (architecture.soft_matches)
    columns.push_back(scope.feed(Feature::passage_matches, kMatchKinds));
  if (!columns.empty()) passage = passage + embed_features(scope / "features", columns, width);
  Value question = gather(words, Ids::question_words);
  if (architecture.soft_matches)
    question =
        question + embed_features(scope / "question_features",
                                  {scope.feed(Feature::question_matches, kMatchKinds)}, width);
  return {passage, question};
}

}  // namespace quoth
