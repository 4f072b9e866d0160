#include "reader/passage_reader.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <deque>
#include <map>
#include <tuple>

#include "reader/decoder.h"
#include "reader/span_boundaries.h"
#include "reader/word_logits.h"
#include "text/segments.h"

namespace quoth {
namespace {

constexpr int kPaperAnswerTokens = 15;

struct PassageReference {
  std::size_t request;
  std::size_t passage;
};

struct DistinctPassage {
  const PassageInput* input;
  // A long question leaves a transformer fewer tokens for the passage.
  std::size_t window_tokens;
  std::vector<PassageReference> references = {};
  // Empty without a prefix, which saves a copy.
  std::string prefixed_text = {};
  SplitText split = {};
  // Word indices: the first after the prefix, each after a blank line, and the word count.
  std::vector<std::size_t> paragraph_starts = {};

  [[nodiscard]] std::string_view get_text() const {
    return input->prefix.empty() ? input->text : prefixed_text;
  }

  void split_text(const Encoder& encoder) {
    if (!input->prefix.empty()) prefixed_text.append(input->prefix).append(input->text);
    split = encoder.split(get_text());
    for (const std::string_view paragraph : split_paragraphs(input->text)) {
      const std::size_t begin = input->prefix.size() + (paragraph.data() - input->text.data());
      paragraph_starts.push_back(
          std::ranges::lower_bound(split.words, begin, {}, &ByteRange::begin) -
          split.words.begin());
    }
    paragraph_starts.push_back(split.words.size());
  }
};

// Encoded by the first thread that needs it and freed by the last, so that a long text is never
// held in this form all at once.
struct PassageWindow {
  const DistinctPassage& passage;
  Window window;
  std::atomic<std::size_t> pending_count;
  std::once_flag encoding = {};
  std::vector<EncodedToken> encoded = {};
};

// One window paired with one question.
struct Sequence {
  PassageWindow* window;
  PassageReference reference;
  RowLayout layout;

  [[nodiscard]] std::size_t get_row_count() const { return layout.rows(window->window.size()); }
};

std::vector<DistinctPassage> find_distinct_passages(std::span<const ReadRequest> requests,
                                                    const Encoder& encoder, std::size_t window) {
  std::vector<DistinctPassage> passages;
  std::map<std::tuple<std::size_t, std::string_view, std::string_view>, std::size_t> indices;
  for (std::size_t request = 0; request < requests.size(); ++request) {
    const std::size_t window_tokens =
        std::min(window, encoder.get_layout(requests[request].question.size()).max_passage_tokens);
    for (std::size_t index = 0; index < requests[request].passages.size(); ++index) {
      const PassageInput& input = requests[request].passages[index];
      const auto [entry, is_new] =
          indices.try_emplace({window_tokens, input.text, input.prefix}, passages.size());
      if (is_new) passages.push_back({&input, window_tokens});
      passages[entry->second].references.push_back({request, index});
    }
  }
  return passages;
}

// Batches are smaller than `preferred_rows` if that is what it takes to use every thread.
std::vector<std::span<const Sequence>> make_batches(std::span<const Sequence> sequences,
                                                    std::size_t preferred_rows,
                                                    std::size_t thread_count) {
  std::size_t remaining_rows = 0;
  for (const Sequence& sequence : sequences) remaining_rows += sequence.get_row_count();
  std::vector<std::span<const Sequence>> batches;
  while (!sequences.empty()) {
    const std::size_t target = std::min(preferred_rows, remaining_rows / thread_count);
    std::size_t count = 1;
    std::size_t rows = sequences[0].get_row_count();
    while (count < sequences.size() && rows + (sequences[count].get_row_count() / 2) < target)
      rows += sequences[count++].get_row_count();
    batches.push_back(sequences.first(count));
    sequences = sequences.subspan(count);
    remaining_rows -= rows;
  }
  return batches;
}

class ReadJob {
 public:
  ReadJob(const PassageReader& reader, std::span<const ReadRequest> requests,
          const AskOptions& options, const WindowObserver& observe)
      : reader_(reader),
        observe_(observe),
        requests_(requests),
        options_(options),
        calibration_(options.paper_rule ? Calibration{.threshold_growth = 0, .retrieval_weight = 0}
                                        : reader.calibration),
        limits_{static_cast<std::size_t>(options.top_k),
                static_cast<std::size_t>(options.paper_rule ? kPaperAnswerTokens
                                                            : options.max_answer_tokens)},
        passages_(find_distinct_passages(requests, reader.encoder, options.window)),
        best_(requests.size()) {}

  std::vector<std::vector<SpanHit>> run() {
    ThreadPool& pool = reader_.pool;
    pool.for_each(passages_.size(),
                  [&](std::size_t i) { passages_[i].split_text(reader_.encoder); });
    std::deque<PassageWindow> windows;
    std::vector<Sequence> sequences;
    for (const DistinctPassage& passage : passages_) {
      const std::size_t overlap = options_.overlap * passage.window_tokens / options_.window;
      for (const Window& window :
           split_into_windows(passage.split.tokens().size(), passage.window_tokens, overlap)) {
        PassageWindow& added = windows.emplace_back(passage, window, passage.references.size());
        for (const PassageReference reference : passage.references)
          sequences.push_back(
              {&added, reference,
               reader_.encoder.get_layout(requests_[reference.request].question.size())});
      }
    }
    const auto batches = make_batches(sequences, reader_.engine.get_preferred_batch_rows(),
                                      pool.count_idle_threads());
    pool.for_each(batches.size(), [&](std::size_t i) { read_batch(batches[i]); });

    std::vector<std::vector<SpanHit>> hits;
    hits.reserve(best_.size());
    for (BestHits& best : best_) hits.push_back(best.take_best(limits_.count));
    return hits;
  }

 private:
  void read_batch(std::span<const Sequence> sequences) {
    check_deadline(options_.deadline);
    std::vector<ExampleTokens> examples;
    for (const Sequence& sequence : sequences) {
      PassageWindow& part = *sequence.window;
      std::call_once(part.encoding, [&] {
        part.encoded = reader_.encoder.encode_passage(part.passage.get_text(), part.passage.split,
                                                      part.window.begin, part.window.size());
      });
      examples.push_back({part.encoded, requests_[sequence.reference.request].question});
    }
    const Logits logits = reader_.engine.run(reader_.encoder.make_batch(examples));
    std::size_t row = 0;
    for (const Sequence& sequence : sequences) {
      const std::size_t row_count = sequence.get_row_count();
      decode_sequence(sequence, std::span(logits.start).subspan(row, row_count),
                      std::span(logits.end).subspan(row, row_count));
      row += row_count;
      if (--sequence.window->pending_count == 0)
        sequence.window->encoded = std::vector<EncodedToken>();
    }
  }

  void decode_sequence(const Sequence& sequence, std::span<const float> start_logits,
                       std::span<const float> end_logits) {
    const DistinctPassage& passage = sequence.window->passage;
    WordLogits words = pool_word_logits(start_logits, end_logits, sequence.layout, passage.split,
                                        sequence.window->window);
    words.window.owned_begin = std::max(words.window.owned_begin, passage.paragraph_starts[0]);
    if (observe_) observe_(sequence.reference.request, passage.split.words, words);
    // Adjusted spans can overlap a better one, and more are then decoded to replace them.
    SpanLimits limits = limits_;
    limits.paragraph_starts = passage.paragraph_starts;
    std::vector<SpanHit> hits;
    for (std::size_t used_count = 0; hits.size() < limits_.count; limits.count *= 2) {
      const std::vector<TokenSpan> spans =
          decode_window(words.logits.start, words.logits.end, words.window, limits);
      for (; used_count < spans.size() && hits.size() < limits_.count; ++used_count) {
        const SpanHit hit = make_hit(passage, sequence.reference, spans[used_count]);
        if (!overlaps_any(hit, hits)) hits.push_back(hit);
      }
      if (spans.size() < limits.count) break;
    }
    best_[sequence.reference.request].add_hits(hits, limits_.count);
  }

  [[nodiscard]] SpanHit make_hit(const DistinctPassage& passage, PassageReference reference,
                                 const TokenSpan& decoded) const {
    const ReadRequest& request = requests_[reference.request];
    const std::string_view text = passage.get_text();
    const auto paragraph_end = std::ranges::upper_bound(passage.paragraph_starts, decoded.first);
    const std::size_t skipped = *std::prev(paragraph_end);
    const auto words = std::span(passage.split.words).subspan(skipped, *paragraph_end - skipped);
    WordSpan span{decoded.first - skipped, decoded.last - skipped};
    if (!options_.paper_rule)
      span = adjust_boundaries(text, words, span, {limits_.max_tokens, request.expects_clause});
    const auto remove_prefix =
        [size = static_cast<std::uint32_t>(passage.input->prefix.size())](ByteRange range) {
          return ByteRange{range.begin - size, range.end - size};
        };
    const ScoreFeatures features{decoded.log_span, decoded.log_null,
                                 std::log(static_cast<double>(request.passages.size())),
                                 request.passages[reference.passage].retrieval_gap};
    return {.passage = reference.passage,
            .answer = remove_prefix({words[span.first].begin, words[span.last].end}),
            .sentence = remove_prefix(find_enclosing_sentences(text, words, span.first, span.last)),
            .score = calibration_.compute_score(features),
            .features = features};
  }

  const PassageReader& reader_;
  const WindowObserver& observe_;
  std::span<const ReadRequest> requests_;
  const AskOptions& options_;
  Calibration calibration_;
  SpanLimits limits_;
  std::vector<DistinctPassage> passages_;
  std::vector<BestHits> best_;
};

}  // namespace

std::vector<std::vector<SpanHit>> PassageReader::read(std::span<const ReadRequest> requests,
                                                      const AskOptions& options,
                                                      const WindowObserver& observe) const {
  check_options(options);
  return ReadJob(*this, requests, options, observe).run();
}

bool PassageReader::accepts_score(double score, const AskOptions& options) const {
  const double model_threshold =
      options.paper_rule ? Calibration().threshold : calibration.threshold;
  return options.always_answer || score >= options.threshold.value_or(model_threshold);
}

}  // namespace quoth
