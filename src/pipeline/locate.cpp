#include "pipeline/locate.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "documents/source_location.h"
#include "text/utf8.h"

namespace quoth {
namespace {

std::string format_location(const Span& span) {
  if (span.page) return "page " + std::to_string(*span.page);
  if (span.line) return "line " + std::to_string(*span.line);
  return span.headings.empty() ? "" : span.headings.back();
}

}  // namespace

std::vector<Span> locate_hits(std::span<const SpanHit> hits, std::span<const Candidate> passages) {
  // In reading order, so that each document is counted through once however many hits it has.
  std::vector<std::size_t> order(hits.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) {
    const Candidate& passage = passages[hits[i].passage];
    return std::pair(passage.document_index, hits[i].answer.in(passage.text).data());
  });

  const auto unless_zero = [](std::size_t number) {
    return number > 0 ? std::optional(number) : std::nullopt;
  };
  LocationCursor cursor({});
  std::size_t walking = SIZE_MAX;
  std::vector<Span> spans(hits.size());
  for (const std::size_t i : order) {
    const SpanHit& hit = hits[i];
    const Candidate& passage = passages[hit.passage];
    if (std::exchange(walking, passage.document_index) != passage.document_index)
      cursor = LocationCursor(passage.document);
    const std::string_view answer = hit.answer.in(passage.text);
    const SourceLocation place = cursor.advance_to(answer.data() - passage.document.text.data());
    const std::size_t start = passage.code_points_before + place.code_point;
    const std::size_t byte = passage.bytes_before + place.byte;
    spans[i] = {.answer = std::string(answer),
                .score = hit.score,
                .start = start,
                .end = start + count_code_points(answer),
                .byte_start = byte,
                .byte_end = byte + answer.size(),
                .sentence = std::string(hit.sentence.in(passage.text)),
                .source = std::string(passage.document.source),
                .line = unless_zero(place.line),
                .page = unless_zero(place.page),
                .passage = std::string(passage.text),
                .sentence_byte_start = byte - hit.answer.begin + hit.sentence.begin,
                .passage_byte_start = byte - hit.answer.begin,
                .headings = *passage.headings};
    spans[i].location = format_location(spans[i]);
  }
  return spans;
}

}  // namespace quoth
