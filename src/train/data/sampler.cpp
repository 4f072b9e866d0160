#include "train/data/sampler.h"

#include <algorithm>
#include <cmath>

#include "inputs/batcher.h"

namespace quoth {
namespace {

// Sentences of a passage, both inclusive.
struct SentenceRange {
  std::size_t first;
  std::size_t last;

  [[nodiscard]] TokenRange to_token_range(const CorpusPassage& passage) const {
    return {passage.sentences[first], passage.sentences[last + 1]};
  }
};

std::size_t find_sentence_index(const CorpusPassage& passage, std::uint32_t token) {
  return std::ranges::upper_bound(passage.sentences, token) - passage.sentences.begin() - 1;
}

std::span<const EncodedToken> get_tokens(const CorpusPassage& passage, TokenRange range) {
  return std::span(passage.tokens).subspan(range.begin, range.size());
}

// The sentence with most word overlap with the question. Longer words are rarer, and count for
// more.
std::size_t find_best_matching_sentence(const CorpusPassage& passage,
                                        const CorpusQuestion& question) {
  std::vector<std::ptrdiff_t> overlap(passage.sentences.size() - 1);
  for (std::size_t i = 0; i < overlap.size(); ++i) {
    const auto sentence = get_tokens(passage, SentenceRange{i, i}.to_token_range(passage));
    for (const EncodedToken& word : question.tokens) {
      const auto length = std::ranges::find(word.form.characters, 0) - word.form.characters.begin();
      if (matches_question(word, sentence)) overlap[i] += std::min<std::ptrdiff_t>(length, 6);
    }
  }
  return std::ranges::max_element(overlap) - overlap.begin();
}

// Adds neighbouring sentences on either side, for as long as they fit.
TokenRange expand_range(const CorpusPassage& passage, SentenceRange selected,
                        std::uint32_t max_tokens, Random& random) {
  while (true) {
    const SentenceRange before{selected.first - 1, selected.last};
    const SentenceRange after{selected.first, selected.last + 1};
    const bool fits_before =
        selected.first > 0 && before.to_token_range(passage).size() <= max_tokens;
    const bool fits_after = after.last + 1 < passage.sentences.size() &&
                            after.to_token_range(passage).size() <= max_tokens;
    if (!fits_before && !fits_after) return selected.to_token_range(passage);
    selected = fits_before && (!fits_after || random.draw_index(2) == 0) ? before : after;
  }
}

TrainingExample make_positive_example(const Corpus& corpus, const CorpusQuestion& question,
                                      std::uint32_t max_tokens, Random& random) {
  const CorpusPassage& passage = corpus.passages[question.passage];
  TokenRange range{0, static_cast<std::uint32_t>(passage.tokens.size())};
  if (range.size() > max_tokens) {
    const std::size_t best_match = find_best_matching_sentence(passage, question);
    SentenceRange selected{best_match, best_match};
    if (question.answer) {
      selected = {find_sentence_index(passage, question.answer->begin),
                  find_sentence_index(passage, question.answer->end - 1)};
      // The best match is often the answer's antecedent or a hard distractor. It must fit in
      // max_tokens, or passage length would reveal that there is an answer.
      const SentenceRange both{std::min(selected.first, best_match),
                               std::max(selected.last, best_match)};
      if (both.to_token_range(passage).size() <= max_tokens) selected = both;
    }
    range = expand_range(passage, selected, max_tokens, random);
  }
  TrainingExample example{get_tokens(passage, range), question.tokens};
  if (question.answer) {
    example.start = static_cast<std::int32_t>(question.answer->begin - range.begin + 1);
    example.end = static_cast<std::int32_t>(question.answer->end - range.begin);
  }
  return example;
}

// Returns nullopt if every sampled passage contains the answer.
std::optional<TrainingExample> make_negative_example(const Corpus& corpus,
                                                     const CorpusQuestion& question,
                                                     bool same_article, std::uint32_t max_tokens,
                                                     Random& random) {
  const CorpusPassage& own = corpus.passages[question.passage];
  const std::vector<std::uint32_t>& article = corpus.articles[own.article];
  for (int attempt = 0; attempt < 8; ++attempt) {
    const CorpusPassage& other =
        corpus.passages[same_article && attempt < 4 ? article[random.draw_index(article.size())]
                                                    : random.draw_index(corpus.passages.size())];
    const std::size_t sentence = random.draw_index(other.sentences.size() - 1);
    const auto tokens =
        get_tokens(other, expand_range(other, {sentence, sentence}, max_tokens, random));
    constexpr auto kKey = &EncodedToken::match_key;
    if (!question.answer ||
        std::ranges::search(tokens, get_tokens(own, *question.answer), {}, kKey, kKey).empty()) {
      return TrainingExample{tokens, question.tokens};
    }
  }
  return std::nullopt;
}

// Even one sentence can exceed a transformer's sequence length. The answer is kept.
void truncate_passage(TrainingExample& example, RowLayout layout) {
  const std::size_t first =
      example.end - std::min<std::size_t>(example.end, layout.max_passage_tokens);
  example.passage =
      example.passage.subspan(first, std::min(example.passage.size(), layout.max_passage_tokens));
  if (example.start == 0) return;
  const auto shift = static_cast<std::int32_t>(layout.before_passage - 1 - first);
  example.start += shift;
  example.end += shift;
}

// The teacher read the whole passage. Probability outside the sampled range is dropped.
void add_soft_targets(TrainingExample& example, const TeacherDistributions& distributions,
                      std::size_t first_token, RowLayout layout, double temperature) {
  for (std::size_t side = 0; side < distributions.size(); ++side) {
    std::vector<TrainingExample::SoftTarget>& targets = example.soft_targets.at(side);
    float total = 0;
    const auto add = [&](std::size_t row, float log_probability) {
      targets.push_back({static_cast<std::int32_t>(row),
                         static_cast<float>(std::exp(log_probability / temperature))});
      total += targets.back().weight;
    };
    add(0, distributions[side].no_answer);
    for (const TeacherDistribution::Entry entry : distributions[side].entries) {
      if (entry.index >= first_token && entry.index - first_token < example.passage.size())
        add(layout.before_passage + entry.index - first_token, entry.log_probability);
    }
    // If the teacher's answer is outside the range, the remainder is noise.
    if (total < 0.1F) {
      example.soft_targets = {};
      return;
    }
    for (TrainingExample::SoftTarget& target : targets) target.weight /= total;
  }
}

std::size_t count_draws_per_epoch(const CorpusFile& file) {
  if (file.question_count == 0) return 0;
  return std::max(1L, std::lround(file.weight * static_cast<double>(file.question_count)));
}

}  // namespace

Sampler::Sampler(const Corpus& corpus, Recipe recipe, std::uint64_t seed)
    : corpus_(corpus), recipe_(std::move(recipe)), seed_(seed) {
  std::size_t draw_count = 0;
  for (const CorpusFile& file : corpus.files) draw_count += count_draws_per_epoch(file);
  epoch_size_ = static_cast<std::size_t>(static_cast<double>(draw_count) * (1 + recipe_.negatives));
}

void Sampler::start_epoch(std::uint64_t epoch) {
  epoch_questions_.clear();
  for (const CorpusFile& file : corpus_.files) {
    const std::size_t count = file.question_count;
    if (count == 0) continue;
    const std::size_t draw_count = count_draws_per_epoch(file);
    const std::size_t remainder = draw_count % count;
    for (std::size_t i = 0; i < draw_count - remainder; ++i)
      epoch_questions_.push_back(file.first_question + (i % count));
    // The weight's fractional part cycles through one permutation, so epochs cover every question.
    const auto cycle = Random(hash_mix(seed_, 2, file.first_question)).draw_permutation(count);
    for (std::size_t i = 0; i < remainder; ++i)
      epoch_questions_.push_back(file.first_question + cycle[((epoch * remainder) + i) % count]);
  }
  order_ = Random(hash_mix(seed_, 0, epoch)).draw_permutation(epoch_size_);
  shuffled_epoch_ = epoch;
}

TrainingExample Sampler::draw(std::uint64_t position, double progress) {
  if (const std::uint64_t epoch = position / epoch_size_; shuffled_epoch_ != epoch)
    start_epoch(epoch);
  Random random(hash_mix(seed_, 1, position));
  const bool is_shortened =
      progress < recipe_.short_share && random.draw_uniform() >= recipe_.kept_whole;
  const std::uint32_t max_tokens = is_shortened ? recipe_.short_tokens : kTrainingWindow;
  const std::size_t slot = order_[position % epoch_size_];
  const bool negative = slot >= epoch_questions_.size();
  const CorpusQuestion& question =
      corpus_.questions[epoch_questions_[negative ? random.draw_index(epoch_questions_.size())
                                                  : slot]];

  std::optional<TrainingExample> example;
  if (negative) {
    const bool same_article = random.draw_uniform() < recipe_.negatives_from_same_article;
    example = make_negative_example(corpus_, question, same_article, max_tokens, random);
  }
  const bool own = !example;
  if (own) example = make_positive_example(corpus_, question, max_tokens, random);
  if (random.draw_uniform() < recipe_.casual_questions) example->question = question.casual;
  const RowLayout layout = corpus_.encoder->get_layout(example->question.size());
  truncate_passage(*example, layout);
  if (own && question.teacher_distributions) {
    add_soft_targets(*example, *question.teacher_distributions,
                     example->passage.data() - corpus_.passages[question.passage].tokens.data(),
                     layout, recipe_.teacher_temperature);
  }
  example->key = random.draw_bits();
  return *std::move(example);
}

double Sampler::estimate_token_growth() {
  constexpr std::uint64_t kSampleSize = 256;
  const auto count_tokens = [&](double progress) {
    std::size_t tokens = 0;
    for (std::uint64_t position = 0; position < kSampleSize; ++position) {
      const TrainingExample example = draw(position, progress);
      tokens += example.passage.size() + example.question.size();
    }
    return static_cast<double>(tokens);
  };
  return count_tokens(1) / count_tokens(0);
}

}  // namespace quoth
