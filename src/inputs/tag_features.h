// What the tagger looks at, shared by tagging and by its training. Stored taggers depend on it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/hash_index.h"
#include "inputs/tag_set.h"

namespace quoth {

// A word's class, from clustering word vectors, is kFineClasses * its coarse class + a finer one.
constexpr int kFineClasses = 32;

// Word classes and features are stored under 32-bit keys.
std::uint32_t hash_word_class(std::string_view lower);

class TagContext {
 public:
  // `words` are normal forms, so spacing cannot be a feature.
  TagContext(std::span<const std::string> words, const HashIndex& word_classes);

  [[nodiscard]] int size() const { return static_cast<int>(traits_.size()) - (2 * kMargin); }

  // These do not depend on any tag, so they can be fetched ahead.
  [[nodiscard]] std::array<std::uint32_t, 22> get_word_features(int index) const;
  // `tags` holds parts of speech up to `index`, exclusive.
  [[nodiscard]] std::array<std::uint32_t, 4> get_history_features(int index,
                                                                  std::span<const Tags> tags) const;
  // `tags` holds every part of speech.
  [[nodiscard]] std::array<std::uint32_t, 30> get_entity_features(int index,
                                                                  std::span<const Tags> tags) const;

 private:
  static constexpr int kMargin = 3;

  struct Traits {
    std::uint64_t word = 0;
    std::uint64_t lower = 0;
    std::uint64_t shape = 0;
    std::uint64_t prefix = 0;
    std::array<std::uint64_t, 4> suffixes = {};
    std::uint32_t fine_class = 0;
    std::uint32_t coarse_class = 0;
    // Lower case, capitalised, digit or other.
    std::uint32_t initial = 0;
  };

  static Traits describe(const std::string& word, const HashIndex& word_classes);

  std::vector<Traits> traits_;
};

using EntityScores = std::array<std::int32_t, kEntityLabels>;

// Sets the best labels that form whole entities, each of one type.
void choose_entities(std::span<const EntityScores> scores, std::span<Tags> tags);

}  // namespace quoth
