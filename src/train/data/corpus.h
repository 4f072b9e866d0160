// Training examples as tokens, with a report of those that were repaired or skipped.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/thread_pool.h"
#include "datasets/example.h"
#include "inputs/encoder.h"
#include "train/data/alignment.h"
#include "train/data/training_data.h"

namespace quoth {

// The maximum passage length in training, and so the maximum answer length, in tokens.
constexpr std::uint32_t kTrainingWindow = 384;

struct CorpusPassage {
  std::span<const EncodedToken> tokens;
  // Where each sentence begins, and where the last ends. Very long ones count as several.
  std::vector<std::uint32_t> sentences;
  std::uint32_t article = 0;
};

// A teacher's probabilities for the start, or the end, of an answer.
struct TeacherDistribution {
  static constexpr float kLogZero = -1e9F;

  struct Entry {
    std::uint32_t index = 0;
    float log_probability = kLogZero;
  };
  // The most probable tokens. The others have negligible probability.
  std::array<Entry, 12> entries;
  float no_answer = 0;
};

using TeacherDistributions = std::array<TeacherDistribution, 2>;

struct CorpusQuestion {
  std::vector<EncodedToken> tokens;
  // In lower case, without its question mark.
  std::vector<EncodedToken> casual;
  std::uint32_t passage = 0;
  std::optional<TokenRange> answer;
  // Its index in the examples.
  std::size_t example = 0;
  std::unique_ptr<const TeacherDistributions> teacher_distributions = {};
};

struct CorpusReport {
  // The examples' ids, by reason.
  std::map<std::string, std::vector<std::string>> repaired;
  std::map<std::string, std::vector<std::string>> skipped;
  std::size_t answers = 0;
  std::size_t answers_on_token_boundaries = 0;
};

// The consecutive questions that came from one data file.
struct CorpusFile {
  std::string path;
  double weight = 1;
  std::size_t first_question = 0;
  std::size_t question_count = 0;
};

struct Corpus {
  const Encoder* encoder = nullptr;
  // All the passages' tokens.
  std::vector<EncodedToken> tokens;
  std::vector<CorpusPassage> passages;
  std::vector<CorpusQuestion> questions;
  std::vector<CorpusFile> files;
  // The passages that share a file and a title.
  std::vector<std::vector<std::uint32_t>> articles;
  CorpusReport report;
  // A hash of every input to training.
  std::uint64_t fingerprint = 0;
};

// `files` partitions `examples`.
Corpus prepare_corpus(std::span<const Example> examples, std::span<const DataFile> files,
                      const Encoder& encoder, ThreadPool& pool);
Corpus prepare_corpus(std::span<const Example> examples, const Encoder& encoder, ThreadPool& pool);

}  // namespace quoth
