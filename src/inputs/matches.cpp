#include "inputs/matches.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "base/hash.h"
#include "kernels/matmul.h"

namespace quoth {
namespace {

// Rough, but the same for "govern", "governed" and "Government", and for "city" and "cities".
std::uint64_t hash_stem(const TokenForm& word) {
  constexpr std::size_t kShortest = 3;
  constexpr std::size_t kLongest = 6;
  std::string stem;
  for (const std::uint8_t id : word.characters) {
    if (id != 0) stem += static_cast<char>(id >= 'A' && id <= 'Z' ? id + ('a' - 'A') : id);
  }
  for (const std::string_view ending : {"s", "ing", "ed", "ly", "e", "y", "i"}) {
    if (stem.size() >= kShortest + ending.size() && stem.ends_with(ending))
      stem.resize(stem.size() - ending.size());
  }
  if (stem.size() > kShortest && stem.back() == stem[stem.size() - 2] && stem.back() > '9')
    stem.pop_back();
  return hash_bytes(std::string_view(stem).substr(0, stem[0] > '9' ? kLongest : stem.size()));
}

// One side of an example.
struct Side {
  std::span<const EncodedToken> tokens;
  std::span<const std::int32_t> words;
  float* features;
  std::vector<std::uint64_t> stems = {};
  // The token before each, passing over a hyphen, so that "worst-case" pairs as "worst case" does.
  std::vector<std::ptrdiff_t> before = {};

  void find_stems(std::span<const std::uint64_t> of_words) {
    for (std::ptrdiff_t i = 0; i < std::ssize(tokens); ++i) {
      stems.push_back(of_words[words[i]]);
      before.push_back(i > 1 && tokens[i - 1].form.characters[0] == '-' ? i - 2 : i - 1);
    }
  }

  void raise(std::ptrdiff_t token, int kind, float value) const {
    float& feature = features[(token * kMatchKinds) + kind];
    feature = std::max(feature, value);
  }
};

enum Kind : std::uint8_t { kWord, kStem, kPair, kSimilarity };

void compare(const Side& passage, const Side& question, kernels::ConstMatrix likeness) {
  for (std::ptrdiff_t p = 0; p < std::ssize(passage.tokens); ++p) {
    for (std::ptrdiff_t q = 0; q < std::ssize(question.tokens); ++q) {
      const auto raise = [&](std::ptrdiff_t in_passage, std::ptrdiff_t in_question, Kind kind,
                             float value) {
        passage.raise(in_passage, kind, value);
        question.raise(in_question, kind, value);
      };
      raise(p, q, kSimilarity, likeness.row(p)[q]);
      if (passage.stems[p] != question.stems[q]) continue;
      raise(p, q, kStem, 1);
      if (passage.tokens[p].match_key == question.tokens[q].match_key) raise(p, q, kWord, 1);
      const std::ptrdiff_t p_before = passage.before[p];
      const std::ptrdiff_t q_before = question.before[q];
      if (p_before < 0 || q_before < 0 || passage.stems[p_before] != question.stems[q_before])
        continue;
      raise(p, q, kPair, 1);
      raise(p_before, q_before, kPair, 1);
    }
  }
}

}  // namespace

void add_matches(std::span<const ExampleTokens> examples, Batch& batch) {
  const int words = batch.row_count(Rows::word);
  const std::vector<float>& all = batch.features[Feature::word_vectors];
  const kernels::ConstMatrix vectors =
      kernels::dense(all.data(), words, static_cast<int>(all.size()) / words);
  std::vector<std::uint64_t> stems(words);
  std::vector<float> inverse_lengths(words);
  for (int word = 0; word < words; ++word) {
    TokenForm spelling;
    const kernels::Sequences characters{batch.offsets[Rows::character]};
    std::copy_n(&batch.ids[Ids::characters][characters.offsets[word]], characters.length(word),
                spelling.characters.begin());
    stems[word] = hash_stem(spelling);
    const float square = kernels::dot(vectors.row(word), vectors.row(word), vectors.columns);
    inverse_lengths[word] = square > 0 ? 1 / std::sqrt(square) : 0;
  }
  const auto side = [&](std::span<const EncodedToken> tokens, Rows rows, Ids index, Feature feature,
                        std::size_t example) {
    batch.features[feature].resize(static_cast<std::size_t>(batch.row_count(rows)) * kMatchKinds);
    // A passage's first row is no token.
    const std::size_t first = batch.offsets[rows][example + 1] - tokens.size();
    Side made{tokens, std::span(batch.ids[index]).subspan(first, tokens.size()),
              batch.features[feature].data() + (first * kMatchKinds)};
    made.find_stems(stems);
    return made;
  };
  const auto unit_vectors = [&](const Side& of, kernels::Buffer<float>& memory) {
    const kernels::Matrix out = memory.matrix(static_cast<int>(of.words.size()), vectors.columns);
    for (int row = 0; const std::int32_t word : of.words) {
      std::transform(vectors.row(word), vectors.row(word + 1), out.row(row++),
                     [factor = inverse_lengths[word]](float value) { return factor * value; });
    }
    return out;
  };
  thread_local std::array<kernels::Buffer<float>, 3> memory;
  for (std::size_t i = 0; i < examples.size(); ++i) {
    const Side passage =
        side(examples[i].passage, Rows::passage, Ids::passage_words, Feature::passage_matches, i);
    const Side question = side(examples[i].question, Rows::question, Ids::question_words,
                               Feature::question_matches, i);
    const kernels::Matrix left = unit_vectors(passage, memory[0]);
    const kernels::Matrix right = unit_vectors(question, memory[1]);
    const kernels::Matrix likeness = memory[2].matrix(left.rows, right.rows);
    multiply(left, kernels::transposed(right), likeness);
    compare(passage, question, likeness);
  }
}

}  // namespace quoth
