#include "prepare/tagger_training.h"

#include <algorithm>

#include "base/random.h"
#include "inputs/tag_features.h"
#include "prepare/perceptron.h"
#include "prepare/word_classes.h"

namespace quoth {
namespace {

constexpr int kEpochsBeforePruning = 4;
constexpr int kEpochsAfterPruning = 2;
constexpr std::size_t kPartOfSpeechWeights = 200'000;
constexpr std::size_t kEntityWeights = 420'000;
// The right label must win by this much, which generalises better than just winning.
constexpr int kMargin = 30;

// Later tokens see the guessed tags, not the right ones, as they will in use.
std::vector<Tags> learn_parts_of_speech(const TagContext& context, std::span<const Tags> right,
                                        Perceptron& model) {
  std::vector<Tags> tags(right.size());
  for (int i = 0; i < context.size(); ++i) {
    std::vector<std::uint32_t> features;
    std::ranges::copy(context.get_word_features(i), std::back_inserter(features));
    std::ranges::copy(context.get_history_features(i, tags), std::back_inserter(features));
    std::array<std::int32_t, kPartOfSpeechIds> scores{};
    const auto best = [&] {
      return static_cast<std::uint8_t>(std::ranges::max_element(scores) - scores.begin());
    };
    model.add_scores(features, scores.data());
    tags[i].part_of_speech = best();
    scores[right[i].part_of_speech] -= kMargin;
    model.learn(features, right[i].part_of_speech, best());
  }
  return tags;
}

void learn_entities(const TagContext& context, std::span<const Tags> right, std::vector<Tags> tags,
                    Perceptron& model) {
  std::vector<EntityScores> scores(right.size());
  for (int i = 0; i < context.size(); ++i) {
    model.add_scores(context.get_entity_features(i, tags), scores[i].data());
    scores[i][right[i].entity_label] -= kMargin;
  }
  choose_entities(scores, tags);
  for (int i = 0; i < context.size(); ++i) {
    model.learn(context.get_entity_features(i, tags), right[i].entity_label, tags[i].entity_label);
  }
}

std::string_view get_coarse_type(std::string_view type) {
  if (type == "PERSON") return "PER";
  if (type == "GPE" || type == "LOC" || type == "FAC") return "LOC";
  return type == "ORG" ? type : "";
}

std::vector<LabelledRange> list_entities(std::span<const Tags> tags,
                                         std::span<const ByteRange> tokens, bool coarse) {
  std::vector<LabelledRange> entities;
  std::uint32_t begin = 0;
  for (std::size_t i = 0; i < tags.size(); ++i) {
    const EntityPosition position = get_entity_position(tags[i].entity_label);
    std::string_view type = kEntityTypes[get_entity_type(tags[i].entity_label)];
    if (coarse) type = get_coarse_type(type);
    if (type.empty()) continue;
    if (position == EntityPosition::first || position == EntityPosition::only)
      begin = tokens[i].begin;
    if (position == EntityPosition::last || position == EntityPosition::only)
      entities.push_back({{begin, tokens[i].end}, std::string(type)});
  }
  return entities;
}

}  // namespace

Tagger train_tagger(std::span<const LabelledText> texts, const Lexicon& lexicon) {
  const WordClasses classes = cluster_words(lexicon);
  HashIndex class_index(classes.keys.size());
  for (std::size_t i = 0; i < classes.keys.size(); ++i)
    class_index.insert(classes.keys[i], classes.classes[i]);

  Perceptron parts_of_speech;
  Perceptron entities;
  Random random(1);
  for (int epoch = 0; epoch < kEpochsBeforePruning + kEpochsAfterPruning; ++epoch) {
    if (epoch == kEpochsBeforePruning) {
      parts_of_speech.prune(kPartOfSpeechWeights);
      entities.prune(kEntityWeights);
    }
    for (const std::uint32_t i : random.draw_permutation(texts.size())) {
      const TagContext context(texts[i].words, class_index);
      learn_entities(context, texts[i].tags,
                     learn_parts_of_speech(context, texts[i].tags, parts_of_speech), entities);
    }
  }
  std::vector<std::uint32_t> keys;
  std::vector<std::uint8_t> weights;
  parts_of_speech.store(keys, weights);
  entities.store(keys, weights);
  const Tensors tensors = {{"class_keys", make_tensor_view(classes.keys)},
                           {"classes", make_tensor_view(classes.classes)},
                           {"feature_keys", make_tensor_view(keys)},
                           {"weights", make_tensor_view(weights)}};
  return Tagger(TensorFile(serialize_tensors(tensors), "the new tagger"));
}

OrderedJson score_tagger(const Tagger& tagger, std::span<const LabelledText> texts,
                         bool coarse_entities) {
  std::size_t tokens = 0;
  double agreeing = 0;
  std::size_t labelled = 0;
  std::size_t found = 0;
  double right = 0;
  for (const LabelledText& text : texts) {
    const std::vector<Tags> tags = tagger.tag(text.words);
    tokens += tags.size();
    for (std::size_t i = 0; i < tags.size(); ++i) {
      agreeing += tags[i].part_of_speech == text.tags[i].part_of_speech ? 1 : 0;
    }
    labelled += text.entities.size();
    for (const LabelledRange& entity : list_entities(tags, text.tokens, coarse_entities)) {
      ++found;
      right += static_cast<double>(std::ranges::count(text.entities, entity));
    }
  }
  return {{"tokens", tokens},
          {"part_of_speech_accuracy", 100 * agreeing / static_cast<double>(tokens)},
          {"entities", labelled},
          {"entity_f1", 200 * right / static_cast<double>(labelled + found)}};
}

}  // namespace quoth
