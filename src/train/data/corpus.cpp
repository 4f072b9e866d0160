#include "train/data/corpus.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/fail.h"
#include "base/hash.h"
#include "text/question.h"
#include "text/segments.h"
#include "train/data/passage_cache.h"

namespace quoth {
namespace {

constexpr std::uint32_t kMaxSentenceTokens = 100;

std::vector<std::uint32_t> find_sentence_starts(std::string_view text, const SplitText& split) {
  const std::span<const ByteRange> tokens = split.tokens();
  std::vector<std::uint32_t> starts = {0};
  std::size_t word = 1;
  for (std::uint32_t i = 1; i < tokens.size(); ++i) {
    bool is_start = i - starts.back() >= kMaxSentenceTokens;
    for (; word < split.words.size() && split.words[word].begin <= tokens[i].begin; ++word)
      is_start = is_start || starts_sentence(text, split.words, word);
    if (is_start) starts.push_back(i);
  }
  starts.push_back(static_cast<std::uint32_t>(tokens.size()));
  return starts;
}

// The first of the example's answers that can be found.
Alignment align_first_answer(const Example& example, std::span<const Answer> answers,
                             std::span<const ByteRange> tokens, std::size_t max_tokens) {
  Alignment found;
  for (const Answer& answer : answers) {
    found = align_answer(answer, example.question, *example.context, tokens);
    if (found.tokens && found.tokens->size() > std::min<std::size_t>(max_tokens, kTrainingWindow))
      found = {std::nullopt, "its answer is longer than a window"};
    if (found.tokens) break;
  }
  return found;
}

class CorpusBuilder {
 public:
  explicit CorpusBuilder(const Encoder& encoder) : encoder_(encoder) { corpus_.encoder = &encoder; }

  // Ids need only be unique within a file, so with several the report qualifies them.
  void begin_file(const DataFile& file, bool qualify_ids) {
    if (!corpus_.files.empty())
      corpus_.fingerprint = hash_mix(corpus_.fingerprint, corpus_.questions.size());
    corpus_.files.push_back({file.path, file.weight, corpus_.questions.size()});
    id_prefix_ = qualify_ids ? file.path + ':' : "";
    articles_.clear();
  }

  void add(const Example& example, std::size_t example_index) {
    const std::string name = id_prefix_ + example.name();
    CorpusReport& report = corpus_.report;
    if (example.error || !example.answers) {
      return report.skipped[example.error.value_or("it has no answer field")].push_back(name);
    }
    CorpusQuestion question;
    try {
      question = {encoder_.encode_question(example.question),
                  encoder_.encode_question(make_casual_question(example.question)),
                  0,
                  {},
                  example_index};
    } catch (const UsageError&) {
      return report.skipped["its question is too long for this model"].push_back(name);
    }
    const std::optional<std::uint32_t> passage = add_passage(example);
    if (!passage) return report.skipped["its context is empty"].push_back(name);
    Alignment answer;
    if (!example.answers->empty()) {
      answer = align_first_answer(
          example, *example.answers, splits_[*passage].tokens(),
          encoder_.get_layout(std::max(question.tokens.size(), question.casual.size()))
              .max_passage_tokens);
      if (!answer.tokens) return report.skipped[answer.note].push_back(name);
      if (!answer.note.empty()) report.repaired[answer.note].push_back(name);
      ++report.answers;
      report.answers_on_token_boundaries += answer.on_token_boundaries ? 1 : 0;
    }
    question.passage = *passage;
    question.answer = answer.tokens;
    corpus_.questions.push_back(std::move(question));
    ++corpus_.files.back().question_count;
    const TokenRange range = answer.tokens.value_or(TokenRange());
    corpus_.fingerprint = hash_mix(hash_bytes(example.question, corpus_.fingerprint), *passage,
                                   range.begin, range.end);
  }

  Corpus finish(ThreadPool& pool) && {
    corpus_.tokens = encode_passages(texts_, splits_, encoder_, pool);
    std::size_t first = 0;
    for (CorpusPassage& passage : corpus_.passages) {
      passage.tokens = std::span(corpus_.tokens).subspan(first, passage.sentences.back());
      first += passage.tokens.size();
    }
    return std::move(corpus_);
  }

 private:
  std::optional<std::uint32_t> add_passage(const Example& example) {
    const std::string_view text = *example.context;
    if (const auto known = passages_.find(text); known != passages_.end()) return known->second;
    SplitText split = encoder_.split(text);
    if (split.tokens().empty()) return std::nullopt;
    const auto passage = static_cast<std::uint32_t>(texts_.size());
    const std::uint32_t article =
        articles_.try_emplace(example.title, corpus_.articles.size()).first->second;
    if (article == corpus_.articles.size()) corpus_.articles.emplace_back();
    corpus_.articles[article].push_back(passage);
    corpus_.passages.push_back({{}, find_sentence_starts(text, split), article});
    corpus_.fingerprint = hash_mix(hash_bytes(text, corpus_.fingerprint), article);
    passages_.emplace(text, passage);
    texts_.push_back(text);
    splits_.push_back(std::move(split));
    return passage;
  }

  const Encoder& encoder_;
  Corpus corpus_;
  std::string id_prefix_;
  std::unordered_map<std::string_view, std::uint32_t> passages_;
  std::unordered_map<std::string_view, std::uint32_t> articles_;
  std::vector<std::string_view> texts_;
  std::vector<SplitText> splits_;
};

}  // namespace

Corpus prepare_corpus(std::span<const Example> examples, std::span<const DataFile> files,
                      const Encoder& encoder, ThreadPool& pool) {
  CorpusBuilder builder(encoder);
  std::size_t index = 0;
  for (const DataFile& file : files) {
    builder.begin_file(file, files.size() > 1);
    for (const std::size_t end = index + file.example_count; index < end; ++index)
      builder.add(examples[index], index);
  }
  return std::move(builder).finish(pool);
}

Corpus prepare_corpus(std::span<const Example> examples, const Encoder& encoder, ThreadPool& pool) {
  return prepare_corpus(examples, std::array{DataFile{"", 1, examples.size()}}, encoder, pool);
}

}  // namespace quoth
