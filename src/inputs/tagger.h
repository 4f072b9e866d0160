// Tags parts of speech and named entities, with two averaged perceptrons.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/hash_index.h"
#include "base/safetensors.h"
#include "inputs/tag_features.h"

namespace quoth {

// The file holds "class_keys" with "classes", and "feature_keys" with "weights". Each feature's
// weights are a count, then that many pairs of a label and an int8 weight.
class Tagger {
 public:
  explicit Tagger(TensorFile file);

  // Takes the normal forms of a passage's tokens.
  [[nodiscard]] std::vector<Tags> tag(std::span<const std::string> words) const;
  [[nodiscard]] const TensorFile& file() const { return file_; }

 private:
  // A value for each label, in whole vectors. No token has enough features to overflow a score.
  static constexpr std::size_t kRowSize = std::size_t{kEntityLabels + 15} / 16 * 16;
  using WeightRow = std::array<std::int8_t, kRowSize>;
  using ScoreRow = std::array<std::int16_t, kRowSize>;

  // Each token has the same number of features, and `scores` a row for each token.
  void add_weights(std::span<const std::uint32_t> features, std::span<ScoreRow> scores) const;

  TensorFile file_;
  std::span<const std::uint8_t> weights_;
  // The long lists again, in the form that is quickest to add. They are few, but the most used.
  std::vector<WeightRow> rows_;
  HashIndex word_classes_;
  // A list's place in weights_, or, counting on from its end, a row's in rows_.
  HashIndex features_;
};

}  // namespace quoth
