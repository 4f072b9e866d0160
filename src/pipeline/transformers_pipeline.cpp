#include "pipeline/transformers_pipeline.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/fail.h"
#include "documents/source_location.h"
#include "reader/decoder.h"
#include "retrieval/document_retriever.h"
#include "text/question.h"
#include "text/utf8.h"

namespace quoth {
namespace {

struct PipelineExample {
  std::string_view context;
  std::vector<EncodedToken> question;
  SplitText split;
  RowLayout layout;
  std::vector<Window> windows = {};
  // By window, with ranges in place of tokens.
  std::vector<std::vector<std::pair<ByteRange, double>>> spans = {};
  std::vector<double> no_answer = {};
};

PipelineExample prepare_example(const Encoder& encoder, const Query& query,
                                const PipelineOptions& options) {
  if (query.documents.size() != 1 || query.documents[0].text.empty())
    fail<UsageError>("the context is empty; give one to read");
  check_document(query.documents[0]);
  tokenize_question(query.question);
  const SplitText question = encoder.split(query.question, Spelling::as_written);
  const std::string_view context = query.documents[0].text;
  PipelineExample example{
      context, encoder.encode_passage(query.question, question, 0, question.tokens().size()),
      encoder.split(context, Spelling::as_written), encoder.get_layout(question.tokens().size())};

  const RowLayout bare = encoder.get_layout(0);
  const std::size_t max_length = bare.rows(std::min<std::size_t>(bare.max_passage_tokens, 1 << 20));
  const std::size_t length = options.max_seq_len.value_or(std::min<std::size_t>(max_length, 384));
  if (length > max_length)
    fail<UsageError>("max_seq_len is {}, and this model reads at most {}", length, max_length);
  const std::size_t overlap = options.doc_stride.value_or(std::min<std::size_t>(length / 2, 128));
  const std::size_t max_passage_tokens = length - std::min(length, example.layout.rows(0));
  const std::size_t tokens = example.split.tokens().size();
  if (tokens > max_passage_tokens && overlap >= max_passage_tokens) {
    fail<UsageError>(
        "the question leaves room for {} tokens of the context, and doc_stride is {}; lower it, or "
        "shorten the question",
        max_passage_tokens, overlap);
  }
  for (std::size_t begin = 0, end = 0; end < tokens; begin += max_passage_tokens - overlap) {
    end = std::min(begin + max_passage_tokens, tokens);
    example.windows.push_back({begin, end, begin, end});
  }
  example.spans.resize(example.windows.size());
  example.no_answer.resize(example.windows.size(), 1);
  return example;
}

void read_window(const PassageReader& reader, PipelineExample& example, std::size_t window_index,
                 const PipelineOptions& options) {
  const Window& window = example.windows[window_index];
  const SplitText& split = example.split;
  const auto passage =
      reader.encoder.encode_passage(example.context, split, window.begin, window.size());
  Logits logits = reader.engine.run(
      reader.encoder.make_batch(std::array{ExampleTokens{passage, example.question}}));
  for (std::vector<float>* side : {&logits.start, &logits.end}) {
    side->erase(side->begin() + 1,
                side->begin() + static_cast<std::ptrdiff_t>(example.layout.before_passage));
    side->resize(1 + window.size());
  }
  // Some will turn out to be the same words.
  const std::size_t count = options.align_to_words ? (2 * options.top_k) + 10 : options.top_k;
  for (TokenSpan span :
       decode_window(logits.start, logits.end, window,
                     {count, static_cast<std::size_t>(options.max_answer_len), true})) {
    if (options.align_to_words && split.in_subwords) {
      while (span.first > window.begin && !split.begins_word[span.first]) --span.first;
      while (span.last + 1 < window.end && !split.begins_word[span.last + 1]) ++span.last;
    }
    example.spans[window_index].push_back(
        {{split.tokens()[span.first].begin, split.tokens()[span.last].end},
         std::exp(span.log_span)});
    example.no_answer[window_index] = std::exp(span.log_null);
  }
}

// Spans that read the same, but for their case, pool their scores at the position of the first.
Result merge_spans(const PipelineExample& example, const PipelineOptions& options) {
  std::vector<std::pair<ByteRange, double>> merged;
  std::unordered_map<std::string, std::size_t> indices;
  for (const auto& spans : example.spans) {
    for (const auto& [range, score] : spans) {
      const auto [entry, is_new] =
          indices.try_emplace(to_lower(range.in(example.context)), merged.size());
      if (is_new) merged.emplace_back(range, 0);
      merged[entry->second].second += score;
    }
  }
  if (merged.empty()) {
    merged.emplace_back();
  } else if (options.handle_impossible_answer) {
    merged.emplace_back(ByteRange(), std::ranges::min(example.no_answer));
  }
  std::ranges::stable_sort(merged, std::greater(), [](const auto& entry) { return entry.second; });
  merged.resize(std::min<std::size_t>(merged.size(), options.top_k));

  Result result;
  result.candidates.resize(merged.size());
  std::vector<Span*> in_order;
  for (std::size_t i = 0; i < merged.size(); ++i) {
    Span& span = *in_order.emplace_back(&result.candidates[i]);
    span.answer = merged[i].first.in(example.context);
    span.score = merged[i].second;
    span.byte_start = merged[i].first.begin;
    span.byte_end = merged[i].first.end;
  }
  std::ranges::sort(in_order, {}, &Span::byte_start);
  for (LocationCursor cursor({example.context, {}}); Span* span : in_order) {
    span->start = cursor.advance_to(span->byte_start).code_point;
    span->end = span->start + count_code_points(span->answer);
  }
  static_cast<Span&>(result) = result.candidates.front();
  result.abstained = result.answer.empty();
  result.passages_read = result.passages_total = 1;
  return result;
}

}  // namespace

std::vector<QueryResult> answer_as_transformers(const PassageReader& reader,
                                                std::span<const Query> queries,
                                                const PipelineOptions& options) {
  check_options(options);
  std::vector<QueryResult> results(queries.size());
  std::vector<PipelineExample> examples(queries.size());
  reader.pool.for_each(queries.size(), [&](std::size_t i) {
    try {
      examples[i] = prepare_example(reader.encoder, queries[i], options);
    } catch (const Error& error) {
      results[i] = std::unexpected(QueryError(error));
    }
  });
  std::vector<std::pair<PipelineExample*, std::size_t>> windows;
  for (PipelineExample& example : examples) {
    for (std::size_t window_index = 0; window_index < example.windows.size(); ++window_index)
      windows.emplace_back(&example, window_index);
  }
  reader.pool.for_each(windows.size(), [&](std::size_t i) {
    check_deadline(options.deadline);
    read_window(reader, *windows[i].first, windows[i].second, options);
  });
  for (std::size_t i = 0; i < examples.size(); ++i) {
    if (results[i]) results[i]->result = merge_spans(examples[i], options);
  }
  return results;
}

}  // namespace quoth
