#include "inputs/tagger.h"

#include <algorithm>
#include <ranges>

namespace quoth {
namespace {

constexpr std::size_t kLongList = 8;

void add_to(std::int16_t& score, std::int8_t weight) {
  score = static_cast<std::int16_t>(score + weight);
}

}  // namespace

Tagger::Tagger(TensorFile file)
    : file_(std::move(file)), weights_(file_.values<std::uint8_t>("weights")) {
  const auto class_keys = file_.values<std::uint32_t>("class_keys");
  const auto classes = file_.values<std::uint16_t>("classes");
  file_.require(classes.size() == class_keys.size(), "its words and classes do not match");
  word_classes_ = HashIndex(classes.size());
  for (std::size_t i = 0; i < classes.size(); ++i) word_classes_.insert(class_keys[i], classes[i]);

  const auto feature_keys = file_.values<std::uint32_t>("feature_keys");
  features_ = HashIndex(feature_keys.size());
  const auto require = [&](bool sound) {
    if (!sound) file_.require(false, "its features and weights do not match");
  };
  require(weights_.size() + feature_keys.size() < HashIndex::kValueLimit);
  rows_.reserve(weights_.size() / (2 * kLongList));
  for (std::size_t i = 0, at = 0; i < feature_keys.size(); ++i) {
    features_.prefetch(feature_keys[std::min(i + 16, feature_keys.size() - 1)]);
    require(at < weights_.size());
    const std::size_t end = at + 1 + (std::size_t{2} * weights_[at]);
    require(end <= weights_.size());
    const bool is_long = weights_[at] >= kLongList;
    features_.insert(feature_keys[i], is_long ? weights_.size() + rows_.size() : at);
    WeightRow* row = is_long ? &rows_.emplace_back() : nullptr;
    for (++at; at < end; at += 2) {
      require(weights_[at] < kEntityLabels);
      if (is_long) (*row)[weights_[at]] = static_cast<std::int8_t>(weights_[at + 1]);
    }
  }
}

void Tagger::add_weights(std::span<const std::uint32_t> features,
                         std::span<ScoreRow> scores) const {
  // Finding every feature before adding any lets their cache misses overlap.
  constexpr std::size_t kAhead = 24;
  struct Found {
    std::size_t position;
    ScoreRow* scores;
  };
  thread_local std::vector<Found> memory;
  memory.resize(std::max(memory.size(), features.size()));
  // Lists gather at the front, and rows at the back.
  Found* lists_end = memory.data();
  Found* const rows_end = memory.data() + features.size();
  Found* rows_begin = rows_end;
  for (const std::uint32_t feature : features | std::views::take(kAhead))
    features_.prefetch(feature);
  for (std::size_t i = 0; ScoreRow& sums : scores) {
    for (const std::size_t end = i + (features.size() / scores.size()); i < end; ++i) {
      if (i + kAhead < features.size()) features_.prefetch(features[i + kAhead]);
      std::optional<std::uint32_t> position = features_.find(features[i]);
      if (!position) continue;
      if (*position < weights_.size()) {
        __builtin_prefetch(&weights_[*position]);
        *lists_end++ = {*position, &sums};
      } else {
        *--rows_begin = {*position - weights_.size(), &sums};
        __builtin_prefetch(&rows_[rows_begin->position].front());
        __builtin_prefetch(&rows_[rows_begin->position].back());
      }
    }
  }
  for (const auto [position, sums] : std::span(rows_begin, rows_end)) {
    // A copy, which the compiler knows does not overlap the sums.
    const WeightRow row = rows_[position];
    for (std::size_t label = 0; label < kRowSize; ++label) add_to((*sums)[label], row[label]);
  }
  for (const auto [position, sums] : std::span(memory.data(), lists_end)) {
    const std::uint8_t* list = &weights_[position];
    const std::uint8_t* const end = list + 1 + (std::ptrdiff_t{2} * *list);
    for (++list; list != end; list += 2)
      add_to((*sums)[list[0]], static_cast<std::int8_t>(list[1]));
  }
}

std::vector<Tags> Tagger::tag(std::span<const std::string> words) const {
  const TagContext context(words, word_classes_);
  std::vector<Tags> tags(words.size());
  std::vector<ScoreRow> scores;
  std::vector<std::uint32_t> features;
  const auto score_all = [&](const auto& features_of) {
    features.clear();
    for (int i = 0; i < context.size(); ++i) {
      const auto own = features_of(i);
      features.insert(features.end(), own.begin(), own.end());
    }
    scores.assign(words.size(), {});
    add_weights(features, scores);
  };
  score_all([&](int i) { return context.get_word_features(i); });
  for (int i = 0; i < context.size(); ++i) {
    add_weights(context.get_history_features(i, tags), std::span(scores).subspan(i, 1));
    const auto* best = std::max_element(scores[i].begin(), scores[i].begin() + kPartOfSpeechIds);
    tags[i].part_of_speech = static_cast<std::uint8_t>(best - scores[i].begin());
  }
  score_all([&](int i) { return context.get_entity_features(i, tags); });
  std::vector<EntityScores> entity_scores(words.size());
  for (std::size_t i = 0; i < words.size(); ++i)
    std::copy_n(scores[i].begin(), kEntityLabels, entity_scores[i].begin());
  choose_entities(entity_scores, tags);
  return tags;
}

}  // namespace quoth
