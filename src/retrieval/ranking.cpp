#include "retrieval/ranking.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_set>

#include "retrieval/embedding.h"

namespace quoth {
namespace {

// Like select_top_k_indices without keys. One pass, in which most scores fail one comparison.
std::vector<std::size_t> select_highest(std::span<const float> scores, std::size_t count) {
  const auto is_better = [&](std::size_t left, std::size_t right) {
    return scores[left] > scores[right] || (scores[left] == scores[right] && left < right);
  };
  std::vector<std::size_t> indices;
  float cutoff = -INFINITY;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    if (!(scores[i] > cutoff)) continue;
    indices.push_back(i);
    if (indices.size() < 2 * count) continue;
    std::ranges::nth_element(indices, indices.begin() + static_cast<std::ptrdiff_t>(count - 1),
                             is_better);
    indices.resize(count);
    cutoff = scores[indices.back()];
  }
  std::ranges::sort(indices, is_better);
  indices.resize(std::min(count, indices.size()));
  return indices;
}

}  // namespace

std::vector<std::size_t> select_top_k_indices(
    std::span<const float> scores, std::size_t count,
    const std::function<std::uint64_t(std::size_t)>& get_key) {
  count = std::min(count, scores.size());
  if (count == 0) return {};
  if (!get_key) return select_highest(scores, count);
  for (std::size_t depth = 2 * count;; depth *= 8) {
    std::vector<std::size_t> indices;
    std::unordered_set<std::uint64_t> keys;
    for (const std::size_t i : select_highest(scores, depth)) {
      if (keys.insert(get_key(i)).second) indices.push_back(i);
      if (indices.size() == count) return indices;
    }
    if (depth >= scores.size()) return indices;
  }
}

std::string format_search_text(const HeadingPath& headings, std::string_view text) {
  return format_heading_prefix(headings).append(text);
}

std::uint32_t measure_length(std::string_view search_text) {
  return std::ranges::count_if(search_text, [](unsigned char byte) { return byte > ' '; });
}

std::vector<float> compute_lexical_scores(std::span<const std::vector<Posting>> postings,
                                          std::span<const std::uint32_t> lengths) {
  constexpr float kK1 = 1.2F;
  constexpr float kB = 0.75F;
  const auto passage_count = static_cast<float>(lengths.size());
  const float mean_length =
      static_cast<float>(std::reduce(lengths.begin(), lengths.end(), std::uint64_t{1})) /
      passage_count;
  std::vector<float> scores(lengths.size());
  float best_score = 0;
  for (const std::vector<Posting>& term_postings : postings) {
    const auto match_count = static_cast<float>(term_postings.size());
    const float idf = std::log1p((passage_count - match_count + 0.5F) / (match_count + 0.5F));
    for (const Posting posting : term_postings) {
      const auto frequency = static_cast<float>(posting.frequency);
      const float relative_length =
          static_cast<float>(lengths[posting.passage_index]) / mean_length;
      float& score = scores[posting.passage_index];
      score += idf * frequency / (frequency + (kK1 * (1 - kB + (kB * relative_length))));
      best_score = std::max(best_score, score);
    }
  }
  if (best_score > 0) {
    for (float& score : scores) score /= best_score;
  }
  return scores;
}

float choose_embedding_weight(std::string_view question, std::span<const float> lexical_scores,
                              const std::function<std::string(std::size_t)>& get_text) {
  constexpr std::size_t kSampleCount = 3;
  // The minimum still orders the passages that have no term of the question.
  constexpr float kMinWeight = 0.01F;
  constexpr float kMaxWeight = 0.75F;
  constexpr float kForeignCoverage = 0.6F;
  constexpr float kEnglishCoverage = 0.75F;
  std::vector<std::string> samples;
  for (const std::size_t i : select_top_k_indices(lexical_scores, kSampleCount)) {
    if (lexical_scores[i] > 0) samples.push_back(get_text(i));
  }
  if (samples.empty()) return kMaxWeight;
  std::vector<std::string_view> texts(samples.begin(), samples.end());
  texts.push_back(question);
  const float fraction = (measure_vocabulary_coverage(texts) - kForeignCoverage) /
                         (kEnglishCoverage - kForeignCoverage);
  return std::lerp(kMinWeight, kMaxWeight, std::clamp(fraction, 0.0F, 1.0F));
}

}  // namespace quoth
