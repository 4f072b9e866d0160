#include "train/data/teacher.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <mutex>

#include "base/hash.h"
#include "reader/abstention.h"
#include "reader/decoder.h"
#include "train/data/cache.h"

namespace quoth {
namespace {

// Changes with the meaning or layout of a TeacherDistribution.
constexpr int kCacheFormat = 1;
// A stopped run loses at most this many questions' work.
constexpr std::size_t kChunkSize = 2048;

// Here entry.index is a byte offset in the passage.
void insert_top_k(TeacherDistribution& distribution, TeacherDistribution::Entry entry) {
  TeacherDistribution::Entry& least_likely = *std::ranges::min_element(
      distribution.entries, {}, &TeacherDistribution::Entry::log_probability);
  if (entry.log_probability > least_likely.log_probability) least_likely = entry;
}

std::vector<TeacherDistributions> compute_distributions(const PassageReader& teacher,
                                                        std::span<const Example* const> examples) {
  std::vector<ReadRequest> requests(examples.size());
  for (std::size_t i = 0; i < examples.size(); ++i) {
    try {
      requests[i] = {teacher.encoder.encode_question(examples[i]->question),
                     {{*examples[i]->context}}};
    } catch (const UsageError&) {
      // A question that is too long for the teacher is learnt from its answer alone.
      continue;
    }
  }
  std::vector<TeacherDistributions> distributions(examples.size());
  std::mutex mutex;
  const auto observe = [&](std::size_t request, std::span<const ByteRange> words,
                           const WordLogits& read) {
    const std::scoped_lock lock(mutex);
    const Window& window = read.window;
    for (const int side : {0, 1}) {
      const std::vector<float>& logits = side == 0 ? read.logits.start : read.logits.end;
      const auto total = static_cast<float>(log_sum_exp(logits));
      TeacherDistribution& distribution = distributions[request][side];
      distribution.no_answer = std::min(distribution.no_answer, logits[0] - total);
      for (std::size_t word = window.owned_begin; word < window.owned_end; ++word)
        insert_top_k(distribution, {side == 0 ? words[word].begin : words[word].end - 1,
                                    logits[word - window.begin + 1] - total});
    }
  };
  std::ignore = teacher.read(requests, {}, observe);
  return distributions;
}

std::vector<TeacherDistributions> load_or_compute_distributions(
    const PassageReader& teacher, std::uint64_t identity,
    std::span<const Example* const> examples) {
  std::uint64_t key = hash_mix(kCacheFormat, kTokenizerVersion, identity);
  for (const Example* example : examples)
    key = hash_bytes(*example->context, hash_bytes(example->question, key));
  // About four runs over all of SQuAD.
  const CacheEntry entry("teachers", key, 256);
  std::vector<TeacherDistributions> distributions(examples.size());
  if (entry.load(std::as_writable_bytes(std::span(distributions)))) return distributions;
  distributions = compute_distributions(teacher, examples);
  entry.store(std::as_bytes(std::span(distributions)));
  return distributions;
}

void convert_byte_offsets_to_tokens(TeacherDistributions& distributions,
                                    std::span<const ByteRange> tokens) {
  for (TeacherDistribution& distribution : distributions) {
    for (TeacherDistribution::Entry& entry : distribution.entries)
      entry.index =
          std::ranges::upper_bound(tokens, entry.index, {}, &ByteRange::end) - tokens.begin();
  }
}

}  // namespace

void add_teacher_distributions(const PassageReader& teacher, std::uint64_t identity,
                               std::span<const Example> examples, Corpus& corpus) {
  const bool abstains = can_abstain(teacher);
  if (!abstains)
    fmt::println(stderr, "the teacher was never taught to abstain, so it teaches spans only");
  std::vector<CorpusQuestion*> questions;
  std::vector<const Example*> sources;
  for (CorpusQuestion& question : corpus.questions) {
    if (!abstains && !question.answer) continue;
    questions.push_back(&question);
    sources.push_back(&examples[question.example]);
  }
  auto last_report_time = std::chrono::steady_clock::now();
  const std::string* context = nullptr;
  SplitText split;
  for (std::size_t first = 0; first < questions.size(); first += kChunkSize) {
    const auto chunk =
        std::span(sources).subspan(first, std::min(kChunkSize, questions.size() - first));
    std::vector<TeacherDistributions> distributions =
        load_or_compute_distributions(teacher, identity, chunk);
    for (std::size_t i = 0; i < chunk.size(); ++i) {
      if (std::exchange(context, chunk[i]->context.get()) != chunk[i]->context.get())
        split = corpus.encoder->split(*context);
      convert_byte_offsets_to_tokens(distributions[i], split.tokens());
      if (!abstains)
        distributions[i][0].no_answer = distributions[i][1].no_answer =
            TeacherDistribution::kLogZero;
      if (distributions[i][0].entries[0].log_probability > TeacherDistribution::kLogZero)
        questions[first + i]->teacher_distributions =
            std::make_unique<TeacherDistributions>(distributions[i]);
    }
    if (const auto now = std::chrono::steady_clock::now();
        now - last_report_time > std::chrono::seconds(20)) {
      fmt::println(stderr, "the teacher has read {} of {} questions", first + chunk.size(),
                   questions.size());
      last_report_time = now;
    }
  }
}

}  // namespace quoth
