// Samples training examples. An example depends on the seed and its position in the run alone,
// so a run repeats however it is split among threads, machines or restarts.
#pragma once

#include <cstdint>
#include <vector>

#include "base/random.h"
#include "train/data/corpus.h"
#include "train/data/recipe.h"

namespace quoth {

struct TrainingExample {
  std::span<const EncodedToken> passage;
  std::span<const EncodedToken> question;
  // Rows of the model's output: 0 for no answer.
  std::int32_t start = 0;
  std::int32_t end = 0;
  std::uint64_t key = 0;
  // The teacher's start and end distributions. Each sums to 1, or both are empty.
  struct SoftTarget {
    std::int32_t row;
    float weight;
  };
  std::array<std::vector<SoftTarget>, 2> soft_targets = {};
};

class Sampler {
 public:
  // The corpus must outlive the sampler and its examples.
  Sampler(const Corpus& corpus, Recipe recipe, std::uint64_t seed);

  // Each question as often as its file's weight, plus the recipe's fraction of negatives.
  [[nodiscard]] std::size_t get_epoch_size() const { return epoch_size_; }
  // `progress` through the run decides whether the passage is shortened.
  TrainingExample draw(std::uint64_t position, double progress);
  // The ratio of tokens per example after and during the phase with shortened passages.
  double estimate_token_growth();

 private:
  void start_epoch(std::uint64_t epoch);

  const Corpus& corpus_;
  Recipe recipe_;
  std::uint64_t seed_;
  std::size_t epoch_size_ = 0;
  std::optional<std::uint64_t> shuffled_epoch_;
  // The current epoch's question indices, with repeats.
  std::vector<std::uint32_t> epoch_questions_;
  // A permutation of the epoch's examples. Values past epoch_questions_ are negatives.
  std::vector<std::uint32_t> order_;
};

}  // namespace quoth
