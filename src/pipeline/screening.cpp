#include "pipeline/screening.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "reader/decoder.h"
#include "retrieval/ranking.h"
#include "text/segments.h"
#include "text/utf8.h"

namespace quoth {
namespace {

// The fast model reads only English, and must not filter for a model that reads more. Nearly all
// English text has one of these words, and is ASCII but for a few characters.
bool is_english(std::string_view text) {
  constexpr auto kWords =
      std::to_array<std::string_view>({"what", "who", "whom", "whose", "when", "where", "which",
                                       "why", "how", "the", "did", "does", "and", "with"});
  const std::string lower = to_lower(text);
  return 5 * count_code_points(text) >= 4 * text.size() &&
         std::ranges::any_of(tokenize(lower), [&](ByteRange word) {
           return std::ranges::contains(kWords, word.in(lower));
         });
}

// The shortest run of sentences in which the answer starts with `min_probability`, or else all.
std::string_view select_sentences(std::string_view text, std::span<const ByteRange> words,
                                  std::span<const float> start_logits, double min_probability) {
  const double total = log_sum_exp(start_logits);
  std::vector<std::size_t> starts;
  // The cumulative probability of the sentences before each.
  std::vector<double> sums;
  double sum = 0;
  for (std::size_t word = 0; word <= words.size(); ++word) {
    if (word == words.size() || starts_sentence(text, words, word)) {
      starts.push_back(word);
      sums.push_back(sum);
    }
    if (word < words.size()) sum += std::exp(start_logits[word] - total);
  }
  std::size_t begin = 0;
  std::size_t end = words.size();
  for (std::size_t first = 0; first + 1 < starts.size(); ++first) {
    const std::size_t stop =
        std::ranges::lower_bound(sums, sums[first] + min_probability) - sums.begin();
    if (stop > first && stop < starts.size() && starts[stop] - starts[first] < end - begin)
      std::tie(begin, end) = std::pair(starts[first], starts[stop]);
  }
  return ByteRange{words[begin].begin, words[end - 1].end}.in(text);
}

// `scores` is NaN for a candidate that was not screened. Half of `max_count` goes to the
// retriever's best, whatever their scores.
void keep_best_candidates(std::vector<Candidate>& candidates, std::span<const float> scores,
                          std::size_t max_count) {
  const std::size_t reserved_count = (max_count + 1) / 2;
  std::vector<float> priorities(scores.size());
  for (std::size_t i = 0; i < scores.size(); ++i)
    priorities[i] = std::isnan(scores[i]) ? -1 : scores[i] + (i < reserved_count ? 2.0F : 0.0F);
  const std::vector<std::size_t> best = select_top_k_indices(priorities, max_count);
  std::vector<Candidate> kept;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    if (std::isnan(scores[i]) || std::ranges::contains(best, i)) kept.push_back(candidates[i]);
  }
  candidates = std::move(kept);
}

}  // namespace

void Screener::screen_candidates(std::span<const Query> queries, std::span<Retrieval> retrievals,
                                 const AskOptions& options) const {
  const std::size_t max_count = options.screen_passages;
  for (auto [query, retrieval] : std::views::zip(queries, retrievals)) {
    std::vector<Candidate>& candidates = retrieval.candidates;
    const bool removes_passages = max_count > 0 && candidates.size() > max_count;
    const bool trims_sentences = options.screen_sentences < 1 && !candidates.empty();
    if (!(removes_passages || trims_sentences) || !is_english(query.question)) continue;
    std::call_once(load_flag_, [&] { model_.emplace(ReaderOptions{.model = kFastModel}, pool_); });
    const PassageReader reader =
        model_->get_reader();  // NOLINT(bugprone-unchecked-optional-access)

    // One request for each passage, so that each gets a score.
    std::vector<ReadRequest> requests(candidates.size(),
                                      {reader.encoder.encode_question(query.question)});
    for (auto [request, candidate] : std::views::zip(requests, candidates)) {
      if (is_english(candidate.text)) request.passages.push_back({candidate.text});
    }
    const auto trim_passage = [&](std::size_t index, std::span<const ByteRange> words,
                                  const WordLogits& read) {
      if (trims_sentences && read.window.size() == words.size())
        candidates[index].text =
            select_sentences(candidates[index].text, words, std::span(read.logits.start).subspan(1),
                             options.screen_sentences);
    };
    std::vector<float> scores;
    for (const auto& hits : reader.read(requests, {.deadline = options.deadline}, trim_passage))
      scores.push_back(hits.empty() ? NAN : static_cast<float>(hits.front().score));
    if (removes_passages) keep_best_candidates(candidates, scores, max_count);
  }
}

}  // namespace quoth
